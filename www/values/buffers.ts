// A buffer's words as the values that its block declares. Padding is neither typed nor shown.

import type { Datum, Layout, Member } from "../../pkg/shaderlens.js";
import { type Element, elementsInOrder, isUnbounded, scalarOffsets } from "../layout/elements.ts";
import { read, type Scalar, write } from "../layout/scalars.ts";
import { checkDatum, parseData, showScalar, ValueError } from "./text.ts";

/** A block of fixed size is filled up with zeros, but no further than this. */
const MOST_BYTES_FILLED = 4 * 2 ** 20;

/** What a buffer holds, as a block of the layout has it. */
export interface Contents {
  size: number;
  members: Member[];
}

interface Slot {
  offset: number;
  scalar: Scalar;
}

/** Atomic counters are in no block. */
const COUNTERS: Contents = {
  size: 0,
  members: [
    {
      name: "counter",
      glsl_type: "uint[]",
      offset: 0,
      size: 0,
      array_stride: 4,
      matrix_stride: null,
      row_major: false,
      repeats: [],
      initial_value: null,
    },
  ],
};

/** `buffer` is a job's name for it, such as `Data` or `Data[1]`. */
export function contentsOf(layout: Layout, buffer: string): Contents {
  const blockName = buffer.replace(/\[.*/, "");
  return layout.blocks.find(({ kind, name }) => kind === "storage" && name === blockName) ?? COUNTERS;
}

const viewOf = (words: number[]): DataView => new DataView(Uint32Array.from(words).buffer);

const slotsOf = (element: Element): Slot[] =>
  scalarOffsets(element).map((offset) => ({ offset, scalar: element.type }));

const endOf = (slots: Slot[]): number =>
  slots.reduce((end, { offset, scalar }) => Math.max(end, offset + scalar.bytes), 0);

/** The elements that lie wholly within so many bytes. */
function* elementsWithin({ members }: Contents, bytes: number): Generator<Element> {
  for (const element of elementsInOrder(members)) {
    if (endOf(slotsOf(element)) > bytes) return;
    yield element;
  }
}

const slotsWithin = (contents: Contents, bytes: number): Slot[] =>
  [...elementsWithin(contents, bytes)].flatMap(slotsOf);

const showSlots = (view: DataView, slots: Slot[]): string[] =>
  slots.map(({ offset, scalar }) => showScalar(read(view, scalar, offset), scalar));

/** The start and the stride of the array that is sized at run time. */
function openArray({ members }: Contents): { offset: number; stride: number } | undefined {
  const first = members.find(isUnbounded);
  return first && { offset: first.offset, stride: first.repeats[0]?.stride ?? first.array_stride ?? 0 };
}

/** Each element of a buffer, with its scalars as text. */
export function* readBuffer(contents: Contents, words: number[]): Generator<Element & { values: string[] }> {
  const view = viewOf(words);
  for (const element of elementsWithin(contents, view.byteLength)) {
    yield { ...element, values: showSlots(view, slotsOf(element)) };
  }
}

/** Round values for a buffer of about so many words: integers count from one, and floats in quarters. */
export function sampleText(contents: Contents, wordCount: number): string {
  const open = openArray(contents);
  const spare = open ? (4 * wordCount - open.offset) % open.stride : 0;
  const sample = ({ scalar }: Slot, at: number): string => {
    const number = (at % 16) + 1;
    return scalar.kind === "bool" ? "true" : String(scalar.kind === "float" ? number / 4 : number);
  };
  const bytes = open ? Math.max(4 * wordCount - spare, 0) || open.stride : 4 * wordCount;
  return slotsWithin(contents, bytes).map(sample).join(" ");
}

/** What is left out is zero. An array that is sized at run time gets as many elements as are begun. Throws a `ValueError`. */
export function packBuffer(contents: Contents, data: Datum[]): number[] {
  const slots: Slot[] = [];
  for (const element of elementsInOrder(contents.members)) {
    if (slots.length >= data.length) break;
    slots.push(...slotsOf(element));
  }
  if (slots.length < data.length) throw new ValueError(`the block holds ${slots.length} values, not ${data.length}`);
  let size = Math.max(endOf(slots), Math.min(contents.size, MOST_BYTES_FILLED));
  const open = openArray(contents);
  if (open && size > open.offset) size = open.offset + Math.ceil((size - open.offset) / open.stride) * open.stride;
  const words = new Uint32Array(Math.ceil(size / 4));
  const view = new DataView(words.buffer);
  for (const [at, datum] of data.entries()) {
    const { offset, scalar } = slots[at] as Slot;
    checkDatum(datum, scalar);
    write(view, scalar, offset, datum);
  }
  return [...words];
}

/**
 * The text of a buffer that was saved with no declaration, which is a list of 32-bit words, padding included. A word is
 * a float where the block has one, or if it has a fraction. Throws a `ValueError`.
 */
export function fromWordList(contents: Contents, text: string): string {
  const words = parseData(text).map(Number);
  const view = new DataView(new ArrayBuffer(4 * words.length));
  const slots = slotsWithin(contents, view.byteLength);
  const floats = slots.filter(({ scalar }) => scalar.kind === "float" && scalar.bytes === 4);
  const floatOffsets = new Set(floats.map(({ offset }) => offset));
  for (const [at, word] of words.entries()) {
    if (floatOffsets.has(4 * at) || !Number.isInteger(word)) view.setFloat32(4 * at, word, true);
    else view.setUint32(4 * at, word, true);
  }
  return showSlots(view, slots).join(" ");
}
