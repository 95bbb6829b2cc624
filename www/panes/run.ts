// Runs a stage on the interpreter or the emulator, to the end or one instruction at a time.

import { Task, TaskStatus } from "@lit/task";
import { html, nothing, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import type { Datum, Engine, Job, Ran, WaveState } from "../../pkg/shaderlens.js";
import { action, asChoices, picker, scroller } from "../components/controls.ts";
import { code, type Row, table } from "../components/table.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { showData, showWords } from "../workspace/job.ts";
import { form, JobPane } from "./job-pane.ts";
import { outcome } from "./outcome.ts";
import { FORMATS, registerStyles, registers } from "./registers.ts";

const ENGINES: Record<Engine, string> = { ir: "Interpreter", gfx1100: "Emulator" };
const MOST_ROWS = 256;
const WORDS_IN_A_ROW = 8;

function results({ outputs, patch, strips, buffers, textures }: Ran, { size }: Job): unknown[] {
  const names = [...new Set(outputs.flatMap((output) => Object.keys(output ?? {})))];
  const width = size?.[0] ?? 1;
  const output = (values: Record<string, (Datum | null)[]> | null, at: number): Row => ({
    ...(size ? { "Pixel ": `${at % width}, ${Math.floor(at / width)}` } : { "Vertex ": at }),
    "Strip ": strips.length > 0 ? strips.findIndex(({ vertices }) => vertices.includes(at)) : null,
    ...Object.fromEntries(names.map((name) => [name, values ? code(showData(values[name] ?? [])) : "discarded"])),
  });
  const inRows = <Item>(
    heading: string,
    all: Item[],
    length: number,
    show: (items: Item[]) => string,
    step: number,
  ): Row[] =>
    Array.from({ length: Math.ceil(all.length / length) }, (_, row) => ({
      [heading]: row * step,
      Values: code(show(all.slice(row * length, (row + 1) * length))),
    }));
  const sections: [string, Row[]][] = [
    ["Outputs", outputs.map(output)],
    ["Patch", Object.entries(patch).map(([name, data]) => ({ Output: code(name), Values: code(showData(data)) }))],
    ...Object.entries(buffers).map(([name, { words = [] }]): [string, Row[]] => [
      name,
      inRows("Word", words, WORDS_IN_A_ROW, showWords, WORDS_IN_A_ROW),
    ]),
    ...Object.entries(textures).map(([name, { texels = [] }]): [string, Row[]] => [
      name,
      inRows("Texel", texels, 4, showData, 1),
    ]),
  ];
  return sections.map(([title, rows]) => {
    const part = rows.length > MOST_ROWS ? `the first ${MOST_ROWS} of ${rows.length} rows` : "";
    return rows.length > 0
      ? html`<div class="subhead">${title} <span class="muted">${part}</span></div>${table(rows.slice(0, MOST_ROWS))}`
      : nothing;
  });
}

@customElement("lens-run")
export class RunPane extends JobPane {
  static override styles = [controls, pane, form, registerStyles];

  @state() private engine: Engine = "ir";
  /** How many instructions have run, while stepping. */
  @state() private steps: number | undefined;
  @state() private format = "Guess";
  #before: WaveState | null | undefined;

  #run = new Task(this, {
    args: () => [this.request, this.stage, this.values, this.engine, this.steps],
    task: () => this.run(this.engine, this.steps === undefined ? {} : { pause_after: this.steps }),
    onComplete: (value) => emit(this, "lens-step", value?.ran.paused?.offset ?? null),
  });

  #stepTo(steps: number | undefined): void {
    this.#before = this.#run.value?.ran.paused;
    this.steps = steps;
    if (steps !== undefined) this.engine = "gfx1100";
  }

  #toolbar(paused: WaveState | null | undefined): TemplateResult {
    const { steps } = this;
    const hasEnded = steps !== undefined && !paused && this.#run.status !== TaskStatus.PENDING;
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
        ${paused ? html`Wave ${paused.wave}, after ${this.#run.value?.job.pause_after}; next: ${code(paused.instruction)}` : ""}
      </span>
    </div>`;
  }

  override render(): unknown {
    return [
      this.#toolbar(this.#run.value?.ran.paused),
      outcome(
        this.#run,
        ({ sample, job, ran }) => html`<div class="beside">
          <div class="side">${scroller("Inputs", this.jobForm(sample))}</div>
          <div>
            ${scroller("Results", ran.paused ? registers(ran.paused, this.#before, this.format) : results(ran, job))}
            <lens-diagnostics .diagnostics=${ran.diagnostics}></lens-diagnostics>
          </div>
        </div>`,
      ),
    ];
  }
}
