// Classes on whole lines, and the gutter of figures.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter } from "@codemirror/view";

export const setLineClasses = StateEffect.define<DecorationSet>();

export const lineClasses: Extension = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) =>
    effects.find((effect) => effect.is(setLineClasses))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function classify(doc: Text, classOf: (line: number) => string | undefined): DecorationSet {
  const marks = [];
  for (let line = 1; line <= doc.lines; line++) {
    const name = classOf(line);
    if (name) marks.push(Decoration.line({ class: name }).range(doc.line(line).from));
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
}

class Bar extends GutterMarker {
  constructor(
    readonly meter: Meter,
    readonly line: number,
  ) {
    super();
  }

  override eq(other: Bar): boolean {
    return other.meter === this.meter && other.line === this.line;
  }

  override toDOM(): HTMLElement {
    const value = this.meter.values.get(this.line) ?? 0;
    const bar = document.createElement("div");
    bar.textContent = String(value);
    bar.title = this.meter.describe(this.line);
    bar.style.setProperty("--share", `${(100 * value) / this.meter.full}%`);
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
