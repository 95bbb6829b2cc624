// What `<shader-lens>` shows once it is in view.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Compiled, Request } from "../../pkg/shaderlens.js";
import { bringsItsStage, hasEntryPoint, recognise } from "../compiler/recognise.ts";
import { empty, select, tabs } from "../components/controls.ts";
import { DIALECTS } from "../components/dialect.ts";
import "../components/diff.ts";
import "../components/option-bar.ts";
import { headline, Workbench } from "../components/workbench.ts";
import { listen } from "../events.ts";
import "../panes/resources.ts";
import "../panes/xfb-map.ts";
import { controls, tokens } from "../styles.ts";
import { isShader, KINDS, type Kind, kindOf, renamed } from "../workspace/files.ts";
import { createWorkspace, isSame, type SourceFile, type Workspace } from "../workspace/format.ts";
import { encodeLink } from "../workspace/link.ts";
import { assignments, toRequest, words } from "../workspace/request.ts";

type Text =
  | "stage"
  | "preset"
  | "options"
  | "wave"
  | "env"
  | "varyings"
  | "skip"
  | "defines"
  | "spec"
  | "entryPoint"
  | "panes"
  | "toggles"
  | "pass"
  | "height"
  | "playground";

/** The element's attributes. */
export type Settings = Record<Text, string> & Record<"separate" | "readonly", boolean>;

const PANES: Record<string, string> = { ir: "IR", asm: "Assembly", xfb: "Transform feedback", layout: "Resources" };

/** The build puts every script beside the playground's page. */
const SITE = import.meta.url.replace(/[^/]*$/, "");

/** What is neither a switch nor a number goes on as text, for the compiler to refuse. */
function programSettings({
  preset,
  options,
  wave,
  env,
  varyings,
  separate,
  skip,
  defines,
  spec,
  entryPoint,
}: Settings): Partial<Workspace> {
  const value = (text: string): unknown =>
    ({ true: true, false: false })[text] ?? (Number.isNaN(Number(text)) ? text : Number(text));
  const values = Object.entries(assignments(words(options), "true")).map(([name, text]) => [name, value(text)]);
  return {
    preset,
    options: Object.fromEntries(values),
    wave: Number(wave),
    env: env || "auto",
    varyings,
    separate,
    skip: words(skip),
    defines,
    spec,
    entryPoint,
  };
}

/** The `stage` attribute decides for the first file. A file with no name gets one that tells no stage yet. */
function named(files: SourceFile[], stage: string): SourceFile[] {
  const given = kindOf(`.${stage}`);
  return files.map((file, at) => {
    const name = file.name || `shader${at || ""}`;
    return { name: at === 0 && given !== "include" ? renamed(name, given) : name, text: file.text };
  });
}

@customElement("lens-embed")
export class EmbedView extends Workbench {
  static override styles = [
    css`
      :host {
        all: initial;
      }
    `,
    tokens,
    controls,
    css`
      :host {
        display: block;
        overflow: hidden;
        border: 1px solid var(--rule);
        border-radius: 6px;
        container-type: inline-size;
        direction: ltr;
        isolation: isolate;
      }
      .frame,
      .panes,
      .pane {
        display: flex;
        flex: 1;
        flex-direction: column;
        min-width: 0;
        min-height: 0;
      }
      .frame {
        flex: none;
        height: 320px;
      }
      .panes {
        flex-direction: row;
      }
      .pane + .pane {
        border-left: 1px solid var(--rule);
      }
      .caption {
        height: 28px;
        background: var(--bar);
      }
      .toolbar {
        gap: 0 12px;
        padding: 2px 12px;
        border-top: 1px solid var(--rule);
        background: var(--bar);
      }
      a {
        font-size: 12px;
        line-height: 24px;
      }
      .stale lens-listing {
        filter: grayscale(1);
      }
      @container (max-width: 560px) {
        .frame {
          height: 440px;
        }
        .panes {
          flex-direction: column;
        }
        .pane + .pane {
          border-top: 1px solid var(--rule);
          border-left: 0;
        }
      }
    `,
  ];

