// The figures beside the source and the assembly.

import type { StageOutput } from "../../pkg/shaderlens.js";
import { count, quantity } from "../words.ts";
import type { Meter } from "./marks.ts";

const largest = (values: Map<number, number>): number => [...values.values()].reduce((a, b) => Math.max(a, b), 1);

/** How many instructions each line of a file has become, in all stages. */
export function costs(stages: StageOutput[], file: string): Meter {
  const values = new Map<number, number>();
  for (const { asm_instructions, asm_lines, locations } of stages) {
    for (const { line } of asm_instructions) {
      const origin = locations[asm_lines[line] ?? -1];
      if (origin?.file === file) values.set(origin.line, (values.get(origin.line) ?? 0) + 1);
    }
  }
  return {
    values,
    full: largest(values),
    describe: (line) => `Line ${line} costs ${count(values.get(line) ?? 0, "instruction")}.`,
  };
}

/** How many registers hold a value after each instruction. The bar is of the file that limits occupancy. */
export function pressure({ asm_instructions, pressure: files }: StageOutput): Meter {
  const indexOfLine = new Map<number, number>();
  const values = new Map<number, number>();
  for (const [index, { line }] of asm_instructions.entries()) {
    const live = files[0]?.live[index];
    if (live === undefined) continue;
    indexOfLine.set(line + 1, index);
    values.set(line + 1, live);
  }
  const describe = (line: number): string => {
    const index = indexOfLine.get(line) ?? 0;
    const figures = files.map(({ file, live }) => quantity(live[index] ?? 0, file));
    return `Live after it: ${figures.join(", ")}.`;
  };
  return { values, full: largest(values), describe };
}
