// Two listings with their differences marked: side by side, or in one column where there is no room for two.

import { diff } from "@codemirror/merge";
import { css, html, LitElement, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, queryAll, state } from "lit/decorators.js";
import { count } from "../editor/meters.ts";
import type { Language } from "../languages/listings.ts";
import { controls } from "../styles.ts";
import { empty } from "./controls.ts";
import "./listing.ts";
import type { Listing } from "./listing.ts";

/** The unchanged lines that are kept on each side of a change. */
const CONTEXT = 3;
const ROOM_FOR_TWO = 560;

type Row = [text: string, kind?: "cm-added" | "cm-removed" | "cm-filler"];

/** Stretches of unchanged and changed lines in turn, each as it is before and after. */
function stretches(before: string[], after: string[], key: (line: string) => string): [string[], string[]][] {
  // Each distinct line becomes one character, below the surrogates.
  const codes = new Map<string, string>();
  const encode = (line: string): string => {
    const code = codes.get(line) ?? String.fromCharCode(codes.size % 0xd800);
    codes.set(line, code);
    return code;
  };
  const [a = "", b = ""] = [before, after].map((lines) => lines.map(key).map(encode).join(""));
  const ends = diff(a, b, { timeout: 200 }).flatMap(({ fromA, fromB, toA, toB }) => [
    [fromA, fromB],
    [toA, toB],
  ]);
  const bounds = [[0, 0], ...ends, [a.length, b.length]];
  return bounds
    .slice(1)
    .map(([toA, toB], at) => [before.slice(bounds[at]?.[0], toA), after.slice(bounds[at]?.[1], toB)]);
}

function folded(lines: string[], head: number, tail: number): Row[] {
  const [rows, hidden] = [lines.map((line): Row => [line]), lines.length - head - tail];
  return hidden > 1 ? rows.toSpliced(head, hidden, [`⋯ ${count(hidden, "unchanged line")}`, "cm-filler"]) : rows;
}

function columns(parts: [string[], string[]][], isUnified: boolean): Row[][] {
  const side = (which: 0 | 1): Row[] =>
    parts.flatMap((part, at) => {
      if (at % 2 === 0) return folded(part[which], at > 0 ? CONTEXT : 0, at < parts.length - 1 ? CONTEXT : 0);
      const [removed, added] = [
        part[0].map((line): Row => [line, "cm-removed"]),
        part[1].map((line): Row => [line, "cm-added"]),
      ];
      if (isUnified) return [...removed, ...added];
      const length = Math.max(removed.length, added.length);
      return Array.from({ length }, (_, row): Row => (which ? added : removed)[row] ?? ["", "cm-filler"]);
    });
  return isUnified ? [side(1)] : [side(0), side(1)];
}

const withoutNumbers = (line: string): string => line.replace(/%\d+|\b([sv]|BB)(\d+|\[\d+:\d+\])|; \d+:/g, "$1");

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
  @property() language: Language = "ir";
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

  override render(): TemplateResult {
    const parts = stretches(
      this.beforeText.split("\n"),
      this.afterText.split("\n"),
      this.loose ? withoutNumbers : String,
    );
    if (parts.length === 1)
      return empty(this.beforeText === this.afterText ? "No line differs." : "Only the numbering differs.");
    const labels = this.isUnified ? ["Differences"] : ["Before", "After"];
    const column = (rows: Row[], at: number): TemplateResult =>
      html`<lens-listing
        label=${labels[at] ?? ""}
        language=${this.language}
        .text=${rows.map(([text]) => text).join("\n")}
        .classes=${rows.map(([, kind]) => kind)}
      ></lens-listing>`;
    return html`${columns(parts, this.isUnified).map(column)}`;
  }

  override async updated(_changed: PropertyValues): Promise<void> {
    await Promise.all([...this.listings].map((listing) => listing.updateComplete));
    const scrollers = [...this.listings].map(({ view }) => view.scrollDOM);
    for (const one of scrollers) {
      one.onscroll = () => {
        for (const other of scrollers) other.scrollTop = one.scrollTop;
      };
    }
  }
}
