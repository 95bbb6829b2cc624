// What the profiler and the debugger share: the job that they run, which is the preview's frame or a form, and the notes
// that they add to the source.

import { Task } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { property, query, state } from "lit/decorators.js";
import type { Diagnostic, Job, Request } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { type Content, picker, scroller } from "../components/controls.ts";
import type { Annotation } from "../editor/marks.ts";
import { diagnosticOf } from "../errors.ts";
import { emit } from "../events.ts";
import { FormPane } from "../panes/form-pane.ts";
import type { PaneContext } from "../panes/list.ts";
import type { PreviewPane } from "../panes/preview.ts";
import "../panes/preview.ts";
import { isSameJob } from "../preview/job.ts";
import type { Overlay } from "../preview/overlay.ts";
import { filledJob, type JobField, jobFields } from "../values/job.ts";

/** A job, and the program that it is for. */
export interface Work {
  request: Request;
  job: Job;
}

const INPUTS = { preview: "The preview's", typed: "Typed values" };
const MESH_NOTE = "The inputs are ramps across the frame, and not the mesh's. Typed values can set them.";

export const inspecting = css`
  progress {
    width: 80px;
    height: 8px;
  }
  .beside > .side {
    flex-basis: min(300px, 38%);
  }
  .legend {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 6px;
    padding: 0 12px 4px;
    font-size: 12px;
    color: var(--muted);
    background: var(--bar);
  }
  .number {
    text-align: end;
  }
  .scroll p {
    margin: 6px 0;
  }
  p .link {
    min-height: 0;
  }
  td button {
    min-width: 24px;
    min-height: 24px;
    text-align: inherit;
  }
  th,
  td {
    padding-block: 0;
    line-height: 24px;
  }
  /* On a phone the pane scrolls as a whole, since its parts would each be too small to use. */
  @container (max-width: 620px) {
    .beside {
      overflow-y: auto;
    }
    .beside > *,
    .beside > .side {
      flex: none;
      max-height: none;
    }
    .beside .scroll {
      flex: none;
    }
    lens-preview {
      flex: none;
      height: 150px;
    }
  }
`;

export abstract class InspectingPane extends FormPane {
  @property({ attribute: false }) context!: PaneContext;

  @state() private wantsTypedValues = false;
  @state() private frame: Work | undefined;
  @state() private hasBadPreviewField = false;
  @query("lens-preview") protected preview!: PreviewPane | null;

  #toldAnnotation: Annotation | undefined;

  #form = new Task(this, {
    args: () => [this.request, this.stage, this.values, this.declarations, this.usesPreview] as const,
    task: async ([request, stage]): Promise<{ fields: JobField[]; work?: Work } | undefined> => {
      const layout = this.context.session.shown?.layout;
      if (this.usesPreview || !request || !stage || !layout) return undefined;
      const sample = await background.call(this.#formCaller, "sampleJob", request, stage);
      if (!sample) return undefined;
      const fields = jobFields(sample, layout);
      const job = filledJob(sample, fields, this.texts);
      return { fields, work: job && { request, job } };
    },
  });
  #formCaller = {};

  /** It must be the same object for as long as it says the same. */
  protected abstract get annotation(): Annotation;

  protected get usesPreview(): boolean {
    return this.stage === "frag" && !this.wantsTypedValues;
  }

  /** It is the same object until the program or an input changes. There is none while a field cannot be read. */
  protected get work(): Work | undefined {
    const work = this.usesPreview ? this.frame : this.#form.value?.work;
    return work?.request === this.request ? work : undefined;
  }

  protected override get fields(): JobField[] {
    return this.#form.value?.fields ?? [];
  }

  /** What to say while there is no work. */
  protected get waitingWords(): string {
    if (this.usesPreview && this.hasBadPreviewField) return "It runs once every field in Preview can be read.";
    const hasBadField = !this.usesPreview && this.#form.value && !this.#form.value.work;
    return hasBadField ? "It runs once every field can be read." : "Working…";
  }

  protected get jobDiagnostics(): Diagnostic[] {
    return this.#form.error ? [diagnosticOf(this.#form.error)] : [];
  }

  #takeFrame(): void {
    const { request } = this;
    const job = this.preview?.job();
    this.hasBadPreviewField = !!this.preview?.hasBadField;
    if (this.hasBadPreviewField) this.frame = undefined;
    if (!request || !job) return;
    // The preview also tells of changes that leave its job as it was.
    if (request === this.frame?.request && isSameJob(job, this.frame.job)) return;
    this.frame = { request, job };
  }

  protected inputsPicker(): Content {
    if (this.stage !== "frag") return nothing;
    const pick = (choice: string): void => {
      this.wantsTypedValues = choice === "typed";
    };
    return picker("Inputs", INPUTS, this.wantsTypedValues ? "typed" : "preview", pick);
  }

  protected side(overlay: Overlay | undefined, below: Content): TemplateResult {
    if (!this.usesPreview) {
      const fields = html`<div class="form">${this.fields.map((field) => this.field(field))}</div>${this.resetButton()}`;
      return html`<div class="side" ?hidden=${this.fields.length === 0}>${scroller("Inputs", fields)}${below}</div>`;
    }
    return html`<div class="side">
      <lens-preview bare .source=${this.context} .overlay=${overlay} @lens-frame=${this.#takeFrame}></lens-preview>
      ${this.preview?.hasMesh ? html`<div class="legend">${MESH_NOTE}</div>` : nothing} ${below}
    </div>`;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    // Another pane may have annotated the source meanwhile.
    this.#toldAnnotation = undefined;
    this.requestUpdate();
  }

  override willUpdate(): void {
    const { workspace, session, output } = this.context;
    this.request = session.shownRequest;
    this.target = session.shownTarget;
    this.stage = output?.stage;
    this.outdated = !session.isCurrent;
    this.values = workspace.values;
    this.declarations = workspace.declarations;
  }

  override updated(): void {
    super.updated();
    const { annotation } = this;
    if (annotation === this.#toldAnnotation || !this.isConnected) return;
    this.#toldAnnotation = annotation;
    emit(this, "lens-annotate", annotation);
  }
}
