// Whether ten times the shader takes ten times the time and the memory.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stop } from "../lib/process.js";
import { freshCore, readSource, timeNatively, total } from "./compilers.js";
import { printTable } from "./figures.js";
import { SHAPES } from "./shapes.js";

const STEPS = [1_000, 10_000];
const RUNS = 3;

/**
 * The megabytes by which a compile grows the WebAssembly's memory.
 * @param {string} file
 */
async function megabytes(file) {
  const { compile, memory } = await freshCore();
  const before = memory.buffer.byteLength;
  if (!compile({ sources: [readSource(file)], emit: ["bin"] }).ok) stop(`${file} does not compile in WebAssembly.`);
  return (memory.buffer.byteLength - before) / 1e6;
}

export async function measureGrowth() {
  const folder = mkdtempSync(join(tmpdir(), "shaderlens-"));
  const rows = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const files = STEPS.map((steps) => {
      const file = join(folder, `${steps}.frag`);
      writeFileSync(file, shape(steps));
      return file;
    });
    const measured = timeNatively(files, RUNS);
    const [short = 0, long = 0] = measured.map(({ fastest }) => total(fastest));
    const [small = 0, large = 0] = await Promise.all(files.map(megabytes));
    rows.push([name, measured[1]?.stats.instructions ?? 0, long, long / short, large, large / small]);
  }
  rmSync(folder, { recursive: true });
  printTable(
    `Native time and WebAssembly memory for ${STEPS[1]} steps, and as a multiple of those for ${STEPS[0]}`,
    ["Steps", "Instructions", "Milliseconds", "Multiple", "Megabytes", "Multiple"],
    rows,
  );
}
