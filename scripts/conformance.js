// npm run conformance [-- --quick] [-- FOLDER]: the figures in docs/figures.md.
//
// `--quick` draws small samples, for CI. The shaders in a folder are also validated, assembled, translated
// and verified.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { attempt, run, stop } from "./lib/process.js";
import { browsers, npmPackages, references } from "./lib/tools.js";

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });

/**
 * @param {string} suite
 * @param {number} percent How many must pass.
 * @param {number} [sample]
 */
function piglit(suite, percent, sample) {
  const size = values.quick ? 200 : sample;
  return ["piglit.py", suite, "--min", String(percent), ...(size ? ["--sample", String(size)] : [])];
}

const folders = positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path));
const checks = [
  ...["compile", "roundtrip"].map((suite) => ["piglit.py", suite, "--dir", "tests/language/cases"]),
  piglit("compile", 99.5),
  piglit("roundtrip", 99, 4000),
  [
    ...piglit("roundtrip", 99, 1500),
    "--match",
    "int64|fp64|integer_functions|gpu_shader5",
    "--flags=--preset lower-all",
  ],
  // Some tests use what Vulkan lacks, and a small sample holds more than its share of those.
  piglit("spirv", 98, 4000),
  ...["ir", "gfx1100 --wave 32", "gfx1100 --wave 64"].map((engine) => [
    ...piglit("play", 90, 12000),
    `--flags=--engine ${engine} --min-played 99.5`,
  ]),
  ...folders.flatMap((folder) => ["spirv", "assemble"].map((check) => ["shaders.py", check, folder, "--min", "99.5"])),
];

references();
run(["cargo", "build", "--release", "--locked"]);
if (folders.length > 0) {
  npmPackages();
  browsers("chromium");
  run(["cargo", "build", "--release", "--locked", "--example", "translate_shaders", "--example", "verify_shaders"]);
}
const commands = [
  ...checks.map(([script, ...args]) => ["python3", `scripts/conformance/${script}`, ...args]),
  ...folders.flatMap((folder) =>
    ["naga", "verify"].map((check) => ["node", `scripts/conformance/${check}.js`, folder]),
  ),
];
const failed = commands.filter((command) => !attempt(command));
if (failed.length > 0) stop(`${failed.length} of ${commands.length} checks fell short.`);
