// Questions about the assignments that the debugger has recorded.

import type { Datum, DebugStep } from "../../pkg/shaderlens.js";
import type { Place } from "./parts.ts";

/** A note after a line has room for this many variables. */
const MOST_IN_A_NOTE = 3;
const NOTE_DIGITS = 4;

export const isAt = (step: Place, place: Place): boolean => step.line === place.line && step.file === place.file;

/** Whether it is what a function returns, and no variable. */
export const isReturned = ({ name }: DebugStep): boolean => name.endsWith("()");

/** Whether a value has a NaN, an infinity or something undefined. */
export const isFaulty = ({ value }: DebugStep): boolean =>
  value.some((datum) => datum === null || /NaN|inf/.test(String(datum)));

/** Such as `1.5` or `(0, NaN, undefined)`. */
export function showValue({ value }: DebugStep, digits?: number): string {
  const show = (datum: Datum | null): string => {
    const isRounded = digits !== undefined && typeof datum === "number" && !Number.isInteger(datum);
    return String(isRounded ? Number(datum.toPrecision(digits)) : (datum ?? "undefined"));
  };
  const list = value.map(show).join(", ");
  return value.length === 1 ? list : `(${list})`;
}

/** The indices of the steps that are `wanted`. */
export const indicesOf = (steps: DebugStep[], wanted: (step: DebugStep) => boolean): number[] =>
  steps.flatMap((step, index) => (wanted(step) ? [index] : []));

/** Up to a step, and in its call: the index of the last assignment to each name, in the order of their first. */
export function variablesAt(steps: DebugStep[], at: number): number[] {
  const latest = new Map<string, number>();
  for (const [index, { call, name }] of steps.slice(0, at + 1).entries()) {
    if (call !== steps[at]?.call) continue;
    // What was written to a part of a variable is out of date once the whole has been written.
    for (const known of latest.keys()) {
      if (known.startsWith(`${name}.`)) latest.delete(known);
    }
    latest.set(name, index);
  }
  return [...latest.values()];
}

/** The same assignment in the iteration before (-1) or after (1). */
export function neighbouringIteration(steps: DebugStep[], at: number, direction: -1 | 1): number | undefined {
  const from = steps[at];
  for (let index = at + direction; from && steps[index]; index += direction) {
    const step = steps[index] as DebugStep;
    const isSame = step.name === from.name && step.call === from.call && isAt(step, from);
    if (isSame && step.iterations.join() !== from.iterations.join()) return index;
  }
  return undefined;
}

/** For each line of a file, what it assigned when it last ran, up to a step. */
export function notesAt(steps: DebugStep[], at: number, file: string): Map<number, string> {
  const byLine = new Map<number, Map<string, DebugStep>>();
  for (const step of steps.slice(0, at + 1)) {
    if (step.file === file) byLine.set(step.line, (byLine.get(step.line) ?? new Map()).set(step.name, step));
  }
  const notes = new Map<number, string>();
  for (const [line, latest] of byLine) {
    // What a function returns is of interest only if the line does not keep it.
    const variables = [...latest.values()].filter((step) => !isReturned(step));
    const shown = (variables.length > 0 ? variables : [...latest.values()]).slice(-MOST_IN_A_NOTE);
    notes.set(line, shown.map((step) => `${step.name} = ${showValue(step, NOTE_DIGITS)}`).join(", "));
  }
  return notes;
}
