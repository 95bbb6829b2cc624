// Text that the compiler has printed. Only the lines in sight are drawn, so its length does not matter.

import { standardKeymap } from "@codemirror/commands";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { PropertyValues } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Location } from "../../pkg/shaderlens.js";
import { CodeView } from "./code-view.ts";

@customElement("lens-listing")
export class Listing extends CodeView {
  /** For each line, its index in `locations`. */
  @property({ attribute: false }) lines: (number | null)[] | undefined;
  @property({ attribute: false }) locations: Location[] | undefined;
  /** A class for each line. */
  @property({ attribute: false }) classes: (string | undefined)[] | undefined;
  /** The line that the emulator would run next, counting from 1. */
  @property({ attribute: false }) current: number | undefined;

  protected override origin(line: number): Location | undefined {
    return this.locations?.[this.lines?.[line - 1] ?? -1];
  }

  protected override lineClass(line: number): string | undefined {
    return line === this.current ? "cm-current" : (this.classes?.[line - 1] ?? super.lineClass(line));
  }

  protected override extensions(): Extension {
    return [
      EditorState.readOnly.of(true),
      // A caret is still of use, but a phone's keyboard is not.
      EditorView.contentAttributes.of({ inputmode: "none" }),
      keymap.of(standardKeymap),
    ];
  }

  /** A new program's assembly opens at the shader's own code, and any other listing at its top. */
  #scrollToStart(): void {
    const { view } = this;
    const { scrollDOM, state } = view;
    scrollDOM.scrollTo(0, 0);
    const first = this.lines?.findIndex((index) => index !== null) ?? 0;
    if (!this.metered || first <= 0) return;
    const { from } = state.doc.line(first + 1);
    // The editor's `scrollIntoView` would also scroll a page that embeds the listing.
    view.requestMeasure({ read: () => scrollDOM.scrollTo(0, view.lineBlockAt(from).top + view.documentPadding.top) });
  }

  override updated(changed: PropertyValues): void {
    super.updated(changed);
    // A listing is empty between two programs.
    const isNew = changed.has("text") && !changed.get("text");
    if (isNew) this.#scrollToStart();
    if (changed.has("current") && this.current) this.scrollToAny([this.current]);
  }
}
