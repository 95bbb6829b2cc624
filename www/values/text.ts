// Scalars as the user types and reads them.

import type { Datum } from "../../pkg/shaderlens.js";
import { isNumericType, numeric, type Scalar } from "../layout/scalars.ts";

/** An error in what was typed. Its message is for the user. */
export class ValueError extends Error {}

/** A constructor's type with its opening parenthesis, a bracket, or a word. Commas separate as spaces do. */
const TOKEN = /[A-Za-z]\w*(?:\s*\[\d*\])*\s*\(|[()[\]{}]|[^\s,;()[\]{}]+/g;
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const INTEGER = /^([-+]?)(0x[\da-f]+|\d+)(?:i|u?[ls]?)$/i;
const FLOAT = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?:[lh]?f|h)?$/i;

/** What a JavaScript number or JSON cannot hold is text, in a form that both `Number` and the compiler read. */
function parseScalar(word: string): Datum {
  if (word === "true" || word === "false") return word === "true";
  if (/^nan$/i.test(word)) return "NaN";
  if (/^[-+]?inf(inity)?$/i.test(word)) return word.startsWith("-") ? "-Infinity" : "Infinity";
  const [, sign, digits] = INTEGER.exec(word) ?? [];
  const exact = digits && `${sign === "-" ? "-" : ""}${BigInt(digits)}`;
  const number = Number(exact ?? FLOAT.exec(word)?.[1]);
  if (Number.isNaN(number)) throw new ValueError(`\`${word}\` is not a number`);
  if (exact && !Number.isSafeInteger(number)) return exact;
  if (Object.is(number, -0)) return "-0";
  return Number.isFinite(number) ? number : String(number);
}

/** As in GLSL, one argument fills a vector, or the diagonal of a matrix. */
function construct(type: string, data: Datum[]): Datum[] {
  if (!isNumericType(type)) throw new ValueError(`\`${type}\` is not a type`);
  if (type.includes("[")) return data;
  const { kind, rows, columns } = numeric(type);
  const length = rows * columns;
  if (data.length !== 1 && data.length !== length)
    throw new ValueError(`\`${type}\` takes ${length === 1 ? "" : "1 or "}${length} values, not ${data.length}`);
  const converted = data.map((datum) => {
    if (typeof datum !== "number" || kind === "float") return datum;
    return kind === "bool" ? datum !== 0 : Math.trunc(datum);
  });
  if (data.length === length) return converted;
  const isFilled = (at: number): boolean => columns === 1 || at % rows === Math.floor(at / rows);
  return Array.from({ length }, (_, at) => (isFilled(at) ? (converted[0] as Datum) : 0));
}

/** Reads `0.2 0.4 0.6`, `[1, 2]` or `vec3(0.2, 0.4, 0.6)` as a flat list. Throws a `ValueError`. */
export function parseData(text: string): Datum[] {
  const open: { type: string; closer: string; outer: Datum[] }[] = [];
  let data: Datum[] = [];
  for (const [token] of text.matchAll(TOKEN)) {
    const closer = CLOSERS[token.slice(-1)];
    if (closer) {
      open.push({ type: token.slice(0, -1).replace(/\s/g, ""), closer, outer: data });
      data = [];
    } else if (Object.values(CLOSERS).includes(token)) {
      const group = open.pop();
      if (group?.closer !== token) throw new ValueError(`this \`${token}\` closes nothing`);
      for (const datum of group.type ? construct(group.type, data) : data) group.outer.push(datum);
      data = group.outer;
    } else {
      data.push(parseScalar(token));
    }
  }
  if (open.length > 0) throw new ValueError(`a \`${open.at(-1)?.closer}\` is missing`);
  return data;
}

/** Throws a `ValueError` unless a scalar can hold the datum. As in a job, an integer of either sign fits either type. */
export function checkDatum(datum: Datum, { kind, bytes }: Scalar): void {
  if (kind === "float" || kind === "bool" || typeof datum === "boolean") return;
  const isWhole = typeof datum === "number" ? Number.isInteger(datum) : /^-?\d+$/.test(datum);
  if (!isWhole) throw new ValueError(`\`${datum}\` is not an integer`);
  const bits = BigInt(8 * bytes);
  const whole = BigInt(datum);
  if (whole < -(2n ** (bits - 1n)) || whole >= 2n ** bits)
    throw new ValueError(`\`${datum}\` does not fit ${bits} bits`);
}

/** The shortest text that reads back as the same number, as a 32-bit float if it is one. */
export function showDatum(datum: Datum | null): string {
  if (Object.is(datum, -0)) return "-0";
  if (typeof datum !== "number" || Number.isSafeInteger(datum) || Math.fround(datum) !== datum) {
    return String(datum ?? "undefined");
  }
  const shorter = [1, 6, 7, 8, 9].map((digits) => Number(datum.toPrecision(digits)));
  return String(shorter.find((number) => Math.fround(number) === datum));
}

export const showData = (data: (Datum | null)[]): string => data.map(showDatum).join(" ");

/** A scalar that was read from memory. */
export function showScalar(value: number | bigint, { kind, bytes }: Scalar): string {
  if (kind === "bool") return String(value !== 0);
  if (typeof value === "bigint") return String(value);
  if (Math.abs(value) === Infinity) return value > 0 ? "inf" : "-inf";
  // A double must not be shortened as a float is.
  return bytes === 8 && value !== 0 ? String(value) : showDatum(value);
}
