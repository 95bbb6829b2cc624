// Where the time goes, natively and in WebAssembly.

import { timeInNode, timeNatively, total } from "./compilers.js";
import { printTable, SUMMARIES } from "./figures.js";

/** @param {string[]} files */
export async function timePhases(files) {
  const native = timeNatively(files);
  const columns = [native.map(({ fastest }) => fastest), await timeInNode(native.map(({ file }) => file))];
  printTable(
    `Milliseconds from GLSL to machine code, for ${native.length} shaders`,
    ["", "Native", "WebAssembly"],
    SUMMARIES.map(([label, figure]) => [label, ...columns.map((runs) => figure(runs.map(total)))]),
  );
  printTable(
    "Milliseconds in each phase, over all shaders",
    ["Phase", "Native", "WebAssembly"],
    [...new Set(columns.flat(2).map(([name]) => name))].map((phase) => [
      phase,
      ...columns.map((runs) => total(runs.flat().filter(([name]) => name === phase))),
    ]),
  );
}
