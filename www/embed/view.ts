// What `<shader-lens>` shows once it is in view.

import { Task, TaskStatus } from "@lit/task";
import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { keyed } from "lit/directives/keyed.js";
import type { Compiled } from "../../pkg/shaderlens.js";
import { headline } from "../compiler/metrics.ts";
import { bringsItsStage, isUnnamedShader, recognise } from "../compiler/recognise.ts";
import { empty, select, tabs } from "../components/controls.ts";
import "../components/option-bar.ts";
import { passDiff } from "../components/pass-diff.ts";
import { dialectName, entryPointPicker, targetPicker } from "../components/setting-pickers.ts";
import { Workbench } from "../components/workbench.ts";
import { listen } from "../events.ts";
import { embeddedPane } from "../panes/list.ts";
import { isHlslOrSlang, isModule, isShader, KINDS, type Kind, kindOf, renamed } from "../workspace/files.ts";
import { createWorkspace, isSame, type SourceFile, type Workspace } from "../workspace/format.ts";
import { encodeLink } from "../workspace/link.ts";
import { words } from "../workspace/lists.ts";
import { toRequest } from "../workspace/request.ts";
import { SETTINGS, type Settings } from "../workspace/settings.ts";
import { withDefaults } from "../workspace/targets.ts";
import { usualPanes } from "./markup.ts";
import { viewStyles } from "./view-styles.ts";

/** The element's attributes that are no settings of the compile. */
export interface Display {
  stage: string;
  panes: string;
  beside: string;
  toggles: string;
  pass: string;
  readonly: boolean;
  height: string;
  playground: string;
}

/** The tab that the `pass` attribute adds. */
const PASS_TAB = "pass";

/** The build puts every script beside the playground's page. */
const SITE = import.meta.url.replace(/[^/]*$/, "");

const loadDiff = () => import("../components/diff.ts");

/** The `stage` attribute decides for the first file. A file with no name gets one that tells no stage yet. */
function named(files: SourceFile[], stage: string): SourceFile[] {
  const given = kindOf(`.${stage}`);
  return files.map((file, at) => {
    if (isModule(file) || isHlslOrSlang(file)) return file;
    const name = file.name || `shader${at || ""}`;
    return { name: at === 0 && given !== "include" ? renamed(name, given) : name, text: file.text };
  });
}

@customElement("lens-embed")
export class EmbedView extends Workbench {
  static override styles = viewStyles;

  @property({ attribute: false }) files: SourceFile[] = [];
  @property({ attribute: false }) settings!: Settings;
  @property({ attribute: false }) display!: Display;
  @property({ attribute: false }) onResult!: (result: Compiled) => void;
  @state() private current!: Workspace;
  @state() private chosen = "";

  #generation = 0;
  #loaded: SourceFile[] | undefined;
  /** Settles once the stage of every file is known. */
  #recognising: Promise<void> | undefined;
  #link = new Task(this, { args: () => [this.workspace] as const, task: ([workspace]) => encodeLink(workspace) });

  constructor() {
    super();
    // Sites bind single keys, such as `s` for search, and cannot see that the focus is in an editor.
    for (const name of ["keydown", "keypress", "keyup"])
      this.addEventListener(name, (event) => event.stopPropagation());
    for (const name of ["lens-explain", "lens-notice"] as const) listen(this, name, () => {});
  }

  /** The first file's text, if the view has caught up with these files. */
  textOf(files: SourceFile[] | undefined): string | undefined {
    return files === this.#loaded ? this.workspace.files[0]?.text : undefined;
  }

  protected override get workspace(): Workspace {
    return this.current;
  }

  protected override edit(change: Partial<Workspace>): void {
    this.current = { ...this.current, ...change };
  }

  protected override setText(text: string, isWhole: boolean): void {
    const { files, active } = this.workspace;
    const file = { ...this.file, text };
    this.edit({ files: files.with(active, file) });
    if (isWhole && bringsItsStage(files, active, text)) this.#recognise([file]);
  }

