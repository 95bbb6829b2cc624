// Whether ten times the shader takes ten times the work, the time and the memory.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stop } from "../lib/process.js";
import { countInstructions, freshCore, readSource, timeInNode, timeNatively, total } from "./compilers.js";
import { printTable } from "./figures.js";
import { SHAPES } from "./shapes.js";

const STEPS = [1_000, 10_000];
const RUNS = 5;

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
  const rows = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const files = STEPS.map((steps) => {
      const file = join(folder, `${steps}.frag`);
      writeFileSync(file, shape(steps));
      return file;
    });
    const measured = timeNatively(files, RUNS);
    const measures = [
      files.map((file) => countInstructions(file) / 1e6),
      measured.map(({ fastest }) => total(fastest)),
      (await timeInNode(files, RUNS)).map(total),
      await Promise.all(files.map(megabytes)),
    ];
    const figures = measures.flatMap(([small = 0, large = 0]) => [large, large / small]);
    rows.push([name, measured[1]?.stats.instructions ?? 0, ...figures]);
  }
  rmSync(folder, { recursive: true });
  const measures = ["Million instructions executed", "Native ms", "WebAssembly ms", "WebAssembly MB"];
  printTable(
    `The cost of ${STEPS[1]} steps, and that as a multiple of the cost of ${STEPS[0]}`,
    ["Steps", "Instructions emitted", ...measures.flatMap((measure) => [measure, "Multiple"])],
    rows,
  );
}
