// Times the native build, and the core WebAssembly module under Node.js.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { output, root, run, stop } from "../lib/process.js";
import { buildWasm } from "../lib/steps.js";
import { RUNS, sum } from "./figures.js";

/** @typedef {[phase: string, milliseconds: number][]} Run */
/** @typedef {{ file: string, fastest: Run }} Measured */

/** @param {Run} phases */
export const total = (phases) => sum(phases.map(([, time]) => time));

/** @param {Run[]} runs */
const fastest = (runs) => runs.reduce((best, phases) => (total(phases) < total(best) ? phases : best));

/** Builds it, and gives its path. */
function nativeBenchmark() {
  const build = ["cargo", "bench", "--locked", "--bench", "phases", "--quiet", "--no-run"];
  run(build);
  const messages = (output([...build, "--message-format=json"]) ?? stop("Cargo failed.")).split("\n");
  return String(messages.map((line) => JSON.parse(line)).find(({ target }) => target?.name === "phases").executable);
}

/**
 * Leaves out, and names, the files that do not compile.
 * @param {string[]} files
 * @returns {Measured[]}
 */
export function timeNatively(files, runs = RUNS) {
  const lines = output([nativeBenchmark(), String(runs), ...files]) ?? stop("The native benchmark failed.");
  const measured = lines.split("\n").flatMap((line, index) => {
    const runs = JSON.parse(line);
    const file = files[index] ?? "";
    if (runs.length === 0) console.error(`left out, as it does not compile: ${file}`);
    return runs.length === 0 ? [] : [{ file, fastest: fastest(runs) }];
  });
  return measured.length > 0 ? measured : stop("There is nothing to time.");
}

let instances = 0;

/** An instance of its own, whose memory no other compile has grown. */
export async function freshCore() {
  if (instances === 0) buildWasm();
  /** @type {import("../../pkg/bindings.js").Bindings} */
  const core = await import(`../../pkg/core.js?${instances++}`);
  const { memory } = core.initSync({ module: readFileSync(join(root, "pkg/shaderlens_bg.wasm")) });
  return { compile: core.compile, memory };
}

/** @param {string} name */
export const readSource = (name) => ({ name, text: readFileSync(name, "utf8") });

/**
 * The fastest run of each file.
 * @param {string[]} files
 */
export async function timeInNode(files, runs = RUNS) {
  const { compile } = await freshCore();
  /** @param {import("../../pkg/shaderlens.js").Source} source */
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
  const sources = files.map(readSource);
  // Round by round, so that every file has runs after the engine has optimised the module.
  const rounds = Array.from({ length: runs }, () => sources.map(time));
  return files.map((_, file) => fastest(rounds.map((round) => round[file] ?? [])));
}
