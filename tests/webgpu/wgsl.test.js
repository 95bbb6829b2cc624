// Chromium's WebGPU as the judge of WGSL: of what we write, and of what we take a source to mean.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { compile, loadNaga, run } from "../../pkg/shaderlens.js";
import { openWebGpu } from "../../scripts/lib/webgpu.js";

const FOLDER = new URL("../naga/shaders/", import.meta.url);

/** @type {Partial<import("../../pkg/shaderlens.js").Request>[]} */
const VARIANTS = [
  { preset: "radv" },
  { preset: "lower-all" },
  { preset: "lower-none", options: { lower_alu_to_scalar: false, lower_phis_to_scalar: false } },
];

const WORDS = Array.from({ length: 1024 }, (_, index) => Math.imul(index + 1, 0x9e3779b1) >>> 1);

await loadNaga();
const gpu = await openWebGpu();
after(gpu.close);

/**
 * Words agree if they are equal or, in a shader of floats, as close as WGSL's functions must be.
 * @param {number[]} actual
 * @param {number[]} expected
 * @param {boolean} areFloats
 * @param {string} what
 */
function assertAgree(actual, expected, areFloats, what) {
  const [ours, theirs] = [actual, expected].map((words) => new Float32Array(new Uint32Array(words).buffer));
  const isClose = (/** @type {number} */ at) => areFloats && Math.abs(ours[at] / theirs[at] - 1) < 2e-3;
  const wrong = expected.flatMap((word, at) => (word === actual[at] || isClose(at) ? [] : [[at, actual[at], word]]));
  assert.deepEqual(
    wrong.slice(0, 8),
    [],
    `${what}: [word, in the browser, on the interpreter] ${JSON.stringify(wrong.slice(0, 8))}`,
  );
}

for (const name of readdirSync(FOLDER)) {
  const text = readFileSync(new URL(name, FOLDER), "utf8");
  const sources = [{ name, text }];

  test(name, async () => {
    const written = VARIANTS.flatMap((variant) => {
      const { ok, diagnostics, stages } = compile({ sources, ...variant, emit: ["wgsl"] });
      assert.ok(ok, JSON.stringify(diagnostics));
      return stages.map(({ stage, wgsl }) => ({ stage, what: `${stage} under ${variant.preset}`, code: wgsl ?? "" }));
    });
    const modules = name.endsWith(".wgsl") ? [{ what: "the source", code: text }, ...written] : written;
    for (const { what, code } of modules) assert.equal(await gpu.firstError(code), undefined, what);
    if (written[0].stage !== "comp") return;

    const buffer = name.endsWith(".wgsl") ? "data" : "Data";
    const ran = run({ sources }, "ir", { buffers: { [buffer]: { words: WORDS } } });
    assert.deepEqual(ran.diagnostics, []);
    const expected = ran.buffers[buffer].words;
    assert.notDeepEqual(expected, WORDS);
    for (const { what, code } of modules) {
      assertAgree(await gpu.dispatch(code, WORDS), expected, name.startsWith("floats"), what);
    }
  });
}

test("the browser rejects WGSL that is wrong", async () => {
  assert.match((await gpu.firstError("const x: u32 = 1.5;")) ?? "", /^line 1: /);
});
