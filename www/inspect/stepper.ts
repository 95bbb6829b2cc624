// Steps through one invocation: the variables at each assignment, and all that the line assigns in each iteration.

import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { DebugStep } from "../../pkg/shaderlens.js";
import { action, type Changed, picker } from "../components/controls.ts";
import { code } from "../components/table.ts";
import { figure } from "./parts.ts";
import { indicesOf, isAt, isFaulty, isReturned, neighbouringIteration, showValue, variablesAt } from "./steps.ts";

/** A table has at most this many rows, around the present one. */
const MOST_ROWS = 100;

export interface Stepping {
  steps: DebugStep[];
  /** The index of the step in sight. */
  at: number;
  go(to: number): void;
}

const iterationOf = ({ iterations }: DebugStep): string => iterations.join(".");

const valueCell = (step: DebugStep): TemplateResult =>
  html`<td class=${isFaulty(step) ? "worse" : nothing}>${code(showValue(step))}</td>`;

/** Each line that assigns something, by the index of its first step. A variable goes before what a call returns. */
function linePicker({ steps, at, go }: Stepping): TemplateResult {
  const firsts = new Map<string, number>();
  for (const [index, step] of steps.entries()) {
    const key = `${step.file}:${step.line}`;
    const known = steps[firsts.get(key) ?? -1];
    if (!known || (isReturned(known) && !isReturned(step))) firsts.set(key, index);
  }
  const stepOf = (key: string): DebugStep => steps[firsts.get(key) ?? 0] as DebugStep;
  const keys = [...firsts.keys()].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const choices = Object.fromEntries(keys.map((key) => [key, `${stepOf(key).line}: ${stepOf(key).name}`]));
  return picker("Line", choices, `${steps[at]?.file}:${steps[at]?.line}`, (key) => go(firsts.get(key) ?? 0));
}

export function stepControls(stepping: Stepping): TemplateResult {
  const { steps, at, go } = stepping;
  // A button that became disabled would lose the focus, so at the ends they do nothing.
  const move = (label: string, to: () => number | undefined): TemplateResult =>
    action(label, () => go(Math.min(Math.max(to() ?? at, 0), steps.length - 1)));
  const slide = ({ target }: Changed<HTMLInputElement>): void => go(target.valueAsNumber - 1);
  const hasLoops = steps.some(({ iterations }) => iterations.length > 0);
  const byIteration = html`${move("Iteration −", () => neighbouringIteration(steps, at, -1))}
    ${move("Iteration +", () => neighbouringIteration(steps, at, 1))}`;
  return html`<div class="toolbar steps">
    <span class="buttons">${move("Back", () => at - 1)} ${move("Step", () => at + 1)} ${hasLoops ? byIteration : nothing}</span>
    ${linePicker(stepping)}
    <input type="range" aria-label="Assignment" min="1" max=${steps.length} .value=${live(String(at + 1))} @input=${slide} />
  </div>`;
}

function around(indices: number[], at: number): number[] {
  const first = Math.max(0, Math.min(indices.indexOf(at) - MOST_ROWS / 2, indices.length - MOST_ROWS));
  return indices.slice(first, first + MOST_ROWS);
}

export function stepTables({ steps, at, go }: Stepping): TemplateResult {
  const present = steps[at] as DebugStep;
  const row = (index: number, label: (step: DebugStep) => unknown): TemplateResult => {
    const step = steps[index] as DebugStep;
    return html`<tr aria-current=${index === at ? "step" : nothing}>
      <td><button class="link" title="Go to this assignment" @click=${() => go(index)}>${label(step)}</button></td>
      <td>${code(step.name)}</td>
      ${valueCell(step)}
    </tr>`;
  };
  const table = (
    title: unknown,
    first: string,
    indices: number[],
    label: (step: DebugStep) => unknown,
  ): TemplateResult => {
    const shown = around(indices, at);
    const part = shown.length < indices.length ? `${shown.length} of ${figure(indices.length)}` : "";
    return html`<table>
      <caption class="subhead">${title} <span class="muted">${part}</span></caption>
      <thead><tr><th scope="col">${first}</th><th scope="col">Name</th><th scope="col">Value</th></tr></thead>
      <tbody>${shown.map((index) => row(index, label))}</tbody>
    </table>`;
  };
  const ofLine = indicesOf(
    steps,
    (step) => isAt(step, present) && step.call === present.call && step.name === present.name,
  );
  const iteration = present.iterations.length > 0 ? `, iteration ${iterationOf(present)}` : "";
  const variables = html`Variables of ${code(present.function)}
    <span class="muted" role="status">line ${present.line}${iteration}</span>`;
  return html`<div class="tables">
    ${table(variables, "Line", variablesAt(steps, at), ({ line }) => line)}
    ${ofLine.length > 1 ? table(`Line ${present.line} by iteration`, "Iteration", ofLine, (step) => iterationOf(step) || "–") : nothing}
  </div>`;
}
