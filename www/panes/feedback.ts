// Transform feedback: the application's list of varyings, the layout, and a run that fills it.

import { Task } from "@lit/task";
import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Xfb } from "../../pkg/shaderlens.js";
import { checkbox, scroller, textField } from "../components/controls.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { form, JobPane } from "./job-pane.ts";
import { outcome } from "./outcome.ts";
import "./xfb-map.ts";

@customElement("lens-feedback")
export class FeedbackPane extends JobPane {
  static override styles = [controls, pane, form];

  @property({ attribute: false }) xfb: Xfb | null | undefined;
  @property() varyings = "";
  @property({ type: Boolean }) separate = false;
  @state() private isRunning = false;

  #capture = new Task(this, {
    args: () => [this.isRunning, this.request, this.stage, this.values],
    task: async () => (this.isRunning ? { request: this.request, ...(await this.run("ir")) } : undefined),
  });

  override render(): TemplateResult {
    const isRunning = this.isRunning && !!this.xfb?.buffers.length;
    const captured = this.#capture.value;
    const inputs = (): unknown =>
      outcome(this.#capture, ({ sample, ran }) => [
        scroller("Inputs", sample && this.jobForm(sample)),
        html`<lens-diagnostics .diagnostics=${ran?.diagnostics}></lens-diagnostics>`,
      ]);
    return html`<div class="toolbar">
        ${textField("Varyings", this.varyings, (varyings) => emit(this, "lens-edit", { varyings }), "a, gl_SkipComponents1, b")}
        ${checkbox("Separate", this.separate, (separate) => emit(this, "lens-edit", { separate }))}
        ${checkbox("Run vertices", this.isRunning, (isOn) => (this.isRunning = isOn))}
      </div>
      <div class="beside">
        ${isRunning ? html`<div class="side">${inputs()}</div>` : nothing}
        <lens-xfb-map .xfb=${this.xfb} .words=${isRunning && captured?.request === this.request ? captured?.ran?.xfb : undefined}></lens-xfb-map>
      </div>`;
  }
}
