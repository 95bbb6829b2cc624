// What the panes that run a stage share: its job, as a form.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import type { Engine, Job, Ran, Request, Stage } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { textField } from "../components/controls.ts";
import { emit } from "../events.ts";
import { fields, filledJob } from "../workspace/job.ts";

export const form = css`
  .form {
    display: grid;
    grid-template-columns: fit-content(45%) minmax(0, 1fr);
    gap: 3px 8px;
    margin: 8px 0 2px;
  }
  .form > label {
    display: contents;
  }
  .form > label > span {
    overflow: hidden;
    font: var(--code-size) / 24px var(--code-font);
    text-overflow: ellipsis;
  }
`;

export abstract class JobPane extends LitElement {
  @property({ attribute: false }) request: Request | undefined;
  @property({ attribute: false }) stage: Stage | undefined;
  /** The workspace's. */
  @property({ attribute: false }) values: Record<string, string> = {};

  protected setValue(key: string, text: string): void {
    emit(this, "lens-edit", { values: { ...this.values, [key]: text } });
  }

  protected async run(engine: Engine, more: Job = {}): Promise<{ sample: Job; job: Job; ran: Ran } | undefined> {
    const { request, stage, values } = this;
    const sample = request && stage && (await background.call(this, "sampleJob", request, stage));
    if (!sample) return undefined;
    const job = { ...filledJob(sample, values), ...more };
    return { sample, job, ran: await background.call(this, "run", request, engine, job) };
  }

  protected jobForm(sample: Job): TemplateResult {
    const all = fields(sample);
    const others = Object.entries(this.values).filter(([key]) => !all.some((field) => field.key === key));
    const reset = (): void => emit(this, "lens-edit", { values: Object.fromEntries(others) });
    return html`<div class="form">
        ${all.map(({ key, name, sample }) => textField(name, this.values[key] ?? sample, (text) => this.setValue(key, text)))}
      </div>
      ${others.length < Object.keys(this.values).length ? html`<button class="link" @click=${reset}>Use sample values</button>` : nothing}`;
  }
}
