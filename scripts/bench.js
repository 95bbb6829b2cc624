// npm run bench [-- [--radv] FILE|FOLDER...]: the time that each phase takes, natively and in WebAssembly.
//
// Each file is compiled alone to machine code, several times, and its fastest run counts. `--radv` adds Mesa's driver,
// and keeps only the shaders that both compile.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { output, root, run, stop } from "./lib/process.js";
import { timeRadv } from "./lib/radv.js";
import { buildWasm } from "./lib/steps.js";

/** @typedef {[phase: string, milliseconds: number][]} Run */

const RUNS = 10;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {Run} phases */
const total = (phases) => sum(phases.map(([, time]) => time));

/** @param {Run[]} runs */
const fastest = (runs) => runs.reduce((best, phases) => (total(phases) < total(best) ? phases : best));

/**
 * The runs of each file; none for a file that does not compile.
 * @param {string[]} files
 * @returns {Run[][]}
 */
function native(files) {
  const bench = ["cargo", "bench", "--locked", "--bench", "phases"];
  run([...bench, "--no-run"]);
  const lines = output([...bench, "--", String(RUNS), ...files]) ?? stop("The native benchmark failed.");
  return lines.split("\n").map((line) => JSON.parse(line));
}

/**
 * @param {string[]} files
 * @returns {Promise<Run[][]>}
 */
async function wasm(files) {
  buildWasm();
  const { initSync, compile } = await import("../pkg/shaderlens.js");
  initSync({ module: readFileSync(join(root, "pkg/shaderlens_bg.wasm")) });
  /** @param {import("../pkg/shaderlens.js").Source} source */
  const time = (source) => {
    /** @type {Run} */
    const phases = [];
    let last = performance.now();
    /** @param {string} phase */
    const ended = (phase) => {
      const now = performance.now();
      phases.push([phase, now - last]);
      last = now;
    };
    compile({ sources: [source], emit: ["bin"] }, ended);
    ended("result");
    return phases;
  };
  const sources = files.map((name) => ({ name, text: readFileSync(name, "utf8") }));
  // Round by round, so that every file has runs after the engine has optimised the module.
  const rounds = Array.from({ length: RUNS }, () => sources.map(time));
  return files.map((_, file) => rounds.map((round) => round[file] ?? []));
}

/** @param {string} path */
function shadersIn(path) {
  const found = statSync(path, { throwIfNoEntry: false }) ?? stop(`There is no ${path}.`);
  if (!found.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).sort();
  return names.filter((name) => /\.(vert|tesc|tese|geom|frag|comp)$/.test(name)).map((name) => join(path, name));
}

const { values, positionals } = parseArgs({ options: { radv: { type: "boolean" } }, allowPositionals: true });
const given = positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path));
const found = (given.length > 0 ? given : [join(root, "www/examples")]).flatMap(shadersIn);
const radv = values.radv ? timeRadv(found, RUNS) : undefined;
const files = radv ? [...radv.times.keys()] : found;
if (files.length === 0) stop("There is nothing to time.");

const nativeRuns = native(files);
const compiled = files.filter((_, index) => nativeRuns[index]?.length);
for (const file of files) if (!compiled.includes(file)) console.error(`left out, as it does not compile: ${file}`);
if (compiled.length === 0) stop("There is nothing to time.");

const columns = [nativeRuns.filter((runs) => runs.length > 0), await wasm(compiled)].map((all) => all.map(fastest));

/**
 * @param {string} label
 * @param {(runs: Run[]) => number} figure
 */
const row = (label, figure) =>
  console.log(label.padEnd(28) + columns.map((runs) => figure(runs).toFixed(3).padStart(12)).join(""));

console.log(`\nMilliseconds; ${compiled.length} shaders, the fastest of ${RUNS} runs of each\n`);
console.log("phase".padEnd(28) + "native".padStart(12) + "wasm".padStart(12));
for (const phase of new Set(columns.flat(2).map(([name]) => name))) {
  row(phase, (runs) => total(runs.flat().filter(([name]) => name === phase)));
}
/** @type {[label: string, figure: (times: number[]) => number][]} */
const SUMMARIES = [
  ["all shaders", sum],
  ["median shader", (times) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0],
  ["slowest shader", (times) => Math.max(...times)],
];

console.log();
for (const [label, figure] of SUMMARIES) row(label, (runs) => figure(runs.map(total)));
if (radv) {
  console.log(`\n${radv.driver}, from SPIR-V`);
  const times = compiled.map((file) => radv.times.get(file) ?? 0);
  for (const [label, figure] of SUMMARIES) console.log(label.padEnd(28) + figure(times).toFixed(3).padStart(12));
}
