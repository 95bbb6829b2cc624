// Transform feedback: the application's list of varyings, the layout, and a run that fills it.

import { Task } from "@lit/task";
import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Xfb } from "../../pkg/shaderlens.js";
import { checkbox, scroller, textField } from "../components/controls.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { form } from "./form-pane.ts";
import { JobPane } from "./job-pane.ts";
import { taskView } from "./task-view.ts";
import "./xfb-map.ts";

@customElement("lens-feedback")
export class FeedbackPane extends JobPane {
  static override styles = [controls, pane, form];

  @property({ attribute: false }) xfb: Xfb | null | undefined;
  @property() varyings = "";
  @property({ type: Boolean }) separate = false;
  @state() private isRunning = false;

  protected override readonly jobTask = new Task(this, {
    args: () => [...this.inputs, this.isRunning],
    task: async () => {
      const { xfb } = this;
      const result = this.isRunning ? await this.run("ir") : undefined;
      return result && { ...result, xfb };
    },
  });

  override render(): TemplateResult {
    const isRunning = this.isRunning && !!this.xfb?.buffers.length;
    const result = this.jobTask.value;
    // The words of an earlier run can be read only by their own layout.
    const words = isRunning && result?.xfb === this.xfb ? result?.ran?.xfb : undefined;
    const inputs = (): unknown =>
      taskView(this.jobTask, () => [scroller("Inputs", this.jobForm()), this.jobDiagnostics()]);
    return html`<div class="toolbar">
        ${textField("Varyings", this.varyings, (varyings) => emit(this, "lens-type", { varyings }), "a, gl_SkipComponents1, b")}
        ${checkbox("Separate", this.separate, (separate) => emit(this, "lens-edit", { separate }))}
        ${checkbox("Run vertices", this.isRunning, (isOn) => (this.isRunning = isOn))}
      </div>
      <div class="beside">
        ${isRunning ? html`<div class="side">${inputs()}</div>` : nothing}
        <lens-xfb-map .xfb=${this.xfb} .words=${words}></lens-xfb-map>
      </div>`;
  }
}
