// A profile as tables, and as figures beside the source. All counts are for the average wave.

import { html, nothing, type TemplateResult } from "lit";
import type { FunctionProfile, LineProfile, LoopProfile, Profile } from "../../pkg/shaderlens.js";
import { code } from "../components/table.ts";
import type { Meter } from "../editor/marks.ts";
import { figure, type Place, percent, placeButton, shortFigure } from "./parts.ts";

const MOST_LINES = 40;
/** A smaller share of idle lanes is left out of the gutter. */
const LEAST_IDLE = 0.01;
const INDENT_PIXELS = 12;

/** Gives the text of a line of the source. */
export type Quoter = (place: Place) => string;

const perWave = (count: number, { waves }: Profile): number => count / Math.max(waves, 1);

const heading = (text: string, meaning: string): TemplateResult =>
  html`<th scope="col" class="number" title=${meaning}>${text}</th>`;

const COST_HEADINGS = html`${heading("Share", "Of all instructions, with the functions that it calls")}
  ${heading("Total", "Instructions a wave, with the functions that it calls")}
  ${heading("Own", "Instructions a wave, without the functions that it calls")}
  ${heading("Idle lanes", "The lanes that divergence had switched off")}`;

function costCells({ executed, with_calls, idle }: FunctionProfile | LineProfile, profile: Profile): TemplateResult {
  const share = with_calls / Math.max(profile.executed, 1);
  return html`<td class="number"><div class="share" .style=${`--share: ${100 * share}%`}>${percent(share)}</div></td>
    <td class="number">${figure(perWave(with_calls, profile))}</td>
    <td class="number">${figure(perWave(executed, profile))}</td>
    <td class="number">${percent(idle)}</td>`;
}

export function functionTable(from: Element, profile: Profile): TemplateResult {
  const row = (each: FunctionProfile): TemplateResult => html`<tr>
    <td .style=${`padding-left: ${INDENT_PIXELS * each.depth}px`}>
      ${each.call ? placeButton(from, each.call, code(each.name)) : code(each.name)}
    </td>
    ${costCells(each, profile)}
  </tr>`;
  return html`<table aria-label="Functions">
    <thead><tr><th scope="col">Function</th>${COST_HEADINGS}</tr></thead>
    <tbody>${profile.functions.map(row)}</tbody>
  </table>`;
}

/** Those that execute the most themselves come first. */
export function lineTable(from: Element, profile: Profile, quote: Quoter): TemplateResult {
  const lines = profile.lines.filter(({ executed }) => executed > 0).sort((a, b) => b.executed - a.executed);
  const row = (line: LineProfile): TemplateResult => html`<tr>
    <td class="number">${placeButton(from, line)}</td>
    ${costCells(line, profile)}
    <td>${code(quote(line))}</td>
  </tr>`;
  return html`<table aria-label="Lines">
      <thead><tr><th scope="col">Line</th>${COST_HEADINGS}<th scope="col">Source</th></tr></thead>
      <tbody>${lines.slice(0, MOST_LINES).map(row)}</tbody>
    </table>
    ${lines.length > MOST_LINES ? html`<p class="muted">The gutter of the source has the other lines.</p>` : nothing}`;
}

export function loopTable(from: Element, profile: Profile, quote: Quoter): TemplateResult {
  if (profile.loops.length === 0) return html`<p class="muted">No loop has been entered.</p>`;
  const row = (loop: LoopProfile): TemplateResult => html`<tr>
    <td class="number">${placeButton(from, loop)}</td>
    ${[loop.trips, loop.fewest_trips, loop.most_trips].map((trips) => html`<td class="number">${figure(trips)}</td>`)}
    <td>${code(quote(loop))}</td>
  </tr>`;
  return html`<table aria-label="Loops">
    <thead><tr>
      <th scope="col">Line</th>
      ${heading("Mean trips", "How often the body begins, each time that an invocation comes to the loop")}
      ${heading("Fewest", "In the sample")} ${heading("Most", "In the sample")}
      <th scope="col">Source</th>
    </tr></thead>
    <tbody>${profile.loops.map(row)}</tbody>
  </table>`;
}

/** Each line has its instructions with those of its calls, its idle lanes, and the trips of a loop that starts on it. */
export function profileMeter(profile: Profile | undefined, file: string): Meter {
  const byLine = <Item extends Place>(items: Item[] = []): Map<number, Item> =>
    new Map(items.filter((item) => item.file === file).map((item) => [item.line, item]));
  const lines = byLine(profile?.lines);
  const loops = byLine(profile?.loops);
  const values = new Map<number, number>();
  for (const line of [...lines.keys(), ...loops.keys()])
    values.set(line, (lines.get(line)?.with_calls ?? 0) / Math.max(profile?.waves ?? 1, 1));

  const columns = (line: number): string[] => {
    const idle = lines.get(line)?.idle ?? 0;
    const loop = loops.get(line);
    return [
      shortFigure(values.get(line) ?? 0),
      idle < LEAST_IDLE ? "" : percent(idle),
      loop ? `×${shortFigure(loop.trips)}` : "",
    ];
  };
  const describe = (line: number): string => {
    const loop = loops.get(line);
    const cost = `Line ${line} executes ${figure(values.get(line) ?? 0)} instructions a wave, with its calls`;
    const idle = `${percent(lines.get(line)?.idle ?? 0)} of lanes are idle`;
    const trips = loop
      ? ` The loop makes ${figure(loop.trips)} trips, from ${loop.fewest_trips} to ${loop.most_trips}.`
      : "";
    return `${cost}; ${idle}.${trips}`;
  };
  return { values, full: profile ? perWave(profile.executed, profile) : 1, columns, describe };
}
