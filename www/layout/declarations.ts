// A buffer's layout as a declaration in a host language, with every gap spelled out.

import { numeric, type Scalar } from "./scalars.ts";

export interface Entry {
  name: string;
  glsl_type: string;
  offset: number;
  size: number;
}

interface Field {
  name: string;
  scalar: Scalar;
  /** It counts the padding inside arrays and matrices too. */
  length: number;
  offset: number;
  /** Padding has none. */
  glslType?: string;
}

const BYTE: Scalar = numeric("uint8_t");

/** Keywords of C or Rust that GLSL leaves free. */
const TAKEN =
  /^(as|async|auto|await|box|char|crate|dyn|fn|gen|impl|let|loop|match|mod|move|mut|pub|ref|register|self|signed|super|trait|try|type|unsafe|use|where|yield)$/;

const identifier = (name: string): string =>
  name
    .replace(/\W+/g, "_")
    .replace(/(?<=.)_$/, "")
    .replace(TAKEN, "$&_");

function fields(entries: Entry[], size: number): Field[] {
  const all: Field[] = [];
  let end = 0;
  const pad = (to: number): unknown =>
    to > end && all.push({ name: `_pad${end}`, scalar: BYTE, length: to - end, offset: end });
  for (const { name, glsl_type, offset, size } of entries.toSorted((a, b) => a.offset - b.offset)) {
    pad(offset);
    const scalar = numeric(glsl_type);
    all.push({ name: identifier(name), scalar, length: size / scalar.bytes, offset, glslType: glsl_type });
    end = offset + size;
  }
  pad(size);
  return all;
}

const remark = ({ glslType, offset }: Field): string => (glslType ? ` // ${glslType} at ${offset}` : "");

const WRITERS: Record<string, (name: string, size: number, all: Field[]) => string[]> = {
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
    ...all
      .filter(({ glslType }) => glslType)
      .map(
        ({ name, offset, scalar, length }) =>
          `    ${name}: { offset: ${offset}, type: ${scalar.js}Array, length: ${length} },`,
      ),
    "  },\n};",
  ],
};

export const HOST_LANGUAGES = Object.keys(WRITERS);

export function declaration(language: string, name: string, size: number, entries: Entry[]): string {
  return `${WRITERS[language]?.(identifier(name), size, fields(entries, size)).join("\n")}\n`;
}
