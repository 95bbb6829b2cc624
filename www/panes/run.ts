// Runs a stage on the interpreter or the emulator, to the end or one instruction at a time.

import { Task, TaskStatus } from "@lit/task";
import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { Engine, WaveState } from "../../pkg/shaderlens.js";
import { hasEmulator } from "../compiler/modules.ts";
import { action, asChoices, picker, scroller } from "../components/controls.ts";
import { code } from "../components/table.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { form } from "./form-pane.ts";
import { JobPane, type JobResult } from "./job-pane.ts";
import { FORMATS, registerStyles, registers } from "./registers.ts";
import { results } from "./run-results.ts";
import { taskView } from "./task-view.ts";

@customElement("lens-run")
export class RunPane extends JobPane {
  static override styles = [controls, pane, form, registerStyles];

  @state() private wantsEmulator = false;
  /** How many instructions have run, while stepping. */
  @state() private steps: number | undefined;
  @state() private format = "Guess";
  #before: WaveState | null | undefined;

  protected override readonly jobTask = new Task(this, {
    args: () => [...this.inputs, this.#engine, this.steps],
    task: () => this.run(this.#engine, this.#isStepping ? { pause_after: this.steps } : {}),
    onComplete: (value) => emit(this, "lens-step", value?.ran?.paused?.offset ?? null),
  });

  /** That of the program's target, if it has one. */
  get #emulator(): Engine | undefined {
    return this.target && hasEmulator(this.target.name) ? this.target.name : undefined;
  }

  get #engine(): Engine {
    return (this.wantsEmulator && this.#emulator) || "ir";
  }

  get #isStepping(): boolean {
    return this.steps !== undefined && this.#engine !== "ir";
  }

  #stepTo(steps: number | undefined): void {
    this.#before = this.jobTask.value?.ran?.paused;
    this.steps = steps;
    this.wantsEmulator = true;
  }

  /** The first step stops before the first instruction. */
  #stepBy(count: number): void {
    const isPaused = !!this.jobTask.value?.ran?.paused;
    const hasEnded = this.#isStepping && !isPaused && this.jobTask.status !== TaskStatus.PENDING;
    if (!hasEnded) this.#stepTo((this.steps ?? -1) + count);
  }

  #enginePicker(): TemplateResult {
    const engines: Record<string, string> = { ir: "Interpreter" };
    if (this.#emulator) engines[this.#emulator] = "Emulator";
    return picker("Engine", engines, this.#engine, (engine) => {
      this.wantsEmulator = engine !== "ir";
      this.steps = undefined;
    });
  }

  #toolbar(paused: WaveState | null | undefined): TemplateResult {
    const canStep = this.#emulator !== undefined;
    return html`<div class="toolbar">
      ${this.#enginePicker()}
      <span class="buttons">
        ${action("Step", () => this.#stepBy(1), canStep)} ${action("Step 10", () => this.#stepBy(10), canStep)}
        ${action("Back", () => this.#stepTo(Math.max(0, (this.steps ?? 0) - 1)), this.#isStepping)}
        ${action("Finish", () => this.#stepTo(undefined), this.#isStepping)}
      </span>
      ${paused ? picker("Show as", asChoices(Object.keys(FORMATS)), this.format, (format) => (this.format = format)) : nothing}
      <span class="muted" role="status">
        ${paused ? html`Wave ${paused.wave}, after ${this.jobTask.value?.job?.pause_after}; next: ${code(paused.instruction)}` : ""}
      </span>
    </div>`;
  }

  #results({ job, ran, layout }: JobResult): unknown {
    if (!job) return html`<p class="muted">It runs once every field can be read.</p>`;
    if (!ran) return nothing;
    return ran.paused ? registers(ran.paused, this.#before, this.format) : results(ran, job, layout);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    // The assembly's mark went when the pane was left.
    if (this.hasUpdated)
      this.updateComplete.then(() => emit(this, "lens-step", this.jobTask.value?.ran?.paused?.offset ?? null));
  }

  override willUpdate(changed: PropertyValues): void {
    // The marks show what a step has changed, and not how another program or job differs.
    if (["request", "stage", "values"].some((name) => changed.has(name))) this.#before = undefined;
  }

  override render(): unknown {
    return [
      this.#toolbar(this.jobTask.value?.ran?.paused),
      taskView(
        this.jobTask,
        (result) => html`<div class="beside ${result.ran?.paused ? "paused" : ""}">
          <div class="side">${scroller("Inputs", this.jobForm())}</div>
          <div>${scroller("Results", this.#results(result))} ${this.jobDiagnostics()}</div>
        </div>`,
      ),
    ];
  }
}
