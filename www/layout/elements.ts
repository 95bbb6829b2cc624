// Where each scalar of a block is.

import type { Member } from "../../pkg/shaderlens.js";
import { type Numeric, numeric } from "./scalars.ts";

/** One scalar, vector or matrix: a member, or an element of one. */
export interface Element {
  /** With all its indices, as in `lights[2].cone[1]`. */
  name: string;
  member: Member;
  type: Numeric;
  offset: number;
}

/** Of an array that is sized at run time, or of a member in one. */
export const isUnbounded = ({ array_stride, size, repeats }: Member): boolean =>
  (array_stride !== null && size === 0) || repeats.some(({ length }) => length === 0);

/** How many elements a member has, apart from its repeats. */
export function lengthOf({ array_stride, size }: Pick<Member, "array_stride" | "size">): number {
  return array_stride === null ? 1 : Math.ceil(size / array_stride) || Infinity;
}

/** Matrices go by column, however they are stored. */
export function scalarOffsets({ member, type, offset }: Element): number[] {
  const across = member.row_major ? type.bytes : (member.matrix_stride ?? 0);
  const down = member.row_major ? (member.matrix_stride ?? 0) : type.bytes;
  return Array.from(
    { length: type.rows * type.columns },
    (_, at) => offset + Math.floor(at / type.rows) * across + (at % type.rows) * down,
  );
}

/** Every list of indices into arrays of these lengths, in order. A length may be infinite. */
function* indices([length, ...inner]: number[]): Generator<number[]> {
  if (length === undefined) yield [];
  for (let index = 0; index < (length ?? 0); index++) for (const rest of indices(inner)) yield [index, ...rest];
}

/** In the order of their offsets. There is no end to them if the member is unbounded. */
export function* elementsOf(member: Member): Generator<Element> {
  const type = numeric(member.glsl_type);
  const { repeats, array_stride } = member;
  for (const outer of indices(repeats.map(({ length }) => length || Infinity))) {
    const start = outer.reduce((sum, index, at) => sum + index * (repeats[at]?.stride ?? 0), member.offset);
    // The repeated arrays are the outermost, so theirs are the first indices of the name.
    const stem = member.name.replace(/\[\d+\]/g, (listed) => (outer.length > 0 ? `[${outer.shift()}]` : listed));
    for (let index = 0; index < lengthOf(member); index++) {
      const name = array_stride === null ? stem : `${stem}[${index}]`;
      yield { name, member, type, offset: start + index * (array_stride ?? 0) };
    }
  }
}

/** The elements of all members, in the order of their offsets. There is no end to them if a member is unbounded. */
export function* elementsInOrder(members: Member[]): Generator<Element> {
  const streams = members.map(elementsOf);
  const heads: (Element | undefined)[] = streams.map((stream) => stream.next().value);
  const offsetOf = (at: number): number => heads[at]?.offset ?? Infinity;
  for (;;) {
    const first = heads.reduce((best, _, at) => (offsetOf(at) < offsetOf(best) ? at : best), 0);
    const element = heads[first];
    if (!element) return;
    yield element;
    heads[first] = streams[first]?.next().value;
  }
}
