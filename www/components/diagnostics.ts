// The list of errors and warnings. Each leads to its place in the source.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Diagnostic, Note } from "../../pkg/shaderlens.js";
import { emit } from "../events.ts";
import { controls } from "../styles.ts";
import { prose } from "./controls.ts";

@customElement("lens-diagnostics")
export class Diagnostics extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        display: flex;
        flex: none;
        flex-direction: column;
        max-height: 40%;
        background: var(--bar);
      }
      ul {
        overflow: auto;
        margin: 0;
        padding: 4px 0;
        border-top: 1px solid var(--rule);
        list-style: none;
      }
      li > * {
        display: block;
        width: 100%;
        padding: 3px 12px;
        color: var(--text);
        overflow-wrap: anywhere;
        white-space: pre-wrap;
        user-select: text;
      }
      button:hover {
        background: var(--linked);
      }
      b {
        font-weight: 600;
      }
      .error b {
        color: var(--error);
      }
      .warning b {
        color: var(--amber);
      }
      .note {
        padding-left: 28px;
        color: var(--muted);
      }
    `,
  ];

  @property({ attribute: false }) diagnostics: Diagnostic[] | undefined;
  /** Places in this file go without its name. */
  @property() file = "";

  #entry(kind: string, { message, location }: Note): TemplateResult {
    const parts = prose(message);
    if (!location) return html`<div class=${kind}><b>${kind}</b> ${parts}</div>`;
    const place = html`<span class="muted">${location.file === this.file ? "" : `${location.file}:`}${location.line}:${location.column}</span>`;
    const reveal = (): void => emit(this, "lens-reveal", location);
    return html`<button class=${kind} @click=${reveal}><b>${kind}</b> ${place} ${parts}</button>`;
  }

  override render(): TemplateResult | typeof nothing {
    if (!this.diagnostics?.length) return nothing;
    const item = (diagnostic: Diagnostic): TemplateResult =>
      html`<li>
        ${this.#entry(diagnostic.severity, diagnostic)}${diagnostic.notes.map((note) => this.#entry("note", note))}
      </li>`;
    return html`<ul aria-label="Diagnostics" tabindex="0">${this.diagnostics.map(item)}</ul>`;
  }
}
