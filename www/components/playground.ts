// The whole page: it owns the session, hands its parts to the panes, and passes pointing between them.

import { html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, query, queryAll, state } from "lit/decorators.js";
import { classMap } from "lit/directives/class-map.js";
import { live } from "lit/directives/live.js";
import type { Preset, Stage, Stats } from "../../pkg/shaderlens.js";
import { compiler } from "../compiler/client.ts";
import { Session } from "../compiler/session.ts";
import type { LensEvent } from "../events.ts";
import { EXAMPLES, OPENING } from "../examples.ts";
import { controls, tokens } from "../styles.ts";
import { STAGES } from "../workspace.ts";
import type { CodeView } from "./code-view.ts";
import "./diagnostics.ts";
import "./listing.ts";
import "./options.ts";
import { frame } from "./playground-styles.ts";
import "./resources-pane.ts";
import type { SourceEditor } from "./source-editor.ts";
import "./source-editor.ts";
import "./xfb-pane.ts";

const PANES = { ir: "IR", assembly: "Assembly", xfb: "Transform feedback", resources: "Resources" };
type Pane = keyof typeof PANES;
type Changed<Control> = { target: Control };

const WAVES = { 32: "32 lanes", 64: "64 lanes" };
const NONE: never[] = [];

function picker(label: string, choices: [string, string][], chosen: string, pick: (value: string) => void) {
  const option = ([value, text]: [string, string]): TemplateResult =>
    html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`;
  const change = ({ target }: Changed<HTMLSelectElement>): void => pick(target.value);
  return html`<label>
    <span>${label}</span><select aria-label=${label} @change=${change}>${choices.map(option)}</select>
  </label>`;
}

const asChoices = (names: string[]): [string, string][] => names.map((name) => [name, name]);

function describe({ instructions, code_size, vgprs, sgprs, spilled_vgprs, waves }: Stats): string {
  const spills = spilled_vgprs > 0 ? ` (${spilled_vgprs} spilled)` : "";
  return `${instructions} instr. · ${code_size} B · ${vgprs} VGPR${spills} · ${sgprs} SGPR · ${waves} waves`;
}

@customElement("lens-playground")
export class Playground extends LitElement {
  static override styles = [tokens, controls, frame];

  #session = new Session(this, { ...OPENING, preset: "radv", options: {}, wave: 32 });
  #narrow = matchMedia("(max-width: 900px)");

  @state() private hoveredLine = 0;
  @state() private selectedLine = 0;
  @state() private tab: Pane = "ir";
  @query("lens-source") private editor!: SourceEditor;
  @queryAll("lens-source, lens-listing") private views!: NodeListOf<CodeView>;

  constructor() {
    super();
    this.#narrow.addEventListener("change", () => this.requestUpdate());
    this.#session.edit({});
  }

  #edit({ detail }: LensEvent<"lens-edit">): void {
    if (detail.text !== undefined) this.selectedLine = this.hoveredLine = 0;
    this.#session.edit(detail);
  }

  #select({ detail, target }: LensEvent<"lens-select">): void {
    this.selectedLine = detail;
    this.hoveredLine = 0;
    for (const view of this.views) if (view !== target) view.scrollToOrigin(detail);
  }

  #header(): TemplateResult {
    const session = this.#session;
    const { text, stage, preset, options, wave } = session.workspace;
    const example = Object.keys(EXAMPLES).find((name) => EXAMPLES[name]?.text === text);
    const examples = asChoices([...(example ? [] : ["Edited"]), ...Object.keys(EXAMPLES)]);
    const presets = asChoices(Object.keys(compiler.options[0]?.presets ?? { [preset]: true }));
    return html`<header @lens-edit=${this.#edit}>
      <div class="pickers">
        <h1>Shaderlens</h1>
        ${picker("Example", examples, example ?? "Edited", (name) => session.edit({ ...EXAMPLES[name] }))}
        ${picker("Stage", Object.entries(STAGES), stage, (stage) => session.edit({ stage: stage as Stage }))}
        ${picker("Preset", presets, preset, (preset) => session.edit({ preset: preset as Preset, options: {} }))}
        ${picker("Wave", Object.entries(WAVES), String(wave), (lanes) => session.edit({ wave: Number(lanes) }))}
      </div>
      <lens-options .catalogue=${compiler.options} .preset=${preset} .values=${options}></lens-options>
    </header>`;
  }

  #status(): TemplateResult | string {
    const { milliseconds, diagnostics, isStale } = this.#session;
    if (milliseconds === undefined) return "Loading the compiler…";
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    if (errors === 0) return `Compiled in ${milliseconds.toFixed(1)} ms`;
    const stale = isStale ? html` · <span class="stale-mark">showing the last good output</span>` : nothing;
    return html`${errors} ${errors === 1 ? "error" : "errors"}${stale}`;
  }

  #capture(): TemplateResult {
    const session = this.#session;
    return html`<div class="capture">
      <label title="The names that an application passes to glTransformFeedbackVaryings">
        Varyings
        <input
          type="text"
          placeholder="a, gl_SkipComponents1, b"
          spellcheck="false"
          autocapitalize="off"
          .value=${live(session.workspace.varyings)}
          @input=${({ target }: Changed<HTMLInputElement>) => session.edit({ varyings: target.value })}
        />
      </label>
      <label title="GL_SEPARATE_ATTRIBS: each name in the list gets a buffer of its own">
        <input
          type="checkbox"
          .checked=${live(session.workspace.separate)}
          @change=${({ target }: Changed<HTMLInputElement>) => session.edit({ separate: target.checked })}
        />
        Separate
      </label>
    </div>`;
  }

  override render(): TemplateResult {
    const { workspace, diagnostics, shown, isStale, isBusy } = this.#session;
    const output = shown?.stages[0];
    const linkedLine = this.hoveredLine || this.selectedLine;
    // The line tables of an earlier result say nothing about the present text.
    const locations = (!isStale && output?.locations) || NONE;

    const isNarrow = this.#narrow.matches;
    const tabs: Pane[] = isNarrow ? ["ir", "assembly", "xfb", "resources"] : ["xfb", "resources"];
    const tab = tabs.includes(this.tab) ? this.tab : "xfb";
    const tabButton = (pane: Pane): TemplateResult =>
      html`<button aria-pressed=${pane === tab} @click=${() => (this.tab = pane)}>${PANES[pane]}</button>`;
    const section = (pane: Pane, content: TemplateResult): TemplateResult =>
      html`<section class="${pane} ${pane === tab ? "chosen" : ""}" aria-label=${PANES[pane]}>${content}</section>`;
    const listing = (pane: "ir" | "assembly", figures: string, text = "", lines: (number | null)[] = NONE) =>
      section(
        pane,
        html`<div class="caption"><h2>${PANES[pane]}</h2><span class="figures" title=${figures}>${figures}</span></div>
          <lens-listing
            label=${PANES[pane]}
            language=${pane}
            .text=${text}
            .lines=${lines}
            .locations=${locations}
            .linkedLine=${linkedLine}
          ></lens-listing>`,
      );

    return html`${this.#header()}
      <main
        class=${classMap({ narrow: isNarrow, stale: isStale })}
        aria-busy=${isBusy}
        @lens-edit=${this.#edit}
        @lens-select=${this.#select}
        @lens-hover=${({ detail }: LensEvent<"lens-hover">) => (this.hoveredLine = detail)}
        @lens-reveal=${({ detail }: LensEvent<"lens-reveal">) => this.editor.reveal(detail)}
      >
        <section class="source" aria-label="Source">
          <div class="caption"><h2>GLSL</h2><span class="figures" data-testid="status">${this.#status()}</span></div>
          <lens-source label="GLSL" .text=${workspace.text} .diagnostics=${diagnostics} .linkedLine=${linkedLine}></lens-source>
          <lens-diagnostics .diagnostics=${diagnostics}></lens-diagnostics>
        </section>
        ${listing("ir", output ? `${output.ir_lines.length} lines` : "", output?.ir ?? "", output?.ir_lines)}
        ${listing("assembly", output?.stats ? describe(output.stats) : "", output?.asm ?? "", output?.asm_lines)}
        <nav aria-label="Panes">${tabs.map(tabButton)}</nav>
        ${section("xfb", html`${this.#capture()}<lens-xfb .xfb=${shown?.xfb}></lens-xfb>`)}
        ${section("resources", html`<lens-resources .layout=${tab === "resources" ? shown?.layout : null}></lens-resources>`)}
      </main>`;
  }
}
