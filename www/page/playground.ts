// The whole page: its header, its panes and its status line.

import { Task } from "@lit/task";
import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import { classMap } from "lit/directives/class-map.js";
import { background } from "../compiler/client.ts";
import {
  action,
  asChoices,
  type Changed,
  type Content,
  copy,
  picker,
  prose,
  select,
  tabs,
} from "../components/controls.ts";
import "../components/option-bar.ts";
import { splitter } from "../components/splitter.ts";
import { headline, Workbench } from "../components/workbench.ts";
import { count } from "../editor/meters.ts";
import { listen, type Notice } from "../events.ts";
import { controls, tokens } from "../styles.ts";
import { KINDS } from "../workspace/files.ts";
import type { Workspace } from "../workspace/format.ts";
import { encodeLink } from "../workspace/link.ts";
import { toRequest } from "../workspace/request.ts";
import { Desk } from "./desk.ts";
import { DOCK, type DockPane, dockPane } from "./dock.ts";
import "./file-tabs.ts";
import { frame } from "./frame.ts";
import "./open-dialog.ts";
import "./options-dialog.ts";
import { loadPreferences, type Preferences, savePreferences } from "./preferences.ts";

const FEATURED = ["lower_hadd", "lower_mul_2x32_64"];
const LISTINGS = { ir: "IR", asm: "Assembly" };
const THEMES = { auto: "Auto", light: "Light", dark: "Dark" };
/** Finding the options that changed nothing takes a compile for each, so it waits for a pause in the typing. */
const PAUSE_MILLISECONDS = 400;

@customElement("lens-playground")
export class Playground extends Workbench {
  static override styles = [tokens, controls, frame];

  @state() private preferences = loadPreferences();
  @state() private notice: Notice | undefined;
  @state() private explanation = "";
  @state() private pausedAt: number | null = null;
  @state() private isExpanded = false;
  /** On a narrow screen, the listing that is shown in the dock's place. */
  @state() private listingTab: keyof typeof LISTINGS | undefined;

  #narrow = matchMedia("(max-width: 900px)");
  #desk = new Desk({ changed: (isAnother) => this.#changed(isAnother), notify: (notice) => (this.notice = notice) });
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
    listen(this, "lens-notice", (notice) => (this.notice = notice));
    listen(this, "lens-explain", (words) => (this.explanation = words));
    listen(this, "lens-step", (offset) => (this.pausedAt = offset));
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
    if (change.files) this.notice = undefined;
    this.#desk.edit(change);
  }

  protected override setText(text: string, isPastedWhole: boolean): void {
    this.notice = undefined;
    this.#desk.setText(text, isPastedWhole);
  }

  #changed(isAnother: boolean): void {
    if (isAnother) {
      this.session.clear();
      this.unlink();
      this.listingTab = this.workspace.pane === "xfb" ? "asm" : undefined;
    }
    this.session.compile(toRequest(this.workspace));
    this.requestUpdate();
  }

  #prefer(change: Partial<Preferences>): void {
    this.preferences = { ...this.preferences, ...change };
    savePreferences(this.preferences);
  }

  async #share(): Promise<void> {
    const link = new URL(await encodeLink(this.workspace), location.href).href;
    await copy(this, "a link that holds this whole workspace", link);
    this.notice = { text: this.notice?.text ?? "", link };
  }

  #entryPicker(): Content {
    const { entryPoint } = this.workspace;
    const names = this.session.latest?.entry_points.map(({ name }) => name) ?? [];
    if (names.length < 2 && !entryPoint) return nothing;
    const choices = { "": "All", ...asChoices(entryPoint ? [...names, entryPoint] : names) };
    return picker("Entry point", choices, entryPoint, (entryPoint) => this.edit({ entryPoint }));
  }

  #header(): TemplateResult {
    const { preset, options, wave } = this.workspace;
    const catalogue = this.session.catalogue.options;
    const presets = asChoices([...Object.keys(catalogue[0]?.presets ?? {}), preset]);
    const idle = this.#idle.value?.request === this.session.shownRequest ? this.#idle.value?.options : undefined;
    return html`<header>
      <h1>Shaderlens</h1>
      <lens-open-dialog .store=${this.#desk.store}></lens-open-dialog>
      <div class="settings">
        ${picker("Preset", presets, preset, (preset) => this.edit({ preset, options: {} }))}
        ${picker("Wave", asChoices(["32", "64"]), String(wave), (lanes) => this.edit({ wave: Number(lanes) }))}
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

  #notice(): Content {
    if (!this.notice) return nothing;
    const { text, link, undo } = this.notice;
    const selectAll = ({ target }: Changed<HTMLInputElement>): void => target.select();
    return html`<div class="notice toolbar">
      <span>${text}</span>
      ${link ? html`<input class="grow" type="url" aria-label="Share link" readonly .value=${link} @focus=${selectAll} />` : nothing}
      ${undo ? action("Undo", undo) : nothing}
      <button class="link end" @click=${() => (this.notice = undefined)}>Dismiss</button>
    </div>`;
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
      ${this.listing(kind, kind === "asm" && this.workspace.pane === "run" ? this.pausedAt : null)}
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
    const docked = (): TemplateResult =>
      html`<section class="docked" aria-label=${DOCK[pane]}>${dockPane(pane, workspace, this.session, this.output)}</section>`;
    return html`<div class="results">
      ${isNarrow || this.isExpanded ? nothing : listings}
      <div class="caption dock">
        ${tabs("Panes", Object.entries({ ...(isNarrow && LISTINGS), ...DOCK }), listingTab ?? pane, pick)}
        <button class="link end" @click=${() => (this.isExpanded = !this.isExpanded)}>${this.isExpanded ? "Restore" : "Expand"}</button>
      </div>
      ${listingTab ? this.#listing(listingTab) : docked()}
    </div>`;
  }

  override render(): TemplateResult {
    const { source, ir, listings, theme } = this.preferences;
    const { files, active } = this.workspace;
    const narrow = this.#narrow.matches;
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
        <div role="alert">${this.#notice()}</div>
        <div class="status">
          <span class="explanation" role="status">${prose(this.explanation)}</span>
          <span class=${this.session.latest?.ok === false ? "worse" : "muted"} data-testid="status">${this.#status()}</span>
        </div>
      </footer>`;
  }
}
