// What the playground and an embed share: an editor and listings of one compile, which light one another up.

import type { Extension } from "@codemirror/state";
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { query, queryAll, state } from "lit/decorators.js";
import { guard } from "lit/directives/guard.js";
import type { Location, StageOutput } from "../../pkg/shaderlens.js";
import { isInternalError } from "../compiler/client.ts";
import { Session } from "../compiler/session.ts";
import type { Annotation, Meter } from "../editor/marks.ts";
import { costs, pressure } from "../editor/meters.ts";
import { type Lines, listen } from "../events.ts";
import type { Language } from "../languages/listings.ts";
import { type ListingKey, PANES, type Pane } from "../panes/list.ts";
import { isModule, kindOf } from "../workspace/files.ts";
import type { SourceFile, Workspace } from "../workspace/format.ts";
import type { BesideListing } from "./beside.ts";
import type { CodeView } from "./code-view.ts";
import { type Content, empty } from "./controls.ts";
import { LazyParts } from "./lazy.ts";
import "./diagnostics.ts";
import "./listing.ts";
import type { SourceEditor } from "./source-editor.ts";
import "./source-editor.ts";

export interface EditorContent {
  /** What locations know the text by. */
  name: string;
  text: string;
  label: string;
  language: Language;
  syntax?: Extension;
}

const loadReducer = (): Promise<unknown> => import("./reducer.ts");
const loadModuleSource = () => import("./module-source.ts");
const loadBeside = () => import("./beside.ts");

export abstract class Workbench extends LitElement {
  protected session = new Session(this);
  protected lazyParts = new LazyParts(this);

  @state() private hovered: Lines | null = null;
  @state() private selected: Lines | null = null;
  @state() private annotation: Annotation | undefined;
  /** Which of a SPIR-V module's files the user has asked to see. */
  @state() private embeddedFile: string | undefined;
  @query("lens-source") private editor!: SourceEditor | null;
  @queryAll("lens-source, lens-listing, lens-beside") private views!: NodeListOf<CodeView | BesideListing>;

  protected abstract get workspace(): Workspace;
  protected abstract edit(change: Partial<Workspace>): void;
  protected abstract setText(text: string, isWhole: boolean): void;

  constructor() {
    super();
    listen(this, "lens-edit", (change) => this.edit(change));
    listen(this, "lens-text", ({ text, isWhole }) => {
      this.unlink();
      this.setText(text, isWhole);
    });
    listen(this, "lens-hover", (lines) => (this.hovered = lines));
    listen(this, "lens-select", (lines, path) => {
      this.selected = lines;
      this.hovered = null;
      for (const view of this.views) if (!path.includes(view)) view.scrollToOrigin(lines);
    });
    listen(this, "lens-annotate", (annotation) => (this.annotation = annotation));
    listen(this, "lens-reveal", (location) => this.#reveal(location));
  }

  protected unlink(): void {
    this.selected = null;
    this.hovered = null;
  }

  protected get file(): SourceFile {
    return this.workspace.files[this.workspace.active] as SourceFile;
  }

  /** The last stage that the file in the editor has, or else the program's last. */
  protected get output(): StageOutput | undefined {
    const { file } = this;
    const { shown } = this.session;
    const isOfFile = ({ stage }: StageOutput): boolean | undefined =>
      isModule(file)
        ? shown?.entry_points.some((entry) => entry.source === file.name && entry.stage === stage)
        : stage === kindOf(file.name);
    return shown?.stages.findLast(isOfFile) ?? shown?.stages.at(-1);
  }

  async #reveal(location: Location): Promise<void> {
    // Several modules can embed one file.
    const embedders = this.session.latest?.files.filter(({ name }) => name === location.file) ?? [];
    const embedder = embedders.find(({ module }) => module === this.file.name) ?? embedders[0];
    const active = this.workspace.files.findIndex(({ name }) => name === (embedder?.module ?? location.file));
    if (active < 0) return;
    this.embeddedFile = location.file;
    this.edit({ active });
    await this.updateComplete;
    await this.editor?.updateComplete;
    this.editor?.reveal(location);
  }

