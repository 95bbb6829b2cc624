// Runs the captured stage for some steps, each on what the one before captured, and shows the values and their plot.

import { Task } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import type { Job, Port, Ran, Xfb } from "../../pkg/shaderlens.js";
import { asChoices, type Changed, type Content, copy, picker, scroller } from "../components/controls.ts";
import { code, table } from "../components/table.ts";
import { emit, replace } from "../events.ts";
import { numeric } from "../layout/scalars.ts";
import { controls, pane, sideBelowWhenNarrow } from "../styles.ts";
import { type Field, readField, withText } from "../values/fields.ts";
import { showData, ValueError } from "../values/text.ts";
import { type Captured, capturedOf, valuesAt } from "./captured.ts";
import { form } from "./form-pane.ts";
import { JobPane, type JobResult } from "./job-pane.ts";
import "./particle-plot.ts";
import { taskView } from "./task-view.ts";

const MOST_ROWS = 64;
const SCATTERED_VERTICES = 128;

const STEPS: Field<number> = {
  key: "vert job steps",
  name: "steps",
  sample: "1",
  declaration: "",
  parse(text) {
    if (!/^\s*[1-9]\d*\s*$/.test(text)) throw new ValueError("it takes a whole number from 1");
    return Number(text);
  },
};

const feedKey = (input: string): string => `vert feedback ${input}`;

/** Floats from −1 to 1, and integers below 1000. They are the same each time. */
function scattered({ glsl_type, location }: Port): string {
  const { kind, rows, columns } = numeric(glsl_type);
  let state = location + 1;
  const scalar = (): string => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const fraction = state / 2 ** 32;
    return kind === "float" ? (2 * fraction - 1).toFixed(2) : String(Math.floor(1000 * fraction));
  };
  return Array.from({ length: SCATTERED_VERTICES * rows * columns }, scalar).join(" ");
}

function valuesTable(captured: Captured[], step: number): TemplateResult {
  const vertices = Math.max(...captured.map(({ vertices }) => vertices));
  // The space keeps the heading apart from a varying of the same name.
  const rows = Array.from({ length: Math.min(vertices, MOST_ROWS) }, (_, vertex) => ({
    "Vertex ": vertex,
    ...Object.fromEntries(captured.map((varying) => [varying.name, code(showData(valuesAt(varying, step, vertex)))])),
  }));
  const rest =
    vertices > MOST_ROWS ? html`<span class="muted">The first ${MOST_ROWS} of ${vertices} vertices.</span>` : nothing;
  return html`<div role="group" aria-label="Captured values">${vertices > 0 ? table(rows) : "No vertex was captured."}${rest}</div>`;
}

@customElement("lens-feedback-run")
export class FeedbackRun extends JobPane {
  static override styles = [
    controls,
    pane,
    form,
    css`
      .actions {
        display: flex;
        flex-wrap: wrap;
        gap: 0 12px;
      }
      .step input {
        flex: 1;
        max-width: 320px;
      }
      .step {
        padding-bottom: 0;
      }
      .results {
        display: flex;
        flex-wrap: wrap;
        align-items: start;
        gap: 0 20px;
      }
      lens-xfb-map {
        display: block;
      }
    `,
    sideBelowWhenNarrow(28),
  ];

  @property({ attribute: false }) xfb: Xfb | null | undefined;
  /** Counting from 1. Unset, it is the last. */
  @state() private step: number | undefined;

  protected override readonly jobTask = new Task(this, {
    args: () => this.inputs,
    task: async () => {
      const { xfb } = this;
      const result = await this.run("ir", this.#feeding());
      return result && { ...result, captured: result.ran && xfb ? capturedOf(result.ran, xfb) : [] };
    },
  });

  /** Only a vertex shader can be fed what it has captured. */
  protected override get fields(): Field[] {
    return this.stage === "vert" ? [STEPS, ...super.fields] : super.fields;
  }

  get #vertexInputs(): Port[] {
    return this.stage === "vert" ? (this.layout?.inputs.filter(({ stage }) => stage === "vert") ?? []) : [];
  }

  get #varyingNames(): string[] {
    return this.xfb?.varyings.map(({ name }) => name) ?? [];
  }

  /** A pair whose varying is no longer captured gives way to the compiler's choice. */
  #feeding(): Job {
    if (this.stage !== "vert") return {};
    const feedback: Record<string, string> = {};
    for (const { name } of this.#vertexInputs) {
      const chosen = this.values[feedKey(name)];
      if (chosen !== undefined && ["", ...this.#varyingNames].includes(chosen)) feedback[name] = chosen;
    }
    return { steps: readField(this.texts, STEPS).value ?? 1, feedback };
  }

  #scatter(): void {
    let { texts } = this;
    for (const field of this.fields) {
      const input = this.#vertexInputs.find(({ name }) => field.key === `vert inputs ${name}`);
      if (input) texts = withText(texts, field, scattered(input));
      if (field.key === "vert job vertices") texts = withText(texts, field, String(SCATTERED_VERTICES));
    }
    replace(this, texts, `The inputs now hold ${SCATTERED_VERTICES} scattered vertices.`);
  }

  #pairs(job: Job | undefined, ran: Ran | undefined): Content {
    if ((job?.steps ?? 1) === 1) return nothing;
    const choices = { "": "Nothing: it stays", ...asChoices(this.#varyingNames) };
    const pair = ({ name }: Port): TemplateResult => {
      const pick = (varying: string): void =>
        emit(this, "lens-edit", { values: { ...this.values, [feedKey(name)]: varying } });
      return picker(`${name} from`, choices, job?.feedback?.[name] ?? ran?.feedback[name] ?? "", pick);
    };
    return html`<div class="subhead">In the next step</div><div class="form">${this.#vertexInputs.map(pair)}</div>`;
  }

  #side({ job, ran }: JobResult): TemplateResult {
    const scatter = html`<button class="link" @click=${this.#scatter}>Scatter ${SCATTERED_VERTICES} vertices</button>`;
    const copyJob = html`<button class="link" @click=${() => copy(this, "the job", JSON.stringify(job))}>Copy the job</button>`;
    return html`${this.jobForm()}
      <div class="actions">${this.#vertexInputs.length > 0 ? scatter : nothing}${job ? copyJob : nothing}</div>
      ${this.#pairs(job, ran)}`;
  }

  #results(captured: Captured[]): TemplateResult {
    const steps = captured[0]?.steps.length ?? 0;
    const step = Math.min(this.step ?? steps, steps);
    const slide = ({ target }: Changed<HTMLInputElement>): void => {
      this.step = target.valueAsNumber < steps ? target.valueAsNumber : undefined;
    };
    const slider = html`<div class="toolbar step">
      <input type="range" aria-label="Step" min="1" max=${steps} .value=${live(String(step))} @input=${slide} />
      <span class="muted">Step ${step} of ${steps}</span>
    </div>`;
    const plot = html`<lens-particle-plot .captured=${captured} .step=${step - 1}></lens-particle-plot>`;
    const content = html`<div class="results">${steps > 1 ? plot : nothing}${steps > 0 ? valuesTable(captured, step - 1) : nothing}</div>
      <lens-xfb-map inline .xfb=${this.xfb}></lens-xfb-map>`;
    return html`${steps > 1 ? slider : nothing}${scroller("Results", content)}${this.jobDiagnostics()}`;
  }

  override render(): unknown {
    return taskView(
      this.jobTask,
      (result) => html`<div class="beside">
        <div class="side">${scroller("Inputs", this.#side(result))}</div>
        <div>${this.#results(result.captured)}</div>
      </div>`,
    );
  }
}
