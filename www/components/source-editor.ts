// The GLSL editor, with the compiler's diagnostics underlined.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { PropertyValues } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Diagnostic, Location } from "../../pkg/shaderlens.js";
import { range } from "../editor/text.ts";
import { emit } from "../events.ts";
import { glsl } from "../languages/glsl.ts";
import { CodeView } from "./code-view.ts";

@customElement("lens-source")
export class SourceEditor extends CodeView {
  @property({ attribute: false }) diagnostics: Diagnostic[] = [];

  /** Selects a part of the source. */
  reveal(location: Location): void {
    const { from, to } = range(this.view.state.doc, location);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true, userEvent: "select" });
    this.view.focus();
  }

  protected override origin(line: number): number {
    return line;
  }

  protected override extensions(): Extension {
    return [
      glsl,
      lineNumbers(),
      history(),
      bracketMatching(),
      indentUnit.of("    "),
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap, indentWithTab]),
      EditorView.updateListener.of(({ docChanged, state }) => {
        const text = docChanged ? state.doc.toString() : this.shown;
        if (text === this.shown) return;
        this.text = this.shown = text;
        emit(this, "lens-edit", { text });
      }),
    ];
  }

  override updated(changed: PropertyValues): void {
    super.updated(changed);
    if (!changed.has("diagnostics")) return;
    const { state } = this.view;
    const underlines = this.diagnostics.flatMap(({ severity, message, location, notes }) => {
      const lines = [message, ...notes.map((note) => `note: ${note.message}`)];
      return location ? [{ ...range(state.doc, location), severity, message: lines.join("\n") }] : [];
    });
    this.view.dispatch(setDiagnostics(state, underlines));
  }
}