  #recognise(chosen: SourceFile[]): void {
    if (chosen.length === 0) return;
    const { likely, confirmed } = recognise(this.workspace, chosen);
    this.edit({ files: likely });
    this.#recognising = confirmed.then(async (files) => {
      if (this.workspace.files === likely) this.edit({ files });
      await this.updateComplete;
    });
  }

  #load(): void {
    this.#generation++;
    this.#loaded = this.files;
    const { files } = createWorkspace({ files: named(this.files, this.display.stage) });
    this.edit({ files, active: 0 });
    const hasShader = files.some(isShader);
    const lacksStage = (file: SourceFile, at: number): boolean =>
      !isShader(file) && (this.files[at]?.name === "" || (!hasShader && isUnnamedShader(file)));
    this.#recognise(files.filter(lacksStage));
  }

  /** Only the attributes that have changed, so that the reader's other choices stay. */
  #followSettings(before: Settings): void {
    for (const { key } of SETTINGS) {
      if (!isSame(before[key], this.settings[key])) this.edit({ [key]: this.settings[key] });
    }
  }

  override willUpdate(changed: PropertyValues<this>): void {
    const { settings, display } = this;
    this.current ??= { ...createWorkspace({ files: this.files }), ...settings };
    const settingsBefore = changed.get("settings");
    if (settingsBefore) this.#followSettings(settingsBefore);
    const displayBefore = changed.get("display");
    if (displayBefore && displayBefore.stage !== display.stage)
      this.edit({ files: named(this.workspace.files, display.stage) });
    if (changed.has("display") && displayBefore?.beside !== display.beside) this.edit({ beside: display.beside ?? "" });
    if (changed.has("files")) this.#load();
    this.#compile();
  }

  async #compile(): Promise<void> {
    const request = toRequest(this.workspace);
    if (this.display.pass) request.emit = ["ir", "asm", "trace"];
    const result = await this.session.compile(request, this.#recognising);
    if (result) this.onResult(result);
  }

  #shows(pane: string): boolean {
    return this.#paneNames.includes(pane);
  }

  get #paneNames(): string[] {
    return this.display.panes ? words(this.display.panes) : usualPanes(this.workspace);
  }

  /** The first run of the pass that changed anything. */
  #pass(): TemplateResult {
    const { pass } = this.display;
    const trace = this.output?.trace?.passes;
    if (!trace) return empty("");
    const traced = trace.find(({ name }) => name === pass);
    if (traced) return passDiff(traced, trace, this.session.shownTarget);
    const isKnown = this.session.skippablePasses.some(({ name }) => name === pass);
    return empty(isKnown ? `\`${pass}\` changed nothing.` : `There is no pass \`${pass}\`.`);
  }

  #stagePicker(): TemplateResult {
    const { files, active } = this.workspace;
    const pick = (kind: string): void =>
      this.edit({ files: files.with(active, { ...this.file, name: renamed(this.file.name, kind as Kind) }) });
    return html`<span class="end">${select("Stage", KINDS, kindOf(this.file.name), pick)}</span>`;
  }

  #playgroundLink(): TemplateResult {
    if (this.#link.status === TaskStatus.ERROR)
      return html`<span class="muted">Too large to open in the playground</span>`;
    const href = (this.display.playground || SITE) + (this.#link.value ?? "");
    return html`<a href=${href} target="_blank" rel="noopener">Open in playground</a>`;
  }

  #sourcePane(): TemplateResult {
    const { readonly } = this.display;
    const { files, active } = this.workspace;
    const names = files.map(({ name }, index): [number, string] => [index, name]);
    return html`<div class="pane">
      <div class="caption">
        ${tabs("Files", names, active, (active) => this.edit({ active }))}
        ${readonly || files.length > 1 || isModule(this.file) ? nothing : this.#stagePicker()}
      </div>
      ${this.source(this.#generation, readonly)}
    </div>`;
  }

  #result(name: string): unknown {
    const pane = embeddedPane(name);
    if (!pane) return this.lazyParts.show(loadDiff, () => this.#pass());
    if (!pane.renderEmbedded) return this.pane(pane);
    return this.pane({ ...pane, worksWithoutOutput: false, render: pane.renderEmbedded });
  }

  #resultPane(): TemplateResult | typeof nothing {
    const choices: [name: string, label: string][] = [];
    if (this.display.pass) choices.push([PASS_TAB, this.display.pass]);
    for (const name of this.#paneNames) {
      const pane = embeddedPane(name);
      if (pane) choices.push([name, pane.label]);
    }
    const [chosen] = choices.find(([name]) => name === this.chosen) ?? choices[0] ?? [];
    if (!chosen) return nothing;
    const diagnostics = html`<lens-diagnostics .diagnostics=${this.session.latest?.diagnostics}></lens-diagnostics>`;
    return html`<div class="pane">
      <div class="caption">
        ${tabs("Results", choices, chosen, (name) => (this.chosen = name))} <span class="end">${this.staleMark()}</span>
        ${this.workspace.beside && chosen === "asm" ? html`<span class="muted">${this.session.shownTarget?.name}</span>` : nothing}
      </div>
      ${keyed(chosen, this.#result(chosen))}
      ${this.#shows("source") ? nothing : diagnostics}
    </div>`;
  }

  #toolbar(): TemplateResult {
    const { workspace } = this;
    const { catalogue, latest, shownTarget } = this.session;
    const showsAssembly = this.#shows("asm");
    const env = latest?.env ?? this.session.shown?.env;
    const dialect = env && dialectName(env, workspace.files);
    const figures = showsAssembly && headline(this.output, shownTarget);
    const edit = (change: Partial<Workspace>): void => this.edit(change);
    return html`<div class="toolbar">
      ${showsAssembly ? targetPicker(workspace, catalogue.targets, edit) : nothing}
      ${workspace.files.some(isModule) ? entryPointPicker(workspace, latest?.entry_points ?? [], edit) : nothing}
      <lens-option-bar
        .names=${words(this.display.toggles ?? "")}
        .catalogue=${catalogue}
        .preset=${withDefaults(workspace, catalogue.targets).preset}
        .values=${workspace.options}
      ></lens-option-bar>
      <span class="figures">${[dialect, figures].filter(Boolean).join(" · ")}</span>
      ${this.#playgroundLink()}
    </div>`;
  }

  override render(): TemplateResult {
    const { height } = this.display;
    const length = Number(height) ? `${height}px` : height;
    const style = CSS.supports("height", length) ? `height: ${length}` : "";
    const beside = this.workspace.beside ? html`<div class="pane">${this.besideListing(false)}</div>` : nothing;
    return html`<div class="frame ${this.session.isStale ? "stale" : ""}" aria-busy=${this.session.isBusy} .style=${style}>
      <div class="panes">${this.#shows("source") ? this.#sourcePane() : nothing}${this.#resultPane()}${beside}</div>
      ${this.#toolbar()}
    </div>`;
  }
}
