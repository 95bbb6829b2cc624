// Runs the machine code over a sample of the frame or dispatch, and shows where its instructions and registers go.

import { Task } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { Diagnostic, Profile, Request } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { LongCall } from "../compiler/long-call.ts";
import { action, checkbox, picker, scroller, tabs } from "../components/controls.ts";
import type { Annotation } from "../editor/marks.ts";
import { diagnosticOf } from "../errors.ts";
import { heatLegend, heatOf } from "../inspect/heat.ts";
import { InspectingPane, inspecting, type Work } from "../inspect/inspecting-pane.ts";
import { figure, lastResult, type Place, percent, progressBar } from "../inspect/parts.ts";
import { peakView } from "../inspect/peak-view.ts";
import { functionTable, lineTable, loopTable, profileMeter } from "../inspect/profile-views.ts";
import { controls, pane } from "../styles.ts";
import { form } from "./form-pane.ts";
import { taskView } from "./task-view.ts";

/** By the most samples to take. Over a wide frame they are grids of 16 by 9, 32 by 18 and 64 by 36. */
const DETAIL = { 144: "Coarse", 576: "Fine", 2304: "Finest" };
const VIEWS = ["Functions", "Lines", "Loops", "Registers"] as const;
/** After the first, a profile waits for a pause in the typing. */
const PAUSE_MILLISECONDS = 300;

@customElement("lens-profile")
export class ProfilePane extends InspectingPane {
  static override styles = [
    controls,
    pane,
    form,
    inspecting,
    css`
      .share {
        min-width: 64px;
        padding-right: 2px;
        background: linear-gradient(90deg, var(--meter) var(--share), transparent 0) center / 100% 18px no-repeat;
      }
      .ramp {
        flex: 1;
        height: 8px;
        border-radius: 2px;
      }
      strong {
        font-weight: 600;
      }
    `,
  ];

  @state() private view: (typeof VIEWS)[number] = "Functions";
  @state() private samples = 144;
  @state() private showsHeat = true;

  #call = new LongCall(this, "profile");
  #planned: { work: Work | undefined; samples: number } | undefined;
  #hasStarted = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  #peaks = new Task(this, {
    args: () => [this.view === "Registers" ? this.request : undefined] as const,
    task: ([request]) => request && background.call(this, "explainRegisters", request),
  });

  #heat = lastResult((profile: Profile | undefined) => {
    const heat = profile?.heat ? heatOf(profile.heat) : undefined;
    return heat && { overlay: { image: heat.image }, legend: heatLegend(heat) };
  });

  #annotation = lastResult(
    (request: Request | undefined, profile: Profile | undefined): Annotation => ({
      pane: "profile",
      request,
      meter: (file) => profileMeter(profile, file),
    }),
  );

  protected override get annotation(): Annotation {
    return this.#annotation(this.request, this.#profile);
  }

  /** Of the present work, as far as it has come. */
  get #profile(): Profile | undefined {
    return this.#call.value?.ok ? this.#call.value : undefined;
  }

  get #diagnostics(): Diagnostic[] {
    if (this.#call.status === "failed") return [diagnosticOf(this.#call.error)];
    // The editor has those of the source.
    const own = this.#call.value?.diagnostics.filter(({ severity, location }) => severity === "error" || !location);
    return [...this.jobDiagnostics, ...(own ?? [])];
  }

  #start(): void {
    const { work, samples } = this;
    if (!work || !this.isConnected) return;
    this.#hasStarted = true;
    this.#call.start(work.request, work.job, { samples });
  }

  #quote = ({ file, line }: Place): string => {
    const { workspace, session } = this.context;
    const source = [...(session.shown?.files ?? []), ...workspace.files].find(({ name }) => name === file);
    return this.outdated ? "" : (source?.text.split(/\r\n?|\n/)[line - 1]?.trim() ?? "");
  };

  #toolbar(): TemplateResult {
    const isRunning = this.#call.status === "running";
    const toggle = (): void => (isRunning ? this.#call.cancel() : this.#start());
    const isSampled = ["frag", "comp", "task", "mesh"].includes(this.stage ?? "");
    return html`<div class="toolbar">
      ${action(isRunning ? "Cancel" : "Profile again", toggle, !!this.work)}
      ${isSampled ? picker("Sample", DETAIL, String(this.samples), (samples) => (this.samples = Number(samples))) : nothing}
      ${this.inputsPicker()}
      ${this.usesPreview ? checkbox("Heat map", this.showsHeat, (isOn) => (this.showsHeat = isOn)) : nothing}
      ${progressBar(this.#call, "Samples")}
    </div>`;
  }

  #summary({ target, executed, waves, idle, sampled, parts }: Profile): TemplateResult {
    const kind = this.stage === "frag" ? "waves" : "workgroups";
    const sample = sampled < parts ? ` of ${figure(sampled)} of the ${figure(parts)} ${kind}` : "";
    const end = this.#call.status === "cancelled" ? " It was cancelled." : "";
    return html`<p role="status" aria-busy=${this.#call.status === "running"}>
      <strong>${figure(executed / Math.max(waves, 1))} instructions a wave, with ${percent(idle)} of lanes idle.</strong>
      <span class="muted">An estimate from emulation${sample} on ${target}: instructions, not time.${end}</span>
    </p>`;
  }

  #figures(): unknown {
    const profile = this.#profile;
    if (!profile) {
      if (this.#diagnostics.length > 0) return nothing;
      return html`<p class="muted">${this.#call.status === "cancelled" ? "It was cancelled." : this.waitingWords}</p>`;
    }
    const table = { Functions: functionTable, Lines: lineTable, Loops: loopTable, Registers: undefined }[this.view];
    const key = html`<p class="muted">Beside each line of the source are its total, its idle lanes and a loop's ×trips.</p>`;
    return [this.#summary(profile), table?.(this, profile, this.#quote), key];
  }

  #registers(): unknown {
    return taskView(this.#peaks, ({ stages, diagnostics }) => {
      const peak = stages.find(({ stage }) => stage === this.stage);
      return peak ? peakView(this, peak) : html`<lens-diagnostics .diagnostics=${diagnostics}></lens-diagnostics>`;
    });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearTimeout(this.#timer);
    // One that was still to start does so when the pane comes back.
    if (this.#call.status === "idle") this.#planned = undefined;
  }

  override willUpdate(): void {
    super.willUpdate();
    const { work, samples } = this;
    if (work === this.#planned?.work && samples === this.#planned?.samples) return;
    this.#planned = { work, samples };
    this.#call.clear();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#start(), this.#hasStarted ? PAUSE_MILLISECONDS : 0);
  }

  override render(): TemplateResult {
    const heat = this.showsHeat && this.usesPreview ? this.#heat(this.#profile) : undefined;
    const choices = VIEWS.map((view): [typeof view, string] => [view, view]);
    const isRegisters = this.view === "Registers";
    return html`${this.#toolbar()}
      <div class="beside">
        ${this.side(heat?.overlay, heat?.legend ?? nothing)}
        <div>
          <div class="caption">${tabs("Views of the profile", choices, this.view, (view) => (this.view = view))}</div>
          ${scroller(this.view, isRegisters ? this.#registers() : this.#figures())}
          <lens-diagnostics .diagnostics=${isRegisters ? [] : this.#diagnostics}></lens-diagnostics>
        </div>
      </div>`;
  }
}
