// What the editor and the listings share: a CodeMirror view whose lines each come from some line of the source, and
// light up when that line is pointed at in any pane.

import { isolateHistory } from "@codemirror/commands";
import { Compartment, EditorState, type Extension, RangeSet } from "@codemirror/state";
import { EditorView, keymap, type ViewUpdate } from "@codemirror/view";
import { css, LitElement, type PropertyValues } from "lit";
import { property } from "lit/decorators.js";
import type { TargetInfo } from "../../pkg/shaderlens.js";
import { explain, explainOnHover, loadGlossary } from "../editor/glossary.ts";
import { aids, loadAids } from "../editor/load-aids.ts";
import { classify, lineClasses, type Meter, meterGutter, setLineClasses } from "../editor/marks.ts";
import { difference } from "../editor/text.ts";
import { theme } from "../editor/theme.ts";
import { emit, type Lines } from "../events.ts";
import { highlighting, type Language } from "../languages/listings.ts";

export abstract class CodeView extends LitElement {
  static override styles = css`
    :host {
      display: block;
      flex: 1;
      min-width: 0;
      min-height: 0;
      overflow: hidden;
    }
    :host([wide-meter]) .cm-meter,
    :host([wide-meter]) .cm-meter .cm-gutterElement {
      width: 100px;
    }
    :host([wide-meter]) .cm-meter .cm-gutterElement div {
      display: grid;
      grid-template-columns: repeat(3, 1fr);
      text-align: end;
    }
    :host(:not([outdated])) [data-note]::after {
      content: attr(data-note);
      margin-left: 3ch;
      font-style: italic;
      color: var(--muted);
    }
    /* Most compiles end within the delay, so the figures do not flicker at each keystroke. */
    :host([outdated]) .cm-meter {
      visibility: hidden;
      transition: visibility 0s 150ms;
    }
  `;

  @property() text = "";
  @property() language: Language = "plain";
  /** Takes the place of the highlighting of `language`, for a syntax whose code is loaded on demand. */
  @property({ attribute: false }) syntax: Extension | undefined;
  /** Whose assembly it is, if it is assembly. */
  @property({ attribute: false }) target: TargetInfo | undefined;
  /** What a screen reader calls the view. */
  @property() label = "";
  /** The lines of the source to light up. */
  @property({ attribute: false }) linked: Lines | null = null;
  @property({ attribute: false }) meter: Meter | undefined;
  /** Words after some lines. */
  @property({ attribute: false }) notes: Map<number, string> | undefined;
  /** It keeps a gutter for `meter`, so that the text does not move when figures come and go. */
  @property({ type: Boolean }) metered = false;

  /** A compile is under way, so `meter` may not describe the text. */
  @property({ type: Boolean, reflect: true }) outdated = false;

  view!: EditorView;
  /** The text in the view, which saves joining its lines to find out whether `text` is news. */
  protected shown = "";
  #hovered = 0;
  /** What depends on the language, the label and the aids, which can change without the loss of the editor's history. */
  #ofLanguage = new Compartment();

  protected abstract extensions(): Extension;
  /** The line of the source that a line of this view comes from. */
  protected abstract origin(line: number): { file: string; line: number } | undefined;

  protected lineClass(line: number): string | undefined {
    return this.#comesFrom(line, this.linked) ? "cm-linked" : undefined;
  }

  /** Brings what comes from these lines of the source into sight. */
  scrollToOrigin(lines: Lines | null): void {
    const all = Array.from({ length: this.view.state.doc.lines }, (_, index) => index + 1);
    this.scrollToAny(all.filter((line) => this.#comesFrom(line, lines)));
  }

  /** Scrolls to where most of some lines are in sight, unless as many already are. */
  protected scrollToAny(lines: number[]): void {
    const { view } = this;
    const { scrollTop, clientHeight } = view.scrollDOM;
    const tops = lines.slice(0, 500).map((line) => view.lineBlockAt(view.state.doc.line(line).from).top);
    const inSight = (from: number): number =>
      tops.filter((top) => top >= from && top + 2 * view.defaultLineHeight <= from + clientHeight).length;
    let best = scrollTop;
    for (const top of tops) {
      const place = top - clientHeight / 5;
      if (inSight(place) > inSight(best)) best = place;
    }
    view.scrollDOM.scrollTop = best;
  }

  #comesFrom(line: number, lines: Lines | null): boolean {
    const origin = lines && this.origin(line);
    return !!origin && origin.file === lines.file && origin.line >= lines.from && origin.line <= lines.to;
  }

  /** The span of the source that some lines come from, within the file of the first. */
  #originOf(first: number, last: number): Lines | null {
    let found: Lines | null = null;
    for (let at = first; at <= last; at++) {
      const origin = this.origin(at);
      if (!origin) continue;
      found ??= { file: origin.file, from: origin.line, to: origin.line };
      if (origin.file !== found.file) continue;
      found.from = Math.min(found.from, origin.line);
      found.to = Math.max(found.to, origin.line);
    }
    return found;
  }

