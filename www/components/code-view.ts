// What the editor and the listings share: a CodeMirror view whose lines each come from some line of the source, and
// light up when that line is pointed at in any pane.

import { isolateHistory } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, type ViewUpdate } from "@codemirror/view";
import { css, LitElement, type PropertyValues } from "lit";
import { property } from "lit/decorators.js";
import { difference } from "../editor/text.ts";
import { theme } from "../editor/theme.ts";
import { emit } from "../events.ts";

const LINKED = Decoration.line({ class: "cm-linked" });
const setLinked = StateEffect.define<DecorationSet>();
const linked = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(setLinked))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export abstract class CodeView extends LitElement {
  static override styles = css`
    :host {
      display: block;
      min-height: 0;
      overflow: hidden;
    }
  `;

  @property() text = "";
  /** What a screen reader calls the view. */
  @property() label = "";
  /** The line of the source to light up; 0 for none. */
  @property({ type: Number }) linkedLine = 0;

  protected view!: EditorView;
  /** The text in the view, which saves joining its lines to find out whether `text` is news. */
  protected shown = "";

  protected abstract extensions(): Extension;
  /** The line of the source that a line of this view comes from; 0 for none. */
  protected abstract origin(line: number): number;

  /** Brings what comes from a line of the source into sight, unless some of it is. */
  scrollToOrigin(sourceLine: number): void {
    const { view } = this;
    const starts = this.#startsOf(sourceLine);
    const { scrollTop, clientHeight } = view.scrollDOM;
    const isInSight = (start: number): boolean => {
      const { top, bottom } = view.lineBlockAt(start);
      return top >= scrollTop && bottom <= scrollTop + clientHeight;
    };
    if (starts[0] === undefined || starts.some(isInSight)) return;
    view.scrollDOM.scrollTop = view.lineBlockAt(starts[0]).top - clientHeight / 3;
  }

  #startsOf(sourceLine: number): number[] {
    const { doc } = this.view.state;
    const starts: number[] = [];
    for (let line = 1; sourceLine > 0 && line <= doc.lines; line++) {
      if (this.origin(line) === sourceLine) starts.push(doc.line(line).from);
    }
    return starts;
  }

  #originAt(position: number): number {
    return this.origin(this.view.state.doc.lineAt(position).number);
  }

  #point(event: MouseEvent): void {
    const height = event.clientY - this.view.documentTop;
    const block = this.view.lineBlockAtHeight(height);
    emit(this, "lens-hover", height > block.bottom ? 0 : this.#originAt(block.from));
  }

  #follow(update: ViewUpdate): void {
    if (update.transactions.some((transaction) => transaction.isUserEvent("select"))) {
      emit(this, "lens-select", this.#originAt(update.state.selection.main.head));
    }
  }

  override firstUpdated(): void {
    this.shown = this.text;
    this.view = new EditorView({
      parent: this.renderRoot,
      doc: this.text,
      extensions: [
        this.extensions(),
        theme,
        linked,
        keymap.of(searchKeymap),
        EditorView.contentAttributes.of({ "aria-label": this.label, tabindex: "0" }),
        EditorView.updateListener.of((update) => this.#follow(update)),
      ],
    });
    this.addEventListener("mousemove", (event) => this.#point(event));
    this.addEventListener("mouseleave", () => emit(this, "lens-hover", 0));
  }

  override updated(_changed: PropertyValues): void {
    if (this.text !== this.shown) {
      const changes = difference(this.shown, this.text);
      this.shown = this.text;
      // Undo must stop here, however soon after a keystroke the text was replaced.
      this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
    }
    const marks = Decoration.set(this.#startsOf(this.linkedLine).map((start) => LINKED.range(start)));
    if (marks.size > 0 || this.view.state.field(linked).size > 0) this.view.dispatch({ effects: setLinked.of(marks) });
  }
}
