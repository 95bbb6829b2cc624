// Transform feedback: the application's list of varyings and the layout. The run that fills it loads on first use.

import { html, LitElement, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { checkbox, textField } from "../components/controls.ts";
import { LazyParts } from "../components/lazy.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import type { PaneContext } from "./list.ts";
import "./xfb-map.ts";

const loadRun = () => import("./feedback-run.ts");

@customElement("lens-feedback")
export class FeedbackPane extends LitElement {
  static override styles = [controls, pane];

  @property({ attribute: false }) source!: Pick<PaneContext, "workspace" | "session">;
  /** Until the user says, it runs if the workspace has a number of steps. */
  @state() private wantsRun: boolean | undefined;

  #lazyParts = new LazyParts(this);

  override render(): TemplateResult {
    const { workspace, session } = this.source;
    const { shown } = session;
    const isRunning = this.wantsRun ?? "vert job steps" in workspace.values;
    const run = (): TemplateResult => html`<lens-feedback-run
      .request=${session.shownRequest}
      .stage=${shown?.stages.findLast(({ stage }) => stage !== "frag")?.stage}
      .outdated=${!session.isCurrent}
      .layout=${shown?.layout}
      .xfb=${shown?.xfb}
      .values=${workspace.values}
      .declarations=${workspace.declarations}
    ></lens-feedback-run>`;
    const map = html`<div class="beside"><lens-xfb-map .xfb=${shown?.xfb}></lens-xfb-map></div>`;
    return html`<div class="toolbar">
        ${textField("Varyings", workspace.varyings, (varyings) => emit(this, "lens-type", { varyings }), "a, gl_SkipComponents1, b")}
        ${checkbox("Separate", workspace.separate, (separate) => emit(this, "lens-edit", { separate }))}
        ${checkbox("Run vertices", isRunning, (isOn) => (this.wantsRun = isOn))}
      </div>
      ${isRunning && shown?.xfb?.buffers.length ? this.#lazyParts.show(loadRun, run) : map}`;
  }
}
