// The transform-feedback layout: a byte map and a table for each buffer.

import { html, LitElement, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Xfb, XfbBuffer } from "../../pkg/shaderlens.js";
import "../components/byte-map.ts";
import { empty, prose, scroller } from "../components/controls.ts";
import { code, link, table } from "../components/table.ts";
import { controls, pane } from "../styles.ts";
import { copyLayout } from "./copy-layout.ts";
import { maps } from "./layout-styles.ts";

@customElement("lens-xfb-map")
export class XfbMap extends LitElement {
  static override styles = [controls, pane, maps];

  @property({ attribute: false }) xfb: Xfb | null | undefined;
  /** It is inside something that scrolls. */
  @property({ type: Boolean }) inline = false;

  #buffer(xfb: Xfb, { index, stride, explicit_stride, stream }: XfbBuffer): TemplateResult {
    const varyings = xfb.varyings.filter(({ buffer }) => buffer === index);
    const entries = [...varyings, ...xfb.gaps.filter(({ buffer }) => buffer === index)].sort(
      (a, b) => a.offset - b.offset,
    );
    const isListed = varyings.some(({ rule }) => rule === "list_order" || rule === "separate");
    const why = (entry: (typeof entries)[number]): string =>
      "name" in entry && !isListed
        ? `${entry.reason}; buffer ${entry.explicit_buffer ? "explicit" : "inherited"}`
        : entry.reason;
    const rows = entries.map((entry) => ({
      Offset: entry.offset,
      Size: entry.size,
      Varying: "name" in entry ? link(this, entry.name, entry.declaration) : html`<span class="muted">gap</span>`,
      Type: "name" in entry ? code(entry.glsl_type) : null,
      Why: html`<span class="muted why">${prose(why(entry))}</span>`,
    }));
    const ranges = entries.map((entry) => ({ ...entry, detail: why(entry) }));
    const origin = `${explicit_stride ? "explicit" : "implicit"}${stream ? `, stream ${stream}` : ""}`;
    return html`<div>
      <div class="heading">
        <div class="subhead">Buffer ${index} <span class="muted">stride ${stride}, ${origin}</span></div>
        ${copyLayout(this, `Buffer${index}`, stride, varyings)}
      </div>
      <lens-byte-map .ranges=${ranges}></lens-byte-map> ${table(rows)}
    </div>`;
  }

  override render(): TemplateResult {
    const { xfb } = this;
    if (!xfb?.buffers.length) {
      return empty(
        "Nothing is captured. Give an output of a vertex, evaluation or geometry shader an `xfb_offset`, or name it in the list of varyings.",
      );
    }
    const buffers = html`<div class="maps">${xfb.buffers.map((buffer) => this.#buffer(xfb, buffer))}</div>`;
    return this.inline ? buffers : scroller("Buffers", buffers);
  }
}
