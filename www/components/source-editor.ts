// The editor, with the compiler's diagnostics underlined.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentUnit } from "@codemirror/language";
import { EditorState, type Extension, type StateEffect } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import type { PropertyValues } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { Diagnostic, Location } from "../../pkg/shaderlens.js";
import { withCode } from "../editor/glossary.ts";
import { aids, loadAids } from "../editor/load-aids.ts";
import { range } from "../editor/text.ts";
import { emit } from "../events.ts";
import { plain } from "../words.ts";
import { CodeView } from "./code-view.ts";

/** How long after Escape a Tab leaves the editor. */
const TIME_TO_LEAVE_MILLISECONDS = 2000;

@customElement("lens-source")
export class SourceEditor extends CodeView {
  /** The name that locations know the text by. */
  @property() file = "";
  /** Tells texts apart. Each keeps its selection, its history and its scrolling while another is shown. */
  @property() identity = "";
  @property({ type: Boolean }) readonly = false;
  @property({ attribute: false }) diagnostics: Diagnostic[] | undefined;

  #hiddenStates = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();

  /** Selects a part of the source. */
  reveal(location: Location): void {
    const { from, to } = range(this.view.state.doc, location);
    this.view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true, userEvent: "select" });
    this.view.focus();
  }

  protected override origin(line: number): { file: string; line: number } {
    return { file: this.file, line };
  }

  #report({ changes, docChanged, state }: ViewUpdate): void {
    const text = docChanged ? state.doc.toString() : this.shown;
    if (text === this.shown) return;
    let isWhole = true;
    changes.iterGaps((from, _to, length) => {
      isWhole &&= this.shown.slice(from, from + length).trim() === "";
    });
    this.shown = text;
    this.text = text;
    emit(this, "lens-text", { text, isWhole });
  }

  protected override languageExtensions(): Extension {
    if (!aids) return super.languageExtensions();
    const completes = this.language === "glsl" && !this.readonly;
    return [super.languageExtensions(), keymap.of(aids.lintKeymap), completes ? aids.completion : []];
  }

  protected override extensions(): Extension {
    return [
      lineNumbers(),
      history(),
      bracketMatching(),
      highlightSpecialChars(),
      indentUnit.of("    "),
      EditorState.readOnly.of(this.readonly),
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.updateListener.of((update) => this.#report(update)),
      // By itself CodeMirror lets Tab leave only after an Escape that had no selection or completion to dismiss.
      EditorView.domEventObservers({
        keydown({ key }, view) {
          if (key === "Escape") view.setTabFocusMode(TIME_TO_LEAVE_MILLISECONDS);
        },
      }),
      EditorView.domEventHandlers({
        focus: () => {
          if (!this.readonly)
            emit(this, "lens-explain", "Tab indents. To leave the editor, press Escape and then Tab.");
        },
        // The page opens a file that is dropped.
        drop: ({ dataTransfer }) => !!dataTransfer?.files.length,
      }),
    ];
  }

  override updated(changed: PropertyValues): void {
    const before = changed.get("identity");
    if (before !== undefined)
      this.#hiddenStates.set(before, { state: this.view.state, scroll: this.view.scrollSnapshot() });
    // Another file has taken this one's place, as after a removal. Undo must not bring this one's text into it.
    const isDisplaced = changed.has("file") && this.text !== this.shown;
    if (before !== undefined || isDisplaced || changed.has("readonly")) {
      const saved = this.#hiddenStates.get(this.identity);
      this.#hiddenStates.delete(this.identity);
      const isBack = saved?.state.doc.toString() === this.text;
      this.show(isBack ? saved.state : this.createState());
      if (isBack) this.view.dispatch({ effects: saved.scroll });
      else this.view.scrollDOM.scrollTo(0, 0);
    }
    super.updated(changed);
    if (["diagnostics", "identity", "language", "file"].some((name) => changed.has(name))) this.#underline();
  }

  async #underline(): Promise<void> {
    if (!aids && this.diagnostics?.length) await loadAids();
    if (!aids) return;
    const { state } = this.view;
    const underlines = (this.diagnostics ?? []).flatMap(({ severity, message, location, notes }) => {
      const text = [message, ...notes.map((note) => `note: ${note.message}`)].join("\n");
      return location?.file === this.file
        ? [{ ...range(state.doc, location), severity, message: plain(text), renderMessage: () => withCode(text) }]
        : [];
    });
    this.view.dispatch(aids.setDiagnostics(state, underlines));
  }
}
