// Positions and changes in a document.

import type { ChangeSpec, Text } from "@codemirror/state";
import type { Location } from "../../pkg/shaderlens.js";

/** The offsets of a location, kept inside the document, which may have been edited since. */
export function range(doc: Text, location: Location): { from: number; to: number } {
  const offset = (line: number, column: number): number =>
    line > doc.lines ? doc.length : Math.min(doc.line(line).from + column - 1, doc.line(line).to);
  return { from: offset(location.line, location.column), to: offset(location.end_line, location.end_column) };
}

/** Replaces only what differs, so that a view keeps its place and does not highlight everything again. */
export function difference(old: string, text: string): ChangeSpec {
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}
