// Whether ten times the shader takes ten times the time and the memory.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { output, root, run, stop } from "../lib/process.js";
import { freshCore, readSource, timeInNode, total } from "./compilers.js";
import { printTable } from "./figures.js";
import { SHAPES } from "./shapes.js";

const STEPS = [1_000, 10_000];
const RUNS = 3;
/** One of each vendor. */
const TARGETS = ["gfx1100", "dg2", "sm86"];

/** Builds the command, and gives its path. */
function command() {
  run(["cargo", "build", "--release", "--locked", "--quiet"]);
  const metadata = output(["cargo", "metadata", "--no-deps", "--format-version", "1"]) ?? stop("Cargo failed.");
  return join(JSON.parse(metadata).target_directory, "release", "shaderlens");
}

/**
 * From the start of the process to its end, in the fastest run.
 * @param {string} program
 * @param {string} target
 * @param {string} file
 */
function milliseconds(program, target, file) {
  const times = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    const { status } = spawnSync(program, ["stats", "--target", target, file], { cwd: root });
    return status === 0 ? performance.now() - start : stop(`${file} does not compile for ${target}.`);
  });
  return Math.min(...times);
}

/**
 * The megabytes by which a compile grows the WebAssembly's memory.
 * @param {string} file
 */
async function megabytes(file) {
  const { compile, memory } = await freshCore();
  const before = memory.buffer.byteLength;
  if (!compile({ sources: [readSource(file)], emit: ["bin"] }).compiled.ok)
    stop(`${file} does not compile in WebAssembly.`);
  return (memory.buffer.byteLength - before) / 1e6;
}

export async function measureGrowth() {
  const folder = mkdtempSync(join(tmpdir(), "shaderlens-"));
  const program = command();
  const rows = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const files = STEPS.map((steps) => {
      const file = join(folder, `${steps}.frag`);
      writeFileSync(file, shape(steps));
      return file;
    });
    const measures = [
      ...TARGETS.map((target) => files.map((file) => milliseconds(program, target, file))),
      (await timeInNode(files, RUNS)).map(total),
      await Promise.all(files.map(megabytes)),
    ];
    const figures = measures.flatMap(([small = 0, large = 0]) => [large, large / small]);
    rows.push([name, ...figures]);
  }
  rmSync(folder, { recursive: true });
  const measures = [...TARGETS.map((target) => `${target} ms`), "WebAssembly ms", "WebAssembly MB"];
  printTable(
    `The cost of ${STEPS[1]} steps, and that as a multiple of the cost of ${STEPS[0]}`,
    ["Steps", ...measures.flatMap((measure) => [measure, "Multiple"])],
    rows,
  );
}
