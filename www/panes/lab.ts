// IR text that the user edits, and what `lower` or `optimize` makes of it.

import { Task } from "@lit/task";
import { html, type TemplateResult } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import type { IrRequest, Preset, Rewritten } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, asChoices, empty, picker, textField } from "../components/controls.ts";
import { messageOf } from "../errors.ts";
import "../components/listing.ts";
import type { SourceEditor } from "../components/source-editor.ts";
import "../components/source-editor.ts";
import { emit, listen } from "../events.ts";
import { controls, pane } from "../styles.ts";
import type { Workspace } from "../workspace/format.ts";
import { words } from "../workspace/lists.ts";
import { type Lab, putInLab } from "./lab-text.ts";
import { ProgramPane } from "./program-pane.ts";
import { taskView } from "./task-view.ts";

const NAME = "lab.ir";

@customElement("lens-lab")
export class LabPane extends ProgramPane {
  static override styles = [controls, pane];

  @property({ attribute: false }) lab!: Lab;
  /** The workspace's, which hold even while the shader has errors. */
  @property({ attribute: false }) preset: Preset | undefined;
  @property({ attribute: false }) options: Workspace["options"] = {};
  @query("lens-source") private editor!: SourceEditor;

  #result = new Task(this, {
    args: () => [this.lab, this.preset, this.options] as const,
    task: async ([{ ir, command, passes }, preset, options]): Promise<Rewritten | ""> => {
      if (ir === "") return "";
      const request: IrRequest = { name: NAME, options };
      if (preset) request.preset = preset;
      if (words(passes).length > 0) request.passes = words(passes);
      return background.call(this, command, ir, request);
    },
  });

  constructor() {
    super();
    listen(this, "lens-text", ({ text, isWhole }) => (isWhole ? this.#edit({ ir: text }) : this.#type({ ir: text })));
    listen(this, "lens-reveal", (location) => this.editor.reveal(location));
  }

  #edit(change: Partial<Lab>): void {
    emit(this, "lens-edit", { lab: { ...this.lab, ...change } });
  }

  #type(change: Partial<Lab>): void {
    emit(this, "lens-type", { lab: { ...this.lab, ...change } });
  }

  async #load(): Promise<void> {
    const { request, stage } = this;
    const before = this.lab.ir;
    try {
      const traced = request && (await background.call({}, "compile", { ...request, emit: ["trace"] }));
      const ir = traced?.stages.find((output) => output.stage === stage)?.trace?.passes[0]?.ir;
      if (ir === undefined) throw new Error("the shader does not compile");
      if (this.lab.ir !== before) throw new Error("you have typed in the lab since");
      putInLab(this, this.lab, ir);
    } catch (error) {
      emit(this, "lens-notice", { text: `The IR was not loaded: ${messageOf(error)}.` });
    }
  }

  override render(): TemplateResult {
    const { ir, command, passes } = this.lab;
    const result = taskView(this.#result, (rewritten) =>
      rewritten === ""
        ? empty("Load the shader's IR, or paste some. The result follows your edits, under the options above.")
        : html`<lens-listing label="Rewritten IR" language="ir" .text=${rewritten.ir ?? ""}></lens-listing>
            <lens-diagnostics file=${NAME} .diagnostics=${rewritten.diagnostics}></lens-diagnostics>`,
    );
    const diagnostics = this.#result.value ? this.#result.value.diagnostics : undefined;
    return html`<div class="toolbar">
        ${action("Load the shader's IR", () => this.#load(), !this.outdated)}
        ${picker("Run", asChoices(["optimize", "lower"]), command, (command) => this.#edit({ command: command as Lab["command"] }))}
        ${textField("Only these passes", passes, (passes) => this.#type({ passes }), "lower_vars_to_ssa, opt_dce")}
      </div>
      <div class="beside">
        <div><lens-source label="IR to rewrite" language="ir" file=${NAME} .text=${ir} .diagnostics=${diagnostics}></lens-source></div>
        <div>${result}</div>
      </div>`;
  }
}
