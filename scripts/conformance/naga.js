// node scripts/conformance/naga.js FOLDER: judges the WGSL, MSL and HLSL made of each shader in a folder.
//
// WGSL passes if Chromium's WebGPU compiles it, and if compiling it again gives the source's results on the
// interpreter. MSL and HLSL pass if naga validates and writes them.

import { output, stop } from "../lib/process.js";
import { shadersIn } from "../lib/shaders.js";
import { openWebGpu } from "../lib/webgpu.js";

/** @typedef {{ file: string, text: string | null, faults: Record<string, string | null | undefined> }} Translation */

const TRANSLATOR = process.env.SHADERLENS_TRANSLATE_SHADERS ?? stop("Run this through `npm run conformance`.");

/** With the percentage that must pass. Many compute shaders need what WGSL lacks, so theirs is only reported. */
const KINDS = [
  { kind: "vertex and fragment", pattern: /\.(vert|frag)$/, bar: 95 },
  { kind: "compute", pattern: /\.comp$/, bar: 0 },
];

const files = shadersIn(process.argv[2] ?? stop("Name a folder of shaders."));
const gpu = await openWebGpu();
let fellShort = false;
try {
  for (const { kind, pattern, bar } of KINDS) {
    /** @type {Translation[]} */
    const translations = [];
    for (const file of files.filter((name) => pattern.test(name))) {
      const failed = "the translator failed";
      const printed = output([TRANSLATOR, file]);
      /** @type {Translation} */
      const { text, faults } = printed ? JSON.parse(printed) : { faults: { WGSL: failed, MSL: failed, HLSL: failed } };
      faults.WGSL = (text && (await gpu.firstError(text))) || faults.WGSL;
      for (const [language, fault] of Object.entries(faults))
        if (fault) console.log(`FAIL ${language} ${file}: ${fault}`);
      translations.push({ file, text, faults });
    }
    for (const language of translations.length > 0 ? ["WGSL", "MSL", "HLSL"] : []) {
      const passed = translations.filter(({ faults }) => !faults[language]).length;
      const percent = (100 * passed) / translations.length;
      console.log(`${language}, ${kind}: ${percent.toFixed(2)}% (${passed} of ${translations.length}), bar ${bar}%`);
      fellShort ||= percent < bar;
    }
  }
} finally {
  await gpu.close();
}
if (fellShort) process.exit(1);
