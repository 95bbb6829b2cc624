// Two listings with their differences marked: side by side, or in one column where there is no room for two.

import { css, html, LitElement, type TemplateResult } from "lit";
import { customElement, property, queryAll, state } from "lit/decorators.js";
import type { TargetInfo } from "../../pkg/shaderlens.js";
import { withoutNumbering } from "../languages/assembly.ts";
import type { Language } from "../languages/listings.ts";
import { controls } from "../styles.ts";
import { empty } from "./controls.ts";
import { type Column, type Hunk, hunksOf, rowsOf, type Side } from "./diff-rows.ts";
import "./listing.ts";
import type { Listing } from "./listing.ts";

/** In pixels. */
const ROOM_FOR_TWO = 560;
const LABELS: Record<Column, string> = { before: "Before", after: "After", unified: "Differences" };

@customElement("lens-diff")
export class Diff extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        display: flex;
        flex: 1;
        min-width: 0;
        min-height: 0;
      }
      lens-listing + lens-listing {
        border-left: 1px solid var(--rule);
      }
    `,
  ];

  @property() beforeText = "";
  @property() afterText = "";
  /** The two differ across instruction selection. */
  @property() beforeLanguage: Language = "ir";
  @property() afterLanguage: Language = "ir";
  @property({ attribute: false }) target: TargetInfo | undefined;
  /** Lines that differ only in the numbers of values, registers and blocks count as the same. */
  @property({ type: Boolean }) loose = false;

  @state() private isUnified = false;
  @queryAll("lens-listing") private listings!: NodeListOf<Listing>;
  #resizes = new ResizeObserver(() => {
    this.isUnified = this.clientWidth < ROOM_FOR_TWO;
  });

  override connectedCallback(): void {
    super.connectedCallback();
    this.#resizes.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
  }

  #side(text: string, language: Language): Side {
    const lines = text.split("\n");
    if (!this.loose) return { lines, keys: lines };
    if (language === "assembly") return { lines, keys: withoutNumbering(text, this.target) };
    return { lines, keys: lines.map((line) => line.replace(/%\d+/g, "%")) };
  }

  #column(hunks: Hunk[], column: Column): TemplateResult {
    const rows = rowsOf(hunks, column);
    return html`<lens-listing
      label=${LABELS[column]}
      language=${column === "before" ? this.beforeLanguage : this.afterLanguage}
      .target=${this.target}
      .text=${rows.map(({ text }) => text).join("\n")}
      .classes=${rows.map(({ className }) => className)}
    ></lens-listing>`;
  }

  override render(): unknown {
    const before = this.#side(this.beforeText, this.beforeLanguage);
    const after = this.#side(this.afterText, this.afterLanguage);
    const hunks = hunksOf(before, after);
    if (!hunks.some(({ isChanged }) => isChanged))
      return empty(this.beforeText === this.afterText ? "No line differs." : "Only the numbering differs.");
    const columns: Column[] = this.isUnified ? ["unified"] : ["before", "after"];
    return columns.map((column) => this.#column(hunks, column));
  }

  override async updated(): Promise<void> {
    await Promise.all([...this.listings].map((listing) => listing.updateComplete));
    const scrollers = [...this.listings].map(({ view }) => view.scrollDOM);
    for (const one of scrollers) {
      one.onscroll = () => {
        for (const other of scrollers) other.scrollTop = one.scrollTop;
      };
    }
  }
}
