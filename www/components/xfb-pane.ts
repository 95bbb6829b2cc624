// The transform-feedback layout: a byte map and a table for each buffer.

import { css, html, LitElement, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Xfb, XfbBuffer } from "../../pkg/shaderlens.js";
import { controls, report } from "../styles.ts";
import "./byte-map.ts";
import { code, link, table } from "./table.ts";

@customElement("lens-xfb")
export class XfbPane extends LitElement {
  static override styles = [
    controls,
    report,
    css`
      :host {
        display: grid;
        grid-template-columns: repeat(auto-fit, minmax(min(100%, 430px), 1fr));
        align-content: start;
        column-gap: 24px;
        padding-top: 0;
      }
      section {
        overflow-x: auto;
        height: max-content;
      }
      td:last-child {
        min-width: 110px;
        padding-right: 0;
        white-space: normal;
      }
      td {
        vertical-align: baseline;
      }
    `,
  ];

  @property({ attribute: false }) xfb: Xfb | null = null;

  #buffer(xfb: Xfb, { index, stride, explicit_stride, stream }: XfbBuffer): TemplateResult {
    const entries = [...xfb.varyings, ...xfb.gaps].filter(({ buffer }) => buffer === index);
    entries.sort((a, b) => a.offset - b.offset);
    const rows = entries.map((entry) => ({
      Offset: entry.offset,
      Size: entry.size,
      Varying: "name" in entry ? link(this, entry.name, entry.declaration) : html`<span class="muted">gap</span>`,
      Type: "name" in entry ? code(entry.glsl_type) : null,
      Why: html`<span class="muted">${entry.reason}</span>`,
    }));
    const origin = `${explicit_stride ? "from xfb_stride" : "implicit"}${stream ? `, stream ${stream}` : ""}`;
    return html`<section>
      <h3><b>Buffer ${index}</b> stride ${stride}, ${origin}</h3>
      <lens-byte-map .stretches=${entries.map((entry) => ({ ...entry, detail: entry.reason }))}></lens-byte-map>
      ${table(rows)}
    </section>`;
  }

  override render(): TemplateResult {
    const { xfb } = this;
    if (xfb?.buffers.length) return html`${xfb.buffers.map((buffer) => this.#buffer(xfb, buffer))}`;
    return html`<p class="muted">
      Nothing is captured. Give an output of a vertex, evaluation or geometry shader an <code>xfb_offset</code>, or name
      it in the list of varyings.
    </p>`;
  }
}
