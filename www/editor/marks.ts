// Classes on whole lines, and the gutter of figures.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { Request } from "../../pkg/shaderlens.js";

export const setLineClasses = StateEffect.define<DecorationSet>();

export const lineClasses: StateField<DecorationSet> = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) =>
    effects.find((effect) => effect.is(setLineClasses))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** A note is shown after its line's text. */
export function classify(
  doc: Text,
  classOf: (line: number) => string | undefined,
  notes?: Map<number, string>,
): DecorationSet {
  const marks = [];
  for (let line = 1; line <= doc.lines; line++) {
    const name = classOf(line);
    const note = notes?.get(line);
    if (name) marks.push(Decoration.line({ class: name }).range(doc.line(line).from));
    if (note) marks.push(Decoration.line({ attributes: { "data-note": note } }).range(doc.line(line).from));
  }
  return RangeSet.of(marks);
}

/** A figure for some lines, drawn as a number over a bar. */
export interface Meter {
  /** By line, counting from 1. */
  values: Map<number, number>;
  /** The value that fills the bar. */
  full: number;
  describe(line: number): string;
  /** What stands over the bar, if that is more than the number. */
  columns?(line: number): string[];
}

/** What a pane adds to the source, for as long as it is the pane in sight. */
export interface Annotation {
  /** Its key in a workspace. */
  pane: string;
  /** It says nothing about any other. */
  request: Request | undefined;
  /** Takes the place of the usual figures, in a wider gutter. */
  meter?(file: string): Meter;
  /** By line, counting from 1. */
  notes?(file: string): Map<number, string>;
}

class Bar extends GutterMarker {
  readonly #columns: string[];
  readonly #title: string;
  readonly #share: number;

  constructor(meter: Meter, line: number) {
    super();
    const value = meter.values.get(line) ?? 0;
    this.#columns = meter.columns?.(line) ?? [String(value)];
    this.#title = meter.describe(line);
    this.#share = (100 * value) / meter.full;
  }

  /** A keystroke brings a new meter, but leaves most bars as they are. Those keep their elements. */
  override eq(other: Bar): boolean {
    return other.#share === this.#share && other.#title === this.#title && `${other.#columns}` === `${this.#columns}`;
  }

  override toDOM(): HTMLElement {
    const bar = document.createElement("div");
    for (const textContent of this.#columns) bar.append(Object.assign(document.createElement("span"), { textContent }));
    bar.title = this.#title;
    bar.style.setProperty("--share", `${this.#share}%`);
    return bar;
  }
}

export function meterGutter(current: () => Meter | undefined): Extension {
  return gutter({
    class: "cm-meter",
    lineMarker(view, { from }) {
      const meter = current();
      const line = view.state.doc.lineAt(from).number;
      return meter?.values.has(line) ? new Bar(meter, line) : null;
    },
    lineMarkerChange: ({ transactions }) => transactions.some(({ effects }) => effects.length > 0),
  });
}
