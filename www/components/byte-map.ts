// A buffer or block drawn to scale, in rows of 32 bytes.

import { css, html, LitElement, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Location } from "../../pkg/shaderlens.js";
import { emit, lineOf } from "../events.ts";
import { controls } from "../styles.ts";
import { plain } from "../words.ts";

const ROW = 32;
const HUES = ["blue", "teal", "violet", "amber", "rose"];

export interface ByteRange {
  offset: number;
  size: number;
  /** A gap has none. */
  name?: string;
  /** Shown under the pointer. */
  detail: string;
  declaration?: Location | null;
}

@customElement("lens-byte-map")
export class ByteMap extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        display: grid;
        grid-template-columns: repeat(${ROW}, minmax(0, 1fr));
        row-gap: 2px;
        max-width: 760px;
      }
      .tick {
        grid-row: 1;
        grid-column-end: span 4;
        padding-left: 3px;
        border-left: 1px solid var(--rule);
        font-size: 11px;
        color: var(--muted);
      }
      .piece {
        display: flex;
        height: 24px;
        margin-right: 1px;
        border-radius: 3px;
        font: 11px/24px var(--code-font);
        background: color-mix(in srgb, var(--hue) 22%, var(--surface));
      }
      .piece span {
        flex: 1;
        padding-left: 4px;
        overflow: hidden;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      button.piece:hover {
        background: color-mix(in srgb, var(--hue) 36%, var(--surface));
      }
      .gap {
        background: repeating-linear-gradient(135deg, var(--rule) 0 1px, var(--bar) 1px 5px);
      }
    `,
  ];

  @property({ attribute: false }) ranges: ByteRange[] = [];

  /** A range is drawn in one piece for each row that it touches. */
  #pieces({ offset, size, name, detail, declaration }: ByteRange, hue: string): TemplateResult[] {
    const title = `${name ?? "Gap"}, bytes ${offset} to ${offset + size - 1}: ${plain(detail)}`;
    const pieces: TemplateResult[] = [];
    let start = offset;
    while (start < offset + size) {
      const length = Math.min(offset + size - start, ROW - (start % ROW));
      const area = `${Math.floor(start / ROW) + 2} / ${(start % ROW) + 1} / span 1 / span ${length}`;
      const style = `grid-area: ${area}; --hue: var(--${hue})`;
      pieces.push(
        name === undefined
          ? html`<div class="piece gap" .style=${style} title=${title}></div>`
          : html`<button
              class="piece"
              .style=${style}
              title=${title}
              @click=${() => declaration && emit(this, "lens-reveal", declaration)}
              @mouseenter=${() => emit(this, "lens-hover", lineOf(declaration))}
              @focus=${() => emit(this, "lens-explain", title)}
              @mouseleave=${() => emit(this, "lens-hover", null)}
            ><span>${name}</span></button>`,
      );
      start += length;
    }
    return pieces;
  }

  override render(): TemplateResult {
    const ticks = Array.from({ length: ROW / 4 }, (_, word) => html`<span class="tick">${4 * word}</span>`);
    const names = [...new Set(this.ranges.flatMap(({ name }) => name ?? []))];
    const hue = ({ name = "" }: ByteRange): string => HUES.at(names.indexOf(name) % HUES.length) ?? "";
    return html`${ticks}${this.ranges.map((range) => this.#pieces(range, hue(range)))}`;
  }
}
