// What the GLSL ES output calls the uniforms of the source.

import type { Member } from "../../pkg/shaderlens.js";
import { lengthOf } from "../layout/elements.ts";
import { numeric } from "../layout/scalars.ts";

/** How many elements of an ES array a member takes. There a 64-bit scalar is an element of its own. */
export function flatLength(member: Member): number {
  const { bytes, rows, columns } = numeric(member.glsl_type);
  return lengthOf(member) * (bytes === 8 ? rows * columns : 1);
}

/**
 * ES 3.00 has no arrays of arrays, so the output makes one array of each: `w[1]` of a `float w[2][2]` starts at `w[2]`,
 * and `s[1][0].x` of an `S s[2][2]` is `s[2].x`. Counting the elements in the order of their offsets gives the index.
 */
export function flatNames(members: Member[]): Map<Member, string> {
  /** For each array, the lists of indices that have been seen in it. */
  const seen = new Map<string, string[]>();
  const flatten = (member: Member): string => {
    const parts = member.name.split(".");
    const flat: string[] = [];
    for (const [at, part] of parts.entries()) {
      const base = part.replace(/\[.*/, "");
      const array = [...flat, base].join(".");
      const elements = seen.get(array) ?? [];
      if (!elements.includes(part)) seen.set(array, [...elements, part]);
      const position = seen.get(array)?.indexOf(part) ?? 0;
      const stride = at === parts.length - 1 ? flatLength(member) : 1;
      flat.push(base === part ? part : `${base}[${position * stride}]`);
    }
    return flat.join(".");
  };
  return new Map(members.toSorted((a, b) => a.offset - b.offset).map((member) => [member, flatten(member)]));
}

/** The output adds an underscore to a name that ES 3.00 reserves, such as `smooth` in a WebGL 1 shader. */
export function respelled(name: string, fragment: string): string {
  const has = (word: string): boolean => new RegExp(`\\b${word}\\b`).test(fragment);
  return name.replace(/[A-Za-z_]\w*/g, (word) => (has(`${word}_`) && !declares(fragment, word) ? `${word}_` : word));
}

const declares = (fragment: string, word: string): boolean =>
  new RegExp(`\\w ${word}(\\[\\d+\\])?(;| \\{)`).test(fragment);