  @property({ attribute: false }) files: SourceFile[] = [];
  @property({ attribute: false }) settings!: Settings;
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
    const { files } = createWorkspace({ files: named(this.files, this.settings.stage) });
    this.edit({ files, active: 0 });
    const hasShader = files.some(isShader);
    const lacksStage = (file: SourceFile, at: number): boolean =>
      !isShader(file) && (this.files[at]?.name === "" || (!hasShader && hasEntryPoint(file.text)));
    this.#recognise(files.filter(lacksStage));
  }

  /** Only the attributes that have changed, so that the reader's other choices stay. */
  #follow(before: Settings): void {
    const old = programSettings(before);
    const isNew = ([key, value]: [string, unknown]): boolean => !isSame(value, Reflect.get(old, key));
    const changes = Object.entries(programSettings(this.settings)).filter(isNew);
    if (changes.length > 0) this.edit(Object.fromEntries(changes));
    if (before.stage !== this.settings.stage) this.edit({ files: named(this.workspace.files, this.settings.stage) });
  }

  override willUpdate(changed: PropertyValues): void {
    const { settings } = this;
    const before: Settings | undefined = changed.get("settings");
    this.current ??= { ...createWorkspace({ files: this.files }), ...programSettings(settings) };
    if (before) this.#follow(before);
    if (changed.has("files")) this.#load();
    const request: Request = { ...toRequest(this.workspace), ...(settings.pass && { emit: ["ir", "asm", "trace"] }) };
    this.session.compile(request, this.#recognising).then((result) => result && this.onResult(result));
  }

  /** The first run of the pass that changed anything. */
  #pass(): TemplateResult {
    const [{ pass }, passes] = [this.settings, this.output?.trace?.passes];
    const at = passes?.findIndex(({ name }) => name === pass) ?? -1;
    if (at > 0) return html`<lens-diff .beforeText=${passes?.[at - 1]?.ir} .afterText=${passes?.[at]?.ir}></lens-diff>`;
    const isKnown = this.session.catalogue.passes.some(({ name }) => name === pass);
    return empty(passes ? (isKnown ? `\`${pass}\` changed nothing.` : `There is no pass \`${pass}\`.`) : "");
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
    const href = (this.settings.playground || SITE) + (this.#link.value ?? "");
    return html`<a href=${href} target="_blank" rel="noopener">Open in playground</a>`;
  }

  #result(pane: string): TemplateResult {
    const { shown } = this.session;
    if (pane === "ir" || pane === "asm") return this.listing(pane);
    if (!shown) return empty("");
    if (pane === "xfb") return html`<lens-xfb-map .xfb=${shown.xfb}></lens-xfb-map>`;
    return pane === "layout" ? html`<lens-resources .layout=${shown.layout}></lens-resources>` : this.#pass();
  }

  override render(): TemplateResult {
    const { panes, toggles, pass, readonly, height } = this.settings;
    const { files, active, preset, options } = this.workspace;
    const length = Number(height) ? `${height}px` : height;
    const wanted = words(panes || "source ir asm");
    const results = [...(pass ? [["pass", pass]] : []), ...wanted.map((name) => [name, PANES[name]])].filter(
      (pair): pair is [string, string] => typeof pair[1] === "string",
    );
    const chosen = (results.find(([name]) => name === this.chosen) ?? results[0])?.[0];
    const env = this.session.latest?.env;
    const stats = wanted.includes("asm") && this.output?.stats;
    const figures = [env && `${DIALECTS[env]} GLSL`, stats && headline(stats)];
    const source = (): TemplateResult => html`<div class="pane">
      <div class="caption">${tabs(
        "Files",
        files.map(({ name }, at) => [at, name]),
        active,
        (active) => this.edit({ active }),
      )} ${readonly || files.length > 1 ? nothing : this.#stagePicker()}</div>
      ${this.source(this.#generation, readonly)}
    </div>`;
    const result = (pane: string): TemplateResult => html`<div class="pane">
      <div class="caption">
        ${tabs("Results", results, pane, (name) => (this.chosen = name))} <span class="end">${this.staleMark()}</span>
      </div>
      ${this.#result(pane)}
      ${wanted.includes("source") ? nothing : html`<lens-diagnostics .diagnostics=${this.session.latest?.diagnostics}></lens-diagnostics>`}
    </div>`;
    return html`<div class="frame ${this.session.isStale ? "stale" : ""}" aria-busy=${this.session.isBusy} .style=${CSS.supports("height", length) ? `height: ${length}` : ""}>
      <div class="panes">${wanted.includes("source") ? source() : nothing}${chosen ? result(chosen) : nothing}</div>
      <div class="toolbar">
        <lens-option-bar .names=${words(toggles)} .catalogue=${this.session.catalogue.options} .preset=${preset} .values=${options}></lens-option-bar>
        <span class="figures">${figures.filter(Boolean).join(" · ")}</span>
        ${this.#playgroundLink()}
      </div>
    </div>`;
  }
}
