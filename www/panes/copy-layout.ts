// The buttons that copy a layout as C, Rust or JavaScript.

import { html, type TemplateResult } from "lit";
import { copy } from "../components/controls.ts";
import { loadOrNotify } from "../components/lazy.ts";
import type { Entry } from "../layout/declarations.ts";

const HOST_LANGUAGES = ["C", "Rust", "JavaScript"] as const;

export type HostLanguage = (typeof HOST_LANGUAGES)[number];

export function copyLayout(from: Element, name: string, size: number, entries: Entry[]): TemplateResult {
  const copyAs = async (language: HostLanguage): Promise<void> => {
    const writers = await loadOrNotify(from, () => import("../layout/declarations.ts"));
    if (writers) await copy(from, `${name} as ${language}`, writers.declaration(language, name, size, entries));
  };
  const button = (language: HostLanguage): TemplateResult =>
    html`<button
      class="link"
      aria-label="Copy ${name} as ${language}"
      @click=${() => copyAs(language)}
    >${language}</button>`;
  return html`<span class="copy"><span class="muted">Copy as</span>${HOST_LANGUAGES.map(button)}</span>`;
}
