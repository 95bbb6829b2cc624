// The transform-feedback layout: a byte map and a table for each buffer, and the values that a run has captured.

import { html, LitElement, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Ran, Xfb, XfbBuffer, XfbVarying } from "../../pkg/shaderlens.js";
import "../components/byte-map.ts";
import { empty, scroller } from "../components/controls.ts";
import { code, link, table } from "../components/table.ts";
import { numeric, read } from "../layout/scalars.ts";
import { controls, pane } from "../styles.ts";
import { showScalar } from "../values/text.ts";
import { copyLayout } from "./copy-layout.ts";
import { maps } from "./layout-styles.ts";

const MOST_VERTICES = 16;

/** The scalars of a varying, from the words of one vertex. */
function captured({ glsl_type, offset, size }: XfbVarying, words: (number | null)[]): string[] {
  const scalar = numeric(glsl_type);
  const view = new DataView(Uint32Array.from(words, (word) => word ?? 0).buffer);
  return Array.from({ length: size / scalar.bytes }, (_, index) => {
    const at = offset + index * scalar.bytes;
    if (words[at >> 2] == null) return "?";
    return showScalar(read(view, scalar, at), scalar);
  });
}

@customElement("lens-xfb-map")
export class XfbMap extends LitElement {
  static override styles = [controls, pane, maps];

  @property({ attribute: false }) xfb: Xfb | null | undefined;
  @property({ attribute: false }) words: Ran["xfb"] | undefined;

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
      Why: html`<span class="muted why">${why(entry)}</span>`,
    }));
    const ranges = entries.map((entry) => ({ ...entry, detail: why(entry) }));
    const words = this.words?.[index] ?? [];
    const length = stride / 4;
    const vertices = Array.from({ length: Math.min(words.length / length, MOST_VERTICES) }, (_, vertex) => {
      const own = words.slice(vertex * length, (vertex + 1) * length);
      const filled = ranges.map((each) => ("name" in each ? { ...each, values: captured(each, own) } : each));
      return html`<lens-byte-map bare role="group" aria-label="Buffer ${index}, vertex ${vertex}" .ranges=${filled}></lens-byte-map>`;
    });
    const origin = `${explicit_stride ? "explicit" : "implicit"}${stream ? `, stream ${stream}` : ""}`;
    return html`<div>
      <div class="heading">
        <div class="subhead">Buffer ${index} <span class="muted">stride ${stride}, ${origin}</span></div>
        ${copyLayout(this, `Buffer${index}`, stride, varyings)}
      </div>
      <lens-byte-map .ranges=${ranges}></lens-byte-map>${vertices} ${table(rows)}
    </div>`;
  }

  override render(): TemplateResult {
    const { xfb } = this;
    if (!xfb?.buffers.length) {
      return empty(
        "Nothing is captured. Give an output of a vertex, evaluation or geometry shader an `xfb_offset`, or name it in the list of varyings.",
      );
    }
    return scroller("Buffers", html`<div class="maps">${xfb.buffers.map((buffer) => this.#buffer(xfb, buffer))}</div>`);
  }
}
