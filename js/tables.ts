// Makes the long lists of a stage from the typed arrays that `src/wasm/tables.rs` has put them in.

import type { Packed } from "./bindings.js";
import type { Compiled } from "./types.js";

/** Stands for a line without a location. */
const NONE = 0xffff_ffff;

/** `read` is given the index of each row's first word. */
function rows<Row>(words: Uint32Array, width: number, read: (at: number) => Row): Row[] {
  const list = new Array<Row>(words.length / width);
  for (let row = 0; row < list.length; row++) list[row] = read(row * width);
  return list;
}

/** A loop of its own, since these are the longest lists, and a call for each number would be most of their cost. */
function indices(words: Uint32Array): (number | null)[] {
  const list = new Array<number | null>(words.length);
  for (let at = 0; at < words.length; at++) list[at] = words[at] === NONE ? null : words[at];
  return list;
}

export function unpack({ compiled, tables }: Packed): Compiled {
  for (const [index, stage] of compiled.stages.entries()) {
    const { ir_lines, asm_lines, asm_instructions: instructions, live, locations, files } = tables[index];
    stage.ir_lines = indices(ir_lines);
    stage.asm_lines = indices(asm_lines);
    stage.asm_instructions = rows(instructions, 4, (at) => ({
      line: instructions[at],
      offset: instructions[at + 1],
      live_vgprs: instructions[at + 2],
      live_sgprs: instructions[at + 3],
    }));
    stage.locations = rows(locations, 5, (at) => ({
      file: files[locations[at]],
      line: locations[at + 1],
      column: locations[at + 2],
      end_line: locations[at + 3],
      end_column: locations[at + 4],
    }));
    for (const [file, words] of live.entries()) stage.pressure[file].live = rows(words, 1, (at) => words[at]);
  }
  return compiled;
}
