// IR or assembly. Only the lines in sight are drawn, so its length does not matter.

import { standardKeymap } from "@codemirror/commands";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { customElement, property } from "lit/decorators.js";
import type { Location } from "../../pkg/shaderlens.js";
import { LANGUAGES } from "../languages/listings.ts";
import { CodeView } from "./code-view.ts";

@customElement("lens-listing")
export class Listing extends CodeView {
  @property() language: keyof typeof LANGUAGES = "ir";
  /** For each line, its index in `locations`. */
  @property({ attribute: false }) lines: (number | null)[] = [];
  @property({ attribute: false }) locations: Location[] = [];

  protected override origin(line: number): number {
    const index = this.lines[line - 1];
    return index == null ? 0 : (this.locations[index]?.line ?? 0);
  }

  protected override extensions(): Extension {
    return [
      LANGUAGES[this.language],
      EditorState.readOnly.of(true),
      // A caret is still of use, but a phone's keyboard is not.
      EditorView.contentAttributes.of({ inputmode: "none" }),
      keymap.of(standardKeymap),
    ];
  }
}