  #point(event?: MouseEvent): void {
    const height = (event?.clientY ?? Number.POSITIVE_INFINITY) - this.view.documentTop;
    const block = this.view.lineBlockAtHeight(height);
    const line = height > block.bottom ? 0 : this.view.state.doc.lineAt(block.from).number;
    if (line !== this.#hovered) emit(this, "lens-hover", line ? this.#originOf(line, line) : null);
    this.#hovered = line;
  }

  async #follow({ transactions, state }: ViewUpdate): Promise<void> {
    if (!transactions.some((transaction) => transaction.isUserEvent("select"))) return;
    const { from, to, head } = state.selection.main;
    const line = state.doc.lineAt(head);
    const firstLine = state.doc.lineAt(from).number;
    const lastLine = state.doc.lineAt(Math.max(from, to - 1)).number;
    emit(this, "lens-select", this.#originOf(firstLine, lastLine));
    await loadGlossary();
    const op = this.language === "glsl" ? undefined : /^\s*(?:.*?= )?(\w+)/.exec(line.text.replace(/\(.*/, ""))?.[1];
    const meaning = op && explain(op, this.language, this.target);
    const figure = !this.outdated && this.meter?.values.has(line.number) && this.meter.describe(line.number);
    emit(this, "lens-explain", [meaning && `\`${op}\` ${meaning}`, figure].filter(Boolean).join(" "));
  }

  protected languageExtensions(): Extension {
    return [
      this.syntax ?? highlighting(this.language, this.target),
      explainOnHover(this.language, this.target),
      EditorView.contentAttributes.of({ "aria-label": this.label, tabindex: "0" }),
      keymap.of(aids?.searchKeymap ?? []),
    ];
  }

  #reconfigure(): void {
    this.view.dispatch({ effects: this.#ofLanguage.reconfigure(this.languageExtensions()) });
  }

  protected createState(): EditorState {
    return EditorState.create({
      doc: this.text,
      extensions: [
        this.extensions(),
        this.#ofLanguage.of(this.languageExtensions()),
        this.metered ? meterGutter(() => this.meter) : [],
        theme,
        lineClasses,
        EditorView.updateListener.of((update) => this.#follow(update)),
      ],
    });
  }

  protected show(state: EditorState): void {
    this.view.setState(state);
    this.shown = state.doc.toString();
  }

  override firstUpdated(): void {
    this.view = new EditorView({ parent: this.renderRoot });
    this.show(this.createState());
    this.addEventListener("mousemove", (event) => this.#point(event));
    this.addEventListener("mouseleave", () => this.#point());
    this.addEventListener("focusin", () => loadAids().then(() => this.#reconfigure()));
  }

  override updated(changed: PropertyValues): void {
    if (["language", "syntax", "target", "label"].some((name) => changed.has(name))) this.#reconfigure();
    if (this.text !== this.shown) {
      const changes = difference(this.shown, this.text);
      this.shown = this.text;
      // Undo must stop here, however soon after a keystroke the text was replaced.
      this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
    }
    const { state } = this.view;
    const classes = classify(state.doc, (line) => this.lineClass(line), this.notes);
    // A transaction makes the view measure itself again, and most updates leave nothing to draw. Any effect redraws the gutter.
    if (changed.has("meter") || !RangeSet.eq([classes], [state.field(lineClasses)])) {
      this.view.dispatch({ effects: setLineClasses.of(classes) });
    }
  }
}
