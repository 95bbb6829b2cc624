// A buffer's layout as a declaration in a host language, with every gap spelled out.

import type { HostLanguage } from "../panes/copy-layout.ts";
import { lengthOf } from "./elements.ts";
import { numeric, type Scalar } from "./scalars.ts";

export interface Entry {
  name: string;
  glsl_type: string;
  offset: number;
  size: number;
  /** Transform feedback has none of these, since it packs arrays and matrices tightly. */
  array_stride?: number | null;
  matrix_stride?: number | null;
  row_major?: boolean;
}

interface Field {
  name: string;
  scalar: Scalar;
  /** It counts the padding inside arrays and matrices too. */
  length: number;
  offset: number;
  /** Padding has none. */
  entry?: Entry;
}

const BYTE: Scalar = numeric("uint8_t");

/** Keywords of C or Rust that GLSL leaves free. */
const TAKEN_BY_C_OR_RUST =
  `abstract as async auto await become box char crate dyn enum extern final fn gen impl let long loop
  macro match mod move mut override priv pub ref register self Self short signed static super trait try type typedef typeof
  union unsafe unsigned unsized use virtual where yield`.split(/\s+/);

/** These matter only for the name of the whole, since a key in JavaScript can be any word. */
const TAKEN_BY_JAVASCRIPT =
  "arguments catch class debugger delete eval export extends finally function import instanceof new null this throw var with".split(
    " ",
  );

function identifier(name: string, taken: string[]): string {
  const plain = name.replace(/\W+/g, "_").replace(/(?<=.)_$/, "");
  return taken.includes(plain) ? `${plain}_` : plain;
}

/** Gives identifiers that differ from one another, although `a.b` and `a_b` are spelled alike. */
function namer(entries: Entry[]): (name: string) => string {
  const own = new Set(entries.map(({ name }) => name));
  const given = new Set<string>();
  return (name) => {
    const wanted = identifier(name, TAKEN_BY_C_OR_RUST);
    // A member whose name needs no change keeps it.
    const isFree = (choice: string): boolean => !given.has(choice) && (choice === name || !own.has(choice));
    let choice = wanted;
    for (let number = 2; !isFree(choice); number++) choice = `${wanted}_${number}`;
    given.add(choice);
    return choice;
  };
}

function fields(entries: Entry[], size: number): Field[] {
  const nameFor = namer(entries);
  const all: Field[] = [];
  let end = 0;
  const pad = (to: number): void => {
    if (to > end) all.push({ name: nameFor(`_pad${end}`), scalar: BYTE, length: to - end, offset: end });
  };
  for (const entry of entries.toSorted((a, b) => a.offset - b.offset)) {
    pad(entry.offset);
    const scalar = numeric(entry.glsl_type);
    all.push({ name: nameFor(entry.name), scalar, length: entry.size / scalar.bytes, offset: entry.offset, entry });
    end = entry.offset + entry.size;
  }
  pad(size);
  return all;
}

function remark({ entry }: Field): string {
  if (!entry) return "";
  const facts = [
    `${entry.glsl_type} at ${entry.offset}`,
    entry.array_stride && `array stride ${entry.array_stride}`,
    entry.matrix_stride && `matrix stride ${entry.matrix_stride}`,
    entry.row_major && "row-major",
  ];
  return ` // ${facts.filter(Boolean).join(", ")}`;
}

/** Offsets and strides are in bytes. */
function property({ name, offset, scalar, length, entry }: Field): string[] {
  if (!entry) return [];
  const { size, array_stride, matrix_stride, row_major } = entry;
  const facts = [
    `offset: ${offset}, type: ${scalar.js}Array, length: ${length}`,
    array_stride && `arrayLength: ${lengthOf({ array_stride, size })}, arrayStride: ${array_stride}`,
    matrix_stride && `matrixStride: ${matrix_stride}, rowMajor: ${row_major}`,
  ];
  return [`    ${name}: { ${facts.filter(Boolean).join(", ")} }, // ${entry.glsl_type}`];
}

const WRITERS: Record<HostLanguage, (name: string, size: number, all: Field[]) => string[]> = {
  C: (name, size, all) => [
    "#include <stdint.h>\n",
    "typedef struct {",
    ...all.map(
      (each) => `    ${each.scalar.c} ${each.name}${each.length > 1 ? `[${each.length}]` : ""};${remark(each)}`,
    ),
    `} ${name};`,
    `_Static_assert(sizeof(${name}) == ${size}, "the layout of ${name}");`,
  ],
  Rust: (name, size, all) => [
    "#[repr(C)]\n#[derive(Clone, Copy)]\n#[allow(non_snake_case)]",
    `pub struct ${name} {`,
    ...all.map(
      (each) =>
        `    pub ${each.name}: ${each.length > 1 ? `[${each.scalar.rust}; ${each.length}]` : each.scalar.rust},${remark(each)}`,
    ),
    "}",
    `const _: () = assert!(size_of::<${name}>() == ${size});`,
  ],
  JavaScript: (name, size, all) => [
    `const ${name} = {\n  size: ${size},\n  fields: {`,
    ...all.flatMap(property),
    "  },\n};",
  ],
};

export function declaration(language: HostLanguage, name: string, size: number, entries: Entry[]): string {
  const whole = identifier(name, [...TAKEN_BY_C_OR_RUST, ...TAKEN_BY_JAVASCRIPT]);
  return `${WRITERS[language](whole, size, fields(entries, size)).join("\n")}\n`;
}
