// The rows of a diff of two listings, with long runs of unchanged lines folded.

import { diff } from "@codemirror/merge";
import { count } from "../words.ts";

/** The unchanged lines that are kept on each side of a change. */
const CONTEXT = 3;
const FIRST_SURROGATE = 0xd800;

export interface Row {
  text: string;
  className?: "cm-added" | "cm-removed" | "cm-filler";
}

export interface Hunk {
  isChanged: boolean;
  before: string[];
  after: string[];
}

export interface Side {
  lines: string[];
  /** For each line, what it is compared by. */
  keys: string[];
}

/** Unchanged and changed hunks in turn. The first and the last are unchanged, and may be empty. */
export function hunksOf(before: Side, after: Side): Hunk[] {
  // The library compares characters, so each distinct line becomes one.
  const characters = new Map<string, string>();
  const encode = (key: string): string => {
    const character = characters.get(key) ?? String.fromCharCode(characters.size % FIRST_SURROGATE);
    characters.set(key, character);
    return character;
  };
  const changes = diff(before.keys.map(encode).join(""), after.keys.map(encode).join(""), { timeout: 200 });

  const hunks: Hunk[] = [];
  let doneBefore = 0;
  let doneAfter = 0;
  const addUpTo = (endBefore: number, endAfter: number, isChanged: boolean): void => {
    hunks.push({
      isChanged,
      before: before.lines.slice(doneBefore, endBefore),
      after: after.lines.slice(doneAfter, endAfter),
    });
    doneBefore = endBefore;
    doneAfter = endAfter;
  };
  for (const { fromA, fromB, toA, toB } of changes) {
    addUpTo(fromA, fromB, false);
    addUpTo(toA, toB, true);
  }
  addUpTo(before.lines.length, after.lines.length, false);
  return hunks;
}

function folded(lines: string[], head: number, tail: number): Row[] {
  const rows = lines.map((text): Row => ({ text }));
  const hidden = lines.length - head - tail;
  if (hidden <= 1) return rows;
  return rows.toSpliced(head, hidden, { text: `⋯ ${count(hidden, "unchanged line")}`, className: "cm-filler" });
}

/** One of two columns that stand side by side, or the single column that has both. */
export type Column = "before" | "after" | "unified";

function changedRows({ before, after }: Hunk, column: Column): Row[] {
  const removed = before.map((text): Row => ({ text, className: "cm-removed" }));
  const added = after.map((text): Row => ({ text, className: "cm-added" }));
  if (column === "unified") return [...removed, ...added];
  const own = column === "before" ? removed : added;
  const length = Math.max(removed.length, added.length);
  return Array.from({ length }, (_, row) => own[row] ?? { text: "", className: "cm-filler" });
}

export function rowsOf(hunks: Hunk[], column: Column): Row[] {
  return hunks.flatMap((hunk, at) => {
    if (hunk.isChanged) return changedRows(hunk, column);
    const head = at > 0 ? CONTEXT : 0;
    const tail = at < hunks.length - 1 ? CONTEXT : 0;
    return folded(column === "before" ? hunk.before : hunk.after, head, tail);
  });
}
