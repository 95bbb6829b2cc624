// The whole page: its header, its panes and its status line.

import { Task } from "@lit/task";
import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { classMap } from "lit/directives/class-map.js";
import { keyed } from "lit/directives/keyed.js";
import { background } from "../compiler/client.ts";
import { action, asChoices, type Content, picker, prose, select, tabs } from "../components/controls.ts";
import { dialectPicker } from "../components/dialect.ts";
import "../components/option-bar.ts";
import { splitter } from "../components/splitter.ts";
import { headline, Workbench } from "../components/workbench.ts";
import { count } from "../editor/meters.ts";
import { listen, type Notice } from "../events.ts";
import { controls, tokens } from "../styles.ts";
import { KINDS, kindOf } from "../workspace/files.ts";
import type { Workspace } from "../workspace/format.ts";
import { toRequest } from "../workspace/request.ts";
import { Desk } from "./desk.ts";
import { DOCK, type DockPane, dockPane } from "./dock.ts";
import "./file-tabs.ts";
import { frame } from "./frame.ts";
import { noticeBar, stageNotice, UNSAVED } from "./notices.ts";
import "./open-dialog.ts";
import "./options-dialog.ts";
import { loadPreferences, type Preferences, savePreferences } from "./preferences.ts";
import { share } from "./share.ts";
import { Tied } from "./tied.ts";

const FEATURED = ["lower_hadd", "lower_mul_2x32_64"];
const LISTINGS = { ir: "IR", asm: "Assembly" };
const THEMES = { auto: "Auto", light: "Light", dark: "Dark" };
/** Finding the options that changed nothing takes a compile for each, so it waits for a pause in the typing. */
const PAUSE_MILLISECONDS = 400;

@customElement("lens-playground")
export class Playground extends Workbench {
  static override styles = [tokens, controls, frame];

  @state() private preferences = loadPreferences();
  @state() private isExpanded = false;
  /** On a narrow screen, the listing that is shown in the dock's place. */
  @state() private listingTab: keyof typeof LISTINGS | undefined;