  /** `identity` tells the workspace apart from those before it. */
  protected source(identity: number, readonly = false): unknown {
    const { file } = this;
    if (isModule(file)) {
      return this.lazyParts.show(loadModuleSource, ({ moduleSource }) =>
        moduleSource({
          module: file.name,
          compiled: this.session.latest,
          output: this.output,
          chosen: this.embeddedFile,
          choose: (name) => (this.embeddedFile = name),
          editor: (content) => this.#editor(content, identity, true),
        }),
      );
    }
    const language = kindOf(file.name) === "wgsl" ? "wgsl" : "glsl";
    return this.#editor({ ...file, language, label: language.toUpperCase() }, identity, readonly);
  }

  #editor({ name, text, label, language, syntax }: EditorContent, identity: number, readonly: boolean): TemplateResult {
    const { latest, shownRequest, isStale } = this.session;
    const ofPane = this.annotation?.pane === this.workspace.pane ? this.annotation : undefined;
    const annotation = ofPane?.request === shownRequest && !isStale ? ofPane : undefined;
    const meter = (): Meter | undefined =>
      ofPane?.meter ? annotation?.meter?.(name) : costs(latest?.stages ?? [], name);
    return html`<lens-source
        metered
        ?wide-meter=${!!ofPane?.meter}
        .notes=${guard([annotation, name], () => annotation?.notes?.(name))}
        label=${label}
        language=${language}
        file=${name}
        identity="${identity} ${this.workspace.active}"
        .syntax=${syntax}
        .readonly=${readonly}
        .outdated=${this.session.isBusy}
        .text=${text}
        .diagnostics=${latest?.diagnostics}
        .meter=${guard([latest, name, ofPane, annotation], meter)}
        .linked=${this.hovered ?? this.selected}
      ></lens-source>
      <lens-diagnostics file=${name} .diagnostics=${latest?.diagnostics}></lens-diagnostics>
      ${latest?.diagnostics.some(isInternalError) ? this.#reducer() : nothing}`;
  }

  #reducer(): unknown {
    return this.lazyParts.show(
      loadReducer,
      () => html`<lens-reducer .request=${this.session.latestRequest}></lens-reducer>`,
    );
  }

  /** `offset` is that of an instruction to mark. */
  protected listing(kind: ListingKey, offset?: number | null): TemplateResult {
    const { output } = this;
    const isAssembly = kind === "asm";
    const current = offset == null ? undefined : output?.asm_instructions.findLast((each) => each.offset <= offset);
    // The line tables of an earlier result say nothing about the present text.
    return html`<lens-listing
      label=${PANES[kind].label}
      language=${isAssembly ? "assembly" : "ir"}
      .target=${this.session.shownTarget}
      .metered=${isAssembly}
      .text=${output?.[kind] ?? ""}
      .lines=${isAssembly ? output?.asm_lines : output?.ir_lines}
      .locations=${this.session.isCurrent ? output?.locations : undefined}
      .meter=${guard([output], () => (output && isAssembly ? pressure(output) : undefined))}
      .current=${current && current.line + 1}
      .linked=${this.hovered ?? this.selected}
    ></lens-listing>`;
  }

  /** The assembly for the workspace's second target. */
  protected besideListing(closable: boolean): unknown {
    const { session } = this;
    return this.lazyParts.show(
      loadBeside,
      () => html`<lens-beside
        .name=${this.workspace.beside}
        .request=${session.shownRequest}
        .stage=${this.output?.stage}
        .outdated=${!session.isCurrent}
        .targets=${session.catalogue.targets}
        .linked=${this.hovered ?? this.selected}
        .closable=${closable}
      ></lens-beside>`,
    );
  }

  protected pane({ load, worksWithoutOutput, render }: Pane): unknown {
    const { workspace, session, output } = this;
    const content = (): TemplateResult => {
      if (!session.shown && !worksWithoutOutput)
        return empty(session.latest ? "This pane needs a program that compiles." : "");
      return render({ workspace, session, output, listing: (key) => this.listing(key) });
    };
    return load ? this.lazyParts.show(load, content) : content();
  }

  protected staleMark(): Content {
    return this.session.isStale
      ? html`<span class="warning" title="The source has errors, so this is the last good output">stale</span>`
      : nothing;
  }
}
