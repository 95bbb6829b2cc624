// Small pieces that the profiler and the debugger both show.

import { html, nothing, type TemplateResult } from "lit";
import type { Location } from "../../pkg/shaderlens.js";
import type { LongCall } from "../compiler/long-call.ts";
import type { Content } from "../components/controls.ts";
import { emit } from "../events.ts";

export interface Place {
  file: string;
  line: number;
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

/** To one decimal place if it is small, and otherwise whole, with its thousands apart. */
export const figure = (number: number): string =>
  number.toLocaleString("en", { maximumFractionDigits: number < 10 ? 1 : 0 });

/** In at most four characters. */
export const shortFigure = (number: number): string =>
  number < 999.5 ? figure(number) : COMPACT.format(number).replace("K", "k");

export const percent = (share: number): string => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** Shows a place in the editor. Its text is the line's number, unless another is given. */
export function placeButton(from: Element, place: Place | Location, text: unknown = place.line): TemplateResult {
  const location: Location = { column: 1, end_line: place.line, end_column: 1, ...place };
  const reveal = (): void => emit(from, "lens-reveal", location);
  return html`<button class="link" title="${place.file}:${place.line}" @click=${reveal}>${text}</button>`;
}

export function progressBar(call: LongCall<"profile"> | LongCall<"scanFrame">, label: string): Content {
  return call.status === "running" ? html`<progress aria-label=${label} .value=${call.progress}></progress>` : nothing;
}

/** Gives the same result for as long as it gets the same arguments. */
export function lastResult<Args extends unknown[], Value>(compute: (...args: Args) => Value): (...args: Args) => Value {
  let last: { args: Args; value: Value } | undefined;
  return (...args) => {
    if (!last || args.some((arg, at) => arg !== last?.args[at])) last = { args, value: compute(...args) };
    return last.value;
  };
}
