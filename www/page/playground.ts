// The whole page: it holds the open workspace, and lays out the header, the panes and the status line.

import { html, nothing, type TemplateResult } from "lit";
import { customElement, query, state } from "lit/decorators.js";
import { cache } from "lit/directives/cache.js";
import { classMap } from "lit/directives/class-map.js";
import { keyed } from "lit/directives/keyed.js";
import { IdleOptions } from "../compiler/idle-options.ts";
import { headline } from "../compiler/metrics.ts";
import { type Content, prose, tabs } from "../components/controls.ts";
import { loadOrNotify } from "../components/lazy.ts";
import { splitter } from "../components/splitter.ts";
import { Workbench } from "../components/workbench.ts";
import { listen, type Notice } from "../events.ts";
import "../offline/control.ts";
import { isListing, type ListingKey, PANE_KEYS, PANES, type PaneKey, viewOf } from "../panes/list.ts";
import { controls, tokens } from "../styles.ts";
import { count } from "../words.ts";
import { WorkspaceController } from "../workspace/controller.ts";
import { KINDS } from "../workspace/files.ts";
import type { Workspace } from "../workspace/format.ts";
import { toRequest } from "../workspace/request.ts";
import { withDefaults } from "../workspace/targets.ts";
import "./file-tabs.ts";
import { header } from "./header.ts";
import { noticeBar, stageNotice, UNSAVED } from "./notices.ts";
import type { OpenDialog } from "./open-dialog.ts";
import type { OptionsDialog } from "./options-dialog.ts";
import { playgroundStyles } from "./playground-styles.ts";
import { loadPreferences, type Preferences, savePreferences } from "./preferences.ts";
import { ScopedValue } from "./scoped-value.ts";

/** The panes below the listings. */
const DOCKED = PANE_KEYS.filter((key) => !isListing(key));
const FIRST_DOCKED: PaneKey = "xfb";

@customElement("lens-playground")
export class Playground extends Workbench {
  static override styles = [tokens, controls, playgroundStyles];

  @state() private preferences = loadPreferences();
  @state() private isExpanded = false;
  @query("lens-open-dialog") private openDialog!: OpenDialog;
  @query("lens-options-dialog") private optionsDialog!: OptionsDialog;

