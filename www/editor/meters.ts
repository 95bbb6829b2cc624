// The figures beside the source and the assembly.

import type { StageOutput } from "../../pkg/shaderlens.js";
import type { Meter } from "./marks.ts";

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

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

/** How many VGPRs hold a value after each instruction. */
export function pressure({ asm_instructions }: StageOutput): Meter {
  const values = new Map(asm_instructions.map(({ line, live_vgprs }) => [line + 1, live_vgprs]));
  const sgprs = new Map(asm_instructions.map(({ line, live_sgprs }) => [line + 1, live_sgprs]));
  const describe = (line: number): string =>
    `Live after it: ${count(values.get(line) ?? 0, "VGPR")}, ${count(sgprs.get(line) ?? 0, "SGPR")}.`;
  return { values, full: largest(values), describe };
}
