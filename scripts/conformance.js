// npm run conformance [-- --quick] [-- FOLDER]: the figures in docs/figures.md.
//
// `--quick` draws small samples, for CI. The shaders in a folder are also validated, assembled, translated
// and verified.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { attempt, output, stop } from "./lib/process.js";
import { buildNative } from "./lib/steps.js";
import { browsers, npmPackages, references } from "./lib/tools.js";

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });

/**
 * The samples are seeded, and a smaller one is the start of a larger one.
 * @param {string} suite
 * @param {number} [sample]
 */
function piglit(suite, sample) {
  const size = values.quick ? 200 : sample;
  return ["piglit.py", suite, ...(size ? ["--sample", String(size)] : [])];
}

const folders = positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path));
references();
const programs = buildNative(values.quick ? "dev" : "release");
if (folders.length > 0) {
  npmPackages();
  browsers("chromium-headless-shell");
}

/** @type {{ name: string, wave_sizes: number[], chooses_wave_size: boolean }[]} */
const all = JSON.parse(output([programs.SHADERLENS_PLAY_SCRIPTS ?? "", "--targets"]) ?? stop("The player failed."));
// These two get the code of sm86 but for a few encodings, and the second has only compute shaders.
const targets = all.filter(({ name }) => name !== "sm89" && name !== "sm90");
const emulators = targets.flatMap(({ name, wave_sizes, chooses_wave_size }) => {
  const atEachSize = wave_sizes.map((wave) => `${name} --wave ${wave}`);
  // The quick check plays only the first target, which is the default, in more than one wave size.
  if (values.quick && name !== all[0]?.name) return [name];
  return chooses_wave_size ? [name, ...atEachSize] : atEachSize;
});

/** @param {string} folder */
function folderChecks(folder) {
  const assemblies = targets.map(({ name }) => ["assemble", folder, "--target", name]);
  return [["spirv", folder], ...assemblies].map((check) => ["shaders.py", ...check, "--min", "99.5"]);
}

const checks = [
  ...["compile", "roundtrip"].map((suite) => ["piglit.py", suite, "--dir", "tests/language/cases"]),
  piglit("compile"),
  piglit("roundtrip", 4000),
  [...piglit("roundtrip", 1500), "--match", "int64|fp64|integer_functions|gpu_shader5", "--flags=--preset lower-all"],
  piglit("spirv", 4000),
  ...["ir", ...emulators].map((engine) => [...piglit("play", 12000), `--flags=--engine ${engine}`]),
  ...folders.flatMap(folderChecks),
];
const commands = [
  ...checks.map(([script, ...args]) => ["python3", `scripts/conformance/${script}`, ...args]),
  ...folders.flatMap((folder) =>
    ["naga", "verify"].map((check) => ["node", `scripts/conformance/${check}.js`, folder]),
  ),
];
const failed = commands.filter((command) => !attempt(command, programs));
if (failed.length > 0) stop(`${failed.length} of ${commands.length} checks fell short.`);
