// npm run bench [-- FILE...]: the time that each phase takes, natively and in WebAssembly.
//
// Each file is compiled alone to machine code, several times, and its fastest run counts.

import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { output, root, run, stop } from "./lib/process.js";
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

const examples = join(root, "www/examples");
const given = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? ".", path));
const files = given.length > 0 ? given : readdirSync(examples).map((name) => join(examples, name));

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
console.log();
row("all shaders", (runs) => total(runs.flat()));
row("median shader", (runs) => runs.map(total).sort((a, b) => a - b)[runs.length >> 1] ?? 0);
row("slowest shader", (runs) => Math.max(...runs.map(total)));
