// The buttons that copy a layout as C, Rust or JavaScript.

import { html, type TemplateResult } from "lit";
import { copy } from "../components/controls.ts";
import { declaration, type Entry, HOST_LANGUAGES } from "../layout/declarations.ts";

export function copyLayout(from: Element, name: string, size: number, entries: Entry[]): TemplateResult {
  const button = (language: string): TemplateResult =>
    html`<button
      class="link"
      aria-label="Copy ${name} as ${language}"
      @click=${() => copy(from, `${name} as ${language}`, declaration(language, name, size, entries))}
    >${language}</button>`;
  return html`<span class="copy"><span class="muted">Copy as</span>${HOST_LANGUAGES.map(button)}</span>`;
}
