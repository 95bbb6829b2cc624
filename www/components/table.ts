// Tables, and the names in them.

import { html, type TemplateResult } from "lit";
import type { Location } from "../../pkg/shaderlens.js";
import { emit } from "../events.ts";

export type Row = Record<string, TemplateResult | string | number | null>;

/** Rows share their keys, which are the headings. A column with nothing in it is left out. */
export function table(rows: Row[]): TemplateResult {
  const headings = Object.keys(rows[0] ?? {}).filter((heading) => rows.some((row) => (row[heading] ?? "") !== ""));
  return html`<table>
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${headings.map((heading) => html`<td>${row[heading]}</td>`)}</tr>`)}</tbody>
  </table>`;
}

export const code = (text: string): TemplateResult => html`<code>${text}</code>`;

/** A name that leads to its declaration. */
export function link(from: Element, name: string, declaration: Location | null): TemplateResult {
  if (!declaration) return code(name);
  return html`<button @click=${() => emit(from, "lens-reveal", declaration)}>${code(name)}</button>`;
}
