// Runs a stage on the interpreter or the emulator, to the end or one instruction at a time.

import { Task, TaskStatus } from "@lit/task";
import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { Engine, WaveState } from "../../pkg/shaderlens.js";
import { action, asChoices, picker, scroller } from "../components/controls.ts";
import { code } from "../components/table.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { form } from "./form-pane.ts";
import { type Attempt, JobPane } from "./job-pane.ts";
import { outcome } from "./outcome.ts";
import { FORMATS, registerStyles, registers } from "./registers.ts";
import { results } from "./run-results.ts";

const ENGINES: Record<Engine, string> = { ir: "Interpreter", gfx1100: "Emulator" };

@customElement("lens-run")
export class RunPane extends JobPane {
  static override styles = [controls, pane, form, registerStyles];

  @state() private engine: Engine = "ir";
  /** How many instructions have run, while stepping. */
  @state() private steps: number | undefined;
  @state() private format = "Guess";
  #before: WaveState | null | undefined;

  protected override readonly attempt = new Task(this, {
    args: () => [...this.inputs, this.engine, this.steps],
    task: () => this.run(this.engine, this.steps === undefined ? {} : { pause_after: this.steps }),
    onComplete: (value) => emit(this, "lens-step", value?.ran?.paused?.offset ?? null),
  });

  #stepTo(steps: number | undefined): void {
    this.#before = this.attempt.value?.ran?.paused;
    this.steps = steps;
    if (steps !== undefined) this.engine = "gfx1100";
  }

  #toolbar(paused: WaveState | null | undefined): TemplateResult {
    const { steps } = this;
    const hasEnded = steps !== undefined && !paused && this.attempt.status !== TaskStatus.PENDING;
    const forwards = (by: number) => () => hasEnded || this.#stepTo(steps === undefined ? by - 1 : steps + by);
    const pickEngine = (engine: string): void => {
      this.engine = engine as Engine;
      this.steps = undefined;
    };
    return html`<div class="toolbar">
      ${picker("Engine", ENGINES, this.engine, pickEngine)}
      <span class="buttons">
        ${action("Step", forwards(1))} ${action("Step 10", forwards(10))}
        ${action("Back", () => this.#stepTo(Math.max(0, (steps ?? 0) - 1)), steps !== undefined)}
        ${action("Finish", () => this.#stepTo(undefined), steps !== undefined)}
      </span>
      ${paused ? picker("Show as", asChoices(Object.keys(FORMATS)), this.format, (format) => (this.format = format)) : nothing}
      <span class="muted" role="status">
        ${paused ? html`Wave ${paused.wave}, after ${this.attempt.value?.job?.pause_after}; next: ${code(paused.instruction)}` : ""}
      </span>
    </div>`;
  }

  #results({ job, ran, layout }: Attempt): unknown {
    if (!job) return html`<p class="muted">It runs once every field can be read.</p>`;
    if (!ran) return nothing;
    return ran.paused ? registers(ran.paused, this.#before, this.format) : results(ran, job, layout);
  }

  override willUpdate(changed: PropertyValues): void {
    // The marks show what a step has changed, and not how another program or job differs.
    if (["request", "stage", "values"].some((name) => changed.has(name))) this.#before = undefined;
  }

  override render(): unknown {
    return [
      this.#toolbar(this.attempt.value?.ran?.paused),
      outcome(
        this.attempt,
        (attempt) => html`<div class="beside">
          <div class="side">${scroller("Inputs", this.jobForm())}</div>
          <div>${scroller("Results", this.#results(attempt))} ${this.jobDiagnostics()}</div>
        </div>`,
      ),
    ];
  }
}
