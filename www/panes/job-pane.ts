// What the panes that run a stage share: its job, as a form.

import type { Task } from "@lit/task";
import { html, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import type { Diagnostic, Engine, Job, Layout, Ran } from "../../pkg/shaderlens.js";
import { background, Superseded } from "../compiler/client.ts";
import { diagnosticOf } from "../errors.ts";
import type { Field } from "../values/fields.ts";
import { filledJob, type JobField, jobFields } from "../values/job.ts";
import { FormPane } from "./form-pane.ts";

export interface JobResult {
  fields: JobField[];
  layout: Layout;
  /** There is none if a field has an error. */
  job?: Job;
  /** There is none if there is no job, or the engine gave no answer. */
  ran?: Ran;
  diagnostics: Diagnostic[];
}

export abstract class JobPane extends FormPane {
  /** Of `request`. */
  @property({ attribute: false }) layout: Layout | null | undefined;

  protected abstract readonly jobTask: Task<readonly unknown[], JobResult | undefined>;

  protected override get fields(): Field[] {
    return this.jobTask.value?.fields ?? [];
  }

  /** What `run` depends on. */
  protected get inputs(): unknown[] {
    return [this.request, this.stage, this.values, this.declarations];
  }

  protected async run(engine: Engine, more: Job = {}): Promise<JobResult | undefined> {
    const { request, stage, layout, texts } = this;
    const sample = request && stage && (await background.call(this, "sampleJob", request, stage));
    if (!sample || !layout) return undefined;
    const fields = jobFields(sample, layout);
    const filled = filledJob(sample, fields, texts);
    if (!filled) return { fields, layout, diagnostics: [] };
    const job = { ...filled, ...more };
    try {
      const ran = await background.call(this, "run", request, engine, job);
      return { fields, layout, job, ran, diagnostics: ran.diagnostics };
    } catch (error) {
      if (error instanceof Superseded) throw error;
      // The form must stay, since a value in it may be what made the run too long.
      return { fields, layout, job, diagnostics: [diagnosticOf(error)] };
    }
  }

  protected jobForm(): TemplateResult {
    return html`<div class="form">${this.fields.map((field) => this.field(field))}</div>${this.resetButton()}`;
  }

  protected jobDiagnostics(): TemplateResult {
    return html`<lens-diagnostics .diagnostics=${this.current(this.jobTask)?.diagnostics}></lens-diagnostics>`;
  }
}
