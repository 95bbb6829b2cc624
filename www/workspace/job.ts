// The job of a run: the compiler's sample, under whatever the user has typed over it.

import type { Datum, Job } from "../../pkg/shaderlens.js";
import { words } from "./request.ts";

export interface Field {
  /** In the workspace's `values`. */
  key: string;
  name: string;
  sample: string;
  /** Puts values into a copy of the sample job. */
  set(job: Job, data: Datum[]): void;
}

/** What a JavaScript number cannot hold exactly stays text, which the compiler reads. */
export function parseData(text: string): Datum[] {
  return words(text).map((word) => {
    if (word === "true" || word === "false") return word === "true";
    const number = Number(word);
    return Number.isFinite(number) && (Number.isSafeInteger(number) || !/^-?\d+$/.test(word)) ? number : word;
  });
}

/** The shortest text that reads back as the same number, as a 32-bit float if it is one. */
export function showDatum(datum: Datum | null): string {
  if (typeof datum !== "number" || Number.isInteger(datum) || Math.fround(datum) !== datum) {
    return String(datum ?? "undefined");
  }
  const shorter = [6, 7, 8, 9].map((digits) => Number(datum.toPrecision(digits)));
  return String(shorter.find((number) => Math.fround(number) === datum));
}

export const showData = (data: (Datum | null)[]): string => data.map(showDatum).join(" ");

const WORD = new DataView(new ArrayBuffer(4));

export function wordAsFloat(word: number): number {
  WORD.setUint32(0, word);
  return WORD.getFloat32(0);
}

/** Whether a word is more likely a float than an integer: its exponent is one that shaders work with. */
const looksLikeFloat = (word: number): boolean => Math.abs(((word >>> 23) & 0xff) - 127) < 24;

/** Floats always have a point, which tells `parseWords` what they are. */
export function showWords(list: number[]): string {
  const float = (word: number): string => showDatum(wordAsFloat(word)).replace(/^-?\d+(?=e|$)/, "$&.0");
  return list.map((word) => (looksLikeFloat(word) ? float(word) : String(word))).join(" ");
}

function parseWords(text: string): string {
  const bits = (word: string): number | string => {
    if (!word.includes(".") || Number.isNaN(Number(word))) return /^-\d+$/.test(word) ? Number(word) >>> 0 : word;
    WORD.setFloat32(0, Number(word));
    return WORD.getUint32(0);
  };
  return words(text).map(bits).join(" ");
}

export function fields(sample: Job): Field[] {
  const all: Field[] = [];
  const add = (group: string, name: string, text: string, set: Field["set"]): void => {
    all.push({ key: `${sample.stage} ${group} ${name}`, name, sample: text, set });
  };
  for (const name of ["vertices", "size", "groups"] as const) {
    const value = sample[name];
    if (value == null) continue;
    add("job", name, [value].flat().join(" "), (job, data) =>
      Object.assign(job, { [name]: name === "vertices" ? data[0] : data }),
    );
  }
  if (sample.tess_coords?.length) {
    add("job", "tess_coords", sample.tess_coords.flat().join(" "), (job, data) => {
      job.tess_coords = data.flatMap((u, at) => (at % 2 ? [] : [[Number(u), Number(data[at + 1] ?? 0)] as const]));
    });
  }
  for (const group of ["inputs", "uniforms"] as const) {
    for (const [name, data] of Object.entries(sample[group] ?? {})) {
      add(group, name, showData(data), (job, data) => Object.assign(job[group] ?? {}, { [name]: data }));
    }
  }
  for (const [name, { words = [] }] of Object.entries(sample.buffers ?? {})) {
    add("buffers", name, showWords(words), (job, words) => Object.assign(job.buffers?.[name] ?? {}, { words }));
  }
  for (const [name, { texels = [] }] of Object.entries(sample.textures ?? {})) {
    add("textures", name, showData(texels), (job, texels) => Object.assign(job.textures?.[name] ?? {}, { texels }));
  }
  return all;
}

export function filledJob(sample: Job, values: Record<string, string>): Job {
  const job = structuredClone(sample);
  for (const { key, set } of fields(sample)) {
    const text = values[key];
    if (text !== undefined) set(job, parseData(key.includes(" buffers ") ? parseWords(text) : text));
  }
  return job;
}
