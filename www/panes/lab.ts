// IR text that the user edits, and what `lower` or `optimize` makes of it.

import { Task } from "@lit/task";
import { html, LitElement, type TemplateResult } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import type { Request, Rewritten, Stage } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, asChoices, empty, picker, textField } from "../components/controls.ts";
import "../components/listing.ts";
import type { SourceEditor } from "../components/source-editor.ts";
import "../components/source-editor.ts";
import { emit, listen } from "../events.ts";
import { controls, pane } from "../styles.ts";
import type { Workspace } from "../workspace/format.ts";
import { words } from "../workspace/request.ts";
import { outcome } from "./outcome.ts";

const NAME = "lab.ir";

type Lab = Workspace["lab"];

@customElement("lens-lab")
export class LabPane extends LitElement {
  static override styles = [controls, pane];

  @property({ attribute: false }) lab!: Lab;
  @property({ attribute: false }) request: Request | undefined;
  @property({ attribute: false }) stage: Stage | undefined;
  @query("lens-source") private editor!: SourceEditor;

  #result = new Task(this, {
    args: () => [this.lab, this.request] as const,
    task: async ([{ ir, command, passes }, request]): Promise<Rewritten | ""> => {
      const options = request && { preset: request.preset, options: request.options };
      const listed = words(passes).length > 0 && { passes: words(passes) };
      return ir && background.call(this, command, ir, { name: NAME, ...options, ...listed });
    },
  });

  constructor() {
    super();
    listen(this, "lens-text", ({ text }) => this.#edit({ ir: text }));
    listen(this, "lens-reveal", (location) => this.editor.reveal(location));
  }

  #edit(change: Partial<Lab>): void {
    emit(this, "lens-edit", { lab: { ...this.lab, ...change } });
  }

  async #load(): Promise<void> {
    const traced = this.request && (await background.call({}, "compile", { ...this.request, emit: ["trace"] }));
    this.#edit({ ir: traced?.stages.find(({ stage }) => stage === this.stage)?.trace?.passes[0]?.ir ?? this.lab.ir });
  }

  override render(): TemplateResult {
    const { ir, command, passes } = this.lab;
    const result = outcome(this.#result, (rewritten) =>
      rewritten === ""
        ? empty("Load the shader's IR, or paste some. The result follows your edits, under the options above.")
        : html`<lens-listing label="Rewritten IR" language="ir" .text=${rewritten.ir ?? ""}></lens-listing>
            <lens-diagnostics file=${NAME} .diagnostics=${rewritten.diagnostics}></lens-diagnostics>`,
    );
    const diagnostics = this.#result.value ? this.#result.value.diagnostics : undefined;
    return html`<div class="toolbar">
        ${action("Load the shader's IR", () => this.#load())}
        ${picker("Run", asChoices(["optimize", "lower"]), command, (command) => this.#edit({ command: command as Lab["command"] }))}
        ${textField("Only these passes", passes, (passes) => this.#edit({ passes }), "lower_vars_to_ssa, opt_dce")}
      </div>
      <div class="beside">
        <div><lens-source label="IR to rewrite" language="ir" file=${NAME} .text=${ir} .diagnostics=${diagnostics}></lens-source></div>
        <div>${result}</div>
      </div>`;
  }
}