  #narrow = matchMedia("(max-width: 900px)");
  #controller = new WorkspaceController({
    edited: () => this.#compile(),
    replaced: () => this.#startAfresh(),
    notify: (notice) => this.#notice.set(notice),
    recognised: (index) => this.#notice.set(stageNotice(this.#controller, index)),
  });
  #notice = new ScopedValue<Notice>(this, () => [this.#controller.revision]);
  #explanation = new ScopedValue<string>(this, () => [
    this.#controller.revision,
    this.workspace.active,
    this.session.shown,
  ]);
  /** The offset of the instruction that the emulator would run next. */
  #pausedAt = new ScopedValue<number | null>(this, () => [this.output, this.workspace.pane]);
  #idle = new IdleOptions(
    this,
    this.session,
    () => Object.keys(this.workspace.options).length > 0 || !!this.optionsDialog?.isOpen,
  );

  constructor() {
    super();
    listen(this, "lens-open", (what) => this.#controller.open(what));
    listen(this, "lens-open-files", (files) => this.#controller.openFiles(files));
    listen(this, "lens-type", (change) => this.#controller.edit(change, Object.keys(change).join()));
    listen(this, "lens-amend", (change) => this.#controller.amend(change));
    listen(this, "lens-notice", (notice) => this.#notice.set(notice));
    listen(this, "lens-explain", (words) => this.#explanation.set(words));
    listen(this, "lens-step", (offset) => this.#pausedAt.set(offset));
    this.#narrow.addEventListener("change", () => this.requestUpdate());
    addEventListener("keydown", (event) => this.#undoByKey(event));
    addEventListener("hashchange", () => this.#controller.openLink());
    addEventListener("popstate", () => this.#controller.followHistory());
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#controller.openFiles([...event.dataTransfer.files]);
    });
    this.#controller.openLink().then(() => this.#startAfresh());
  }

  protected override get workspace(): Workspace {
    return this.#controller.workspace;
  }

  protected override edit(change: Partial<Workspace>): void {
    this.#controller.edit(change);
  }

  protected override setText(text: string, isWhole: boolean): void {
    this.#controller.setText(text, isWhole);
  }

  /** In an editor or a text field, these keys undo the typing there. */
  #undoByKey(event: KeyboardEvent): void {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    const [target] = event.composedPath();
    if (target instanceof Element && target.matches(":read-write")) return;
    event.preventDefault();
    if (event.shiftKey) this.#controller.redo();
    else this.#controller.undo();
  }

  #compile(): void {
    this.session.compile(toRequest(this.workspace), this.#controller.recognising);
    this.requestUpdate();
  }

  /** Forgets what was shown of the workspace before. */
  #startAfresh(): void {
    this.session.clear();
    this.unlink();
    this.#compile();
  }

  #prefer(change: Partial<Preferences>): void {
    this.preferences = { ...this.preferences, ...change };
    savePreferences(this.preferences);
  }

  async #share(): Promise<void> {
    const { revision } = this.#controller;
    const sharing = await loadOrNotify(this, () => import("./share.ts"));
    const notice = await sharing?.share(this.workspace);
    if (notice && revision === this.#controller.revision) this.#notice.set(notice);
  }

  async #showOpenDialog(): Promise<void> {
    if (await loadOrNotify(this, () => import("./open-dialog.ts"))) this.openDialog.open();
  }

  async #showOptionsDialog(): Promise<void> {
    if (await loadOrNotify(this, () => import("./options-dialog.ts"))) this.optionsDialog.open();
    this.requestUpdate();
  }

  #header(): TemplateResult {
    return header({
      workspace: this.workspace,
      session: this.session,
      idleOptions: this.#idle.last,
      areIdleOptionsOld: !this.#idle.current,
      wave: this.output?.wave,
      theme: this.preferences.theme,
      edit: (change) => this.edit(change),
      setTheme: (theme) => this.#prefer({ theme }),
      showOpenDialog: () => this.#showOpenDialog(),
      showOptionsDialog: () => this.#showOptionsDialog(),
      share: () => this.#share(),
    });
  }

  /** These elements are empty until their code has been loaded. */
  #dialogs(): TemplateResult {
    const { workspace } = this;
    const { catalogue } = this.session;
    return html`<lens-open-dialog .store=${this.#controller.store}></lens-open-dialog>
      <lens-options-dialog
        .program=${workspace}
        .catalogue=${catalogue}
        .preset=${withDefaults(workspace, catalogue.targets).preset}
        .values=${workspace.options}
        .idle=${this.#idle.current}
      ></lens-options-dialog>`;
  }

  #irCaption(): TemplateResult {
    const { output } = this;
    const { catalogue, shownTarget } = this.session;
    const other = shownTarget && catalogue.targets.find(({ vendor }) => vendor !== shownTarget.vendor);
    const isOneOfSeveral = (this.session.shown?.stages.length ?? 0) > 1;
    return html`<span class="muted">${isOneOfSeveral && output ? KINDS[output.stage] : ""}</span>
      ${this.staleMark()}
      <span class="figures">${output && count(output.ir_lines.length, "line")}</span>
      ${other ? html`<button class="link" title="Show another target's assembly here" @click=${() => this.edit({ beside: other.name })}>Second target</button>` : nothing}`;
  }

  #assemblyCaption(): TemplateResult {
    const { output } = this;
    const target = this.session.shownTarget;
    const strip = output?.pressure[0] && `The strip shows the live ${output.pressure[0].file}.`;
    const details = [output?.summary, output?.details, strip].filter(Boolean).join("\n");
    const about =
      target &&
      `${target.vendor} ${target.description}.\nThis is code in the manner of the open driver, not what ${target.vendor}'s own makes.`;
    return html`<span class="muted" title=${about ?? nothing}>${target?.name}</span>
      ${this.staleMark()}
      <span class="figures" title=${details || nothing}>${headline(output, target)}</span>`;
  }

  #listing(key: ListingKey): TemplateResult {
    const { label } = PANES[key];
    if (key === "ir" && this.workspace.beside)
      return html`<section class="ir" aria-label="Second target">${this.besideListing(true)}</section>`;
    return html`<section class=${key} aria-label=${label}>
      <div class="caption"><h2>${label}</h2>${key === "ir" ? this.#irCaption() : this.#assemblyCaption()}</div>
      ${this.listing(key, key === "asm" ? this.#pausedAt.value : null)}
    </section>`;
  }

  #bothListings(): TemplateResult {
    const { ir, listings } = this.preferences;
    return html`<div class="listings">
        ${this.#listing("ir")}
        ${splitter("Width of the IR", "vertical", ir, (ir) => this.#prefer({ ir }))}
        ${this.#listing("asm")}
      </div>
      ${splitter("Height of the listings", "horizontal", listings, (listings) => this.#prefer({ listings }))}`;
  }

  #views(key: PaneKey): Content {
    const group = viewOf(key)?.of;
    if (!group) return nothing;
    const views = DOCKED.filter((other) => viewOf(other)?.of === group);
    const choices = views.map((view): [PaneKey, string] => [view, viewOf(view)?.label ?? ""]);
    return html`<div class="views">${tabs("Views", choices, key, (pane) => this.edit({ pane }))}</div>`;
  }

  #docked(key: PaneKey, isShown: boolean): TemplateResult {
    // A pane keeps its own state while another is shown, but that must not pass to another workspace.
    const content = html`${cache(isShown ? this.pane(PANES[key]) : nothing)}`;
    return html`<section class="docked" aria-label=${PANES[key].label} ?hidden=${!isShown}>
      ${this.#views(key)}${keyed(this.#controller.generation, content)}
    </section>`;
  }

  #pickPane(key: PaneKey): void {
    this.edit(isListing(key) ? { listing: key } : { pane: key, listing: "" });
  }

  #results(): TemplateResult {
    const { pane, listing, beside } = this.workspace;
    const isNarrow = this.#narrow.matches;
    const docked = DOCKED.find((key) => key === pane) ?? FIRST_DOCKED;
    // Until a pane has been chosen, a narrow screen opens on the assembly.
    const listingTab = listing ?? (docked === FIRST_DOCKED ? "asm" : "");
    const chosen = (isNarrow && listingTab) || docked;
    const tabOf = (key: PaneKey): PaneKey => (viewOf(key)?.of as PaneKey | undefined) ?? key;
    const choices = (isNarrow ? PANE_KEYS : DOCKED)
      .filter((key) => tabOf(key) === key)
      .map((key): [PaneKey, string] => [key, (key === "ir" && beside) || PANES[key].label]);
    // A listing has a mark of its own, and the lab does not show the program's output.
    const canBeStale = !isListing(chosen) && chosen !== "lab";
    return html`<div class="results">
      ${isNarrow || this.isExpanded ? nothing : this.#bothListings()}
      <div class="caption dock">
        ${tabs("Panes", choices, tabOf(chosen), (key) => this.#pickPane(key))}
        <span class="end">
          ${canBeStale ? this.staleMark() : nothing}
          <button class="link" @click=${() => (this.isExpanded = !this.isExpanded)}>${this.isExpanded ? "Restore" : "Expand"}</button>
        </span>
      </div>
      ${isListing(chosen) ? keyed(chosen, this.#listing(chosen)) : nothing} ${this.#docked(docked, chosen === docked)}
    </div>`;
  }

  #status(): string {
    const { latest, milliseconds, isStale } = this.session;
    if (!latest) return "Loading the compiler…";
    const errors = latest.diagnostics.filter(({ severity }) => severity === "error").length;
    if (errors === 0) return `Compiled in ${milliseconds.toFixed(1)} ms`;
    return `${count(errors, "error")}${isStale ? " · showing the last good output" : ""}`;
  }

  #footer(): TemplateResult {
    const { history, store } = this.#controller;
    const notice = this.#notice.value;
    // Only the build makes the service worker.
    const offline = import.meta.env.PROD
      ? html`<lens-offline .compact=${this.#narrow.matches}></lens-offline>`
      : nothing;
    return html`<footer>
      <div role="alert">
        ${store.isRefused ? UNSAVED : nothing}
        ${notice ? noticeBar(notice, () => this.#notice.set(undefined)) : nothing}
      </div>
      <div class="status">
        <button class="link" ?disabled=${!history.canUndo} @click=${() => this.#controller.undo()}>Undo</button>
        <button class="link" ?disabled=${!history.canRedo} @click=${() => this.#controller.redo()}>Redo</button>
        <span class="explanation" role="status">${prose(this.#explanation.value ?? "")}</span>
        <span class="outcome ${this.session.latest?.ok === false ? "worse" : "muted"}" data-testid="status">${this.#status()}</span>
        ${offline}
      </div>
    </footer>`;
  }

  override render(): TemplateResult {
    const { source, ir, listings, theme } = this.preferences;
    const { files, active } = this.workspace;
    const narrow = this.#narrow.matches;
    this.setAttribute("theme", theme);
    return html`${this.#header()}
      ${this.#dialogs()}
      <main
        class=${classMap({ narrow, expanded: this.isExpanded, stale: this.session.isStale })}
        .style=${`--source: ${source}%; --ir: ${ir}%; --listings: ${listings}%`}
        aria-busy=${this.session.isBusy}
      >
        <section class="source" aria-label="Source">
          <lens-file-tabs .files=${files} .active=${active}></lens-file-tabs>
          ${this.source(this.#controller.generation)}
        </section>
        ${splitter("Size of the source", narrow ? "horizontal" : "vertical", source, (source) => this.#prefer({ source }))}
        ${this.#results()}
      </main>
      ${this.#footer()}`;
  }
}