  #narrow = matchMedia("(max-width: 900px)");
  #desk = new Desk({
    changed: (isAnother) => this.#changed(isAnother),
    notify: (text) => this.#notice.set({ text }),
    recognised: (index) => this.#notice.set(stageNotice(this.#desk, index)),
  });
  #notice = new Tied<Notice>(this, () => [this.#desk.revision]);
  #explanation = new Tied<string>(this, () => [this.#desk.revision, this.workspace.active, this.session.shown]);
  /** The offset of the instruction that the emulator would run next. */
  #pausedAt = new Tied<number | null>(this, () => [this.output, this.workspace.pane]);
  #idle = new Task(this, {
    args: () => [this.session.shownRequest] as const,
    task: async ([request], { signal }) => {
      await new Promise((resume) => setTimeout(resume, PAUSE_MILLISECONDS));
      return request && !signal.aborted
        ? { request, options: await background.call(this, "idleOptions", request) }
        : undefined;
    },
  });

  constructor() {
    super();
    listen(this, "lens-open", (what) => this.#desk.open(what));
    listen(this, "lens-open-files", (files) => this.#desk.openFiles(files));
    listen(this, "lens-type", (change) => this.#desk.edit(change, Object.keys(change).join()));
    listen(this, "lens-amend", (change) => this.#desk.amend(change));
    listen(this, "lens-notice", (notice) => this.#notice.set(notice));
    listen(this, "lens-explain", (words) => this.#explanation.set(words));
    listen(this, "lens-step", (offset) => this.#pausedAt.set(offset));
    addEventListener("keydown", (event) => this.#undoByKey(event));
    this.#narrow.addEventListener("change", () => this.requestUpdate());
    addEventListener("hashchange", () => this.#desk.openLink());
    addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#desk.openFiles([...event.dataTransfer.files]);
    });
    this.#desk.openLink().then(() => this.#changed(true));
  }

  protected override get workspace(): Workspace {
    return this.#desk.workspace;
  }

  protected override edit(change: Partial<Workspace>): void {
    this.#desk.edit(change);
  }

  protected override setText(text: string, isWhole: boolean): void {
    this.#desk.setText(text, isWhole);
  }

  /** In an editor or a text field, these keys undo the typing there. */
  #undoByKey(event: KeyboardEvent): void {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    const [target] = event.composedPath();
    if (target instanceof Element && target.matches(":read-write")) return;
    event.preventDefault();
    if (event.shiftKey) this.#desk.redo();
    else this.#desk.undo();
  }

  #changed(isAnother: boolean): void {
    if (isAnother) {
      this.session.clear();
      this.unlink();
      this.listingTab = this.workspace.pane === "xfb" ? "asm" : undefined;
    }
    this.session.compile(toRequest(this.workspace), this.#desk.recognising);
    this.requestUpdate();
  }

  #prefer(change: Partial<Preferences>): void {
    this.preferences = { ...this.preferences, ...change };
    savePreferences(this.preferences);
  }

  async #share(): Promise<void> {
    const { revision } = this.#desk;
    const notice = await share(this.workspace);
    if (revision === this.#desk.revision) this.#notice.set(notice);
  }

  #entryPicker(): Content {
    const { entryPoint } = this.workspace;
    const names = this.session.latest?.entry_points.map(({ name }) => name) ?? [];
    if (names.length < 2 && !entryPoint) return nothing;
    const choices = { "": "All", ...asChoices(entryPoint ? [...names, entryPoint] : names) };
    return picker("Entry point", choices, entryPoint, (entryPoint) => this.edit({ entryPoint }));
  }

  #header(): TemplateResult {
    const { preset, options, wave, env } = this.workspace;
    const catalogue = this.session.catalogue.options;
    const presets = asChoices([...Object.keys(catalogue[0]?.presets ?? {}), preset]);
    const idle = this.#idle.value?.request === this.session.shownRequest ? this.#idle.value?.options : undefined;
    const isWgsl = this.workspace.files.some(({ name }) => kindOf(name) === "wgsl");
    return html`<header>
      <h1>Shaderlens</h1>
      <lens-open-dialog .store=${this.#desk.store}></lens-open-dialog>
      <div class="settings">
        ${picker("Preset", presets, preset, (preset) => this.edit({ preset }))}
        ${picker("Wave", asChoices(["32", "64"]), String(wave), (lanes) => this.edit({ wave: Number(lanes) }))}
        ${isWgsl ? nothing : dialectPicker(env, this.session.latest?.env, (env) => this.edit({ env }))}
        ${this.#entryPicker()}
        <lens-options-dialog .program=${this.workspace} .catalogue=${catalogue} .preset=${preset} .values=${options} .idle=${idle}></lens-options-dialog>
        <lens-option-bar .names=${[...FEATURED, ...Object.keys(options)]} .catalogue=${catalogue} .preset=${preset} .values=${options} .idle=${idle}></lens-option-bar>
      </div>
      <div class="extras">
        <a href="manual/">Manual</a>
        ${select("Theme", THEMES, this.preferences.theme, (theme) => this.#prefer({ theme: theme as Preferences["theme"] }))}
        ${action("Share", () => this.#share())}
      </div>
    </header>`;
  }

  #status(): string {
    const { latest, milliseconds, isStale } = this.session;
    const errors = latest?.diagnostics.filter(({ severity }) => severity === "error").length;
    if (errors === undefined) return "Loading the compiler…";
    if (errors === 0) return `Compiled in ${milliseconds.toFixed(1)} ms`;
    return `${count(errors, "error")}${isStale ? " · showing the last good output" : ""}`;
  }

  #listing(kind: keyof typeof LISTINGS): TemplateResult {
    const { output } = this;
    const figures =
      kind === "ir" ? output && count(output.ir_lines.length, "line") : output?.stats && headline(output.stats);
    const limit =
      output?.stats && `Waves per SIMD, limited by: ${output.stats.waves_limited_by}. The strip shows the live VGPRs.`;
    const isOneOfSeveral = (this.session.shown?.stages.length ?? 0) > 1;
    return html`<section class=${kind} aria-label=${LISTINGS[kind]}>
      <div class="caption">
        <h2>${LISTINGS[kind]}</h2>
        <span class="muted">${kind === "asm" ? "gfx1100" : isOneOfSeveral && output ? KINDS[output.stage] : ""}</span>
        ${this.staleMark()}
        <span class="figures" title=${(kind === "asm" && limit) || nothing}>${figures}</span>
      </div>
      ${this.listing(kind, kind === "asm" ? this.#pausedAt.value : null)}
    </section>`;
  }

  #results(isNarrow: boolean): TemplateResult {
    const { workspace, preferences } = this;
    const pane = Object.hasOwn(DOCK, workspace.pane) ? (workspace.pane as DockPane) : "xfb";
    const listingTab = isNarrow ? this.listingTab : undefined;
    const pick = (key: string): void => {
      this.listingTab = key === "ir" || key === "asm" ? key : undefined;
      if (!this.listingTab) this.edit({ pane: key });
    };
    const listings = html`<div class="listings">
        ${this.#listing("ir")} ${splitter("Width of the IR", "vertical", preferences.ir, (ir) => this.#prefer({ ir }))} ${this.#listing("asm")}
      </div>
      ${splitter("Height of the listings", "horizontal", preferences.listings, (listings) => this.#prefer({ listings }))}`;
    // A pane's own state, such as its editor's history or an answer on its way, must not pass to another workspace.
    const docked = (): TemplateResult =>
      html`<section class="docked" aria-label=${DOCK[pane]}>
        ${keyed(this.#desk.generation, dockPane(pane, workspace, this.session, this.output))}
      </section>`;
    return html`<div class="results">
      ${isNarrow || this.isExpanded ? nothing : listings}
      <div class="caption dock">
        ${tabs("Panes", Object.entries({ ...(isNarrow && LISTINGS), ...DOCK }), listingTab ?? pane, pick)}
        <span class="end">
          ${listingTab || pane === "lab" ? nothing : this.staleMark()}
          <button class="link" @click=${() => (this.isExpanded = !this.isExpanded)}>${this.isExpanded ? "Restore" : "Expand"}</button>
        </span>
      </div>
      ${listingTab ? this.#listing(listingTab) : docked()}
    </div>`;
  }

  override render(): TemplateResult {
    const { source, ir, listings, theme } = this.preferences;
    const { files, active } = this.workspace;
    const narrow = this.#narrow.matches;
    const { history } = this.#desk;
    const notice = this.#notice.value;
    this.setAttribute("theme", theme);
    return html`${this.#header()}
      <main
        class=${classMap({ narrow, expanded: this.isExpanded, stale: this.session.isStale })}
        .style=${`--source: ${source}%; --ir: ${ir}%; --listings: ${listings}%`}
        aria-busy=${this.session.isBusy}
      >
        <section class="source" aria-label="Source">
          <lens-file-tabs .files=${files} .active=${active}></lens-file-tabs>
          ${this.source(this.#desk.generation)}
        </section>
        ${splitter("Size of the source", narrow ? "horizontal" : "vertical", source, (source) => this.#prefer({ source }))}
        ${this.#results(narrow)}
      </main>
      <footer>
        <div role="alert">
          ${this.#desk.store.isRefused ? UNSAVED : nothing}
          ${notice ? noticeBar(notice, () => this.#notice.set(undefined)) : nothing}
        </div>
        <div class="status">
          <button class="link" ?disabled=${!history.canUndo} @click=${() => this.#desk.undo()}>Undo</button>
          <button class="link" ?disabled=${!history.canRedo} @click=${() => this.#desk.redo()}>Redo</button>
          <span class="explanation" role="status">${prose(this.#explanation.value ?? "")}</span>
          <span class=${this.session.latest?.ok === false ? "worse" : "muted"} data-testid="status">${this.#status()}</span>
        </div>
      </footer>`;
  }
}
