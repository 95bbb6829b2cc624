// Follows one pixel, vertex or invocation through the source, and marks the pixels that have a fault.

import { Task } from "@lit/task";
import { css, html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { customElement, state } from "lit/decorators.js";
import type {
  Debugged,
  DebugSubject,
  Diagnostic,
  FaultSource,
  Finding,
  Request,
  Scanned,
} from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { LongCall } from "../compiler/long-call.ts";
import { action, type Content, numberField, prose, scroller } from "../components/controls.ts";
import { code } from "../components/table.ts";
import type { Annotation } from "../editor/marks.ts";
import { diagnosticOf } from "../errors.ts";
import { emit, type LensEvent } from "../events.ts";
import { InspectingPane, inspecting, type Work } from "../inspect/inspecting-pane.ts";
import { overlayOf, swatch } from "../inspect/marks.ts";
import { figure, lastResult, percent, placeButton, progressBar } from "../inspect/parts.ts";
import { stepControls, stepTables } from "../inspect/stepper.ts";
import { notesAt } from "../inspect/steps.ts";
import type { Pixel } from "../preview/overlay.ts";
import { controls, pane } from "../styles.ts";
import { form } from "./form-pane.ts";
import { taskView } from "./task-view.ts";

const MOST_MESSAGES = 200;
const LAST_INVOCATION = 2 ** 32 - 1;

/** The assignment that takes a finding's value, or else the last before it. */
const stepOf = ({ step }: Finding, { steps }: Debugged): number => Math.min(step, steps.length - 1);

@customElement("lens-debug")
export class DebugPane extends InspectingPane {
  static override styles = [
    controls,
    pane,
    form,
    inspecting,
    css`
      input[type="number"] {
        width: 72px;
      }
      .steps {
        border-bottom: 1px solid var(--rule);
      }
      .steps select {
        max-width: 130px;
      }
      .steps input {
        flex: 1 1 60px;
        min-width: 0;
        height: 24px;
        margin: 0;
      }
      .tables {
        display: flex;
        flex-wrap: wrap;
        align-items: start;
        gap: 0 24px;
      }
      caption {
        text-align: start;
        white-space: nowrap;
      }
      .tables table {
        margin-top: 0;
      }
      td:first-child {
        padding-left: 4px;
      }
      [aria-current] {
        background: var(--linked);
      }
      .faults {
        display: flex;
        flex: none;
        max-height: 108px;
        border-top: 1px solid var(--rule);
      }
      .faults .scroll {
        flex: 1;
        padding-bottom: 0;
      }
      .faults table {
        margin: 0;
      }
      .swatch {
        display: inline-block;
        width: 10px;
        height: 10px;
        margin-right: 5px;
        border-radius: 2px;
      }
      .finding {
        overflow-wrap: anywhere;
      }
      .finding strong {
        font-weight: 600;
      }
    `,
  ];

  /** For typed values. The preview keeps the pixel that was picked in it. */
  @state() private typedPixel: Pixel = { x: 0, y: 0 };
  @state() private invocation = 0;
  /** There is none until the user has moved from where a result opens. */
  @state() private cursor: { of: Debugged; at: number } | undefined;

  #scan = new LongCall(this, "scanFrame");
  #scannedWork: Work | undefined;

  #debugging = new Task(this, {
    args: () => [this.work, this.#pixel?.x, this.#pixel?.y, this.invocation] as const,
    task: ([work]) => work && background.call(this, "debug", work.request, work.job, this.#subject),
  });

  #overlay = lastResult((scanned: Scanned | undefined, size: [number, number] | null | undefined) =>
    scanned && size ? overlayOf(scanned, size) : undefined,
  );

  #annotation = lastResult(
    (request: Request | undefined, debugged: Debugged | undefined, at: number): Annotation => ({
      pane: "debug",
      request,
      notes: (file) => notesAt(debugged?.steps ?? [], at, file),
    }),
  );

  protected override get annotation(): Annotation {
    const debugged = this.current(this.#debugging);
    return this.#annotation(this.request, debugged, debugged ? this.#at(debugged) : 0);
  }

  /** There is none unless the stage is a fragment shader. */
  get #pixel(): Pixel | undefined {
    const size = this.work?.job.size;
    if (!size) return undefined;
    const [width, height] = size;
    const { x, y } = this.usesPreview ? (this.preview?.picked ?? { x: width >> 1, y: height >> 1 }) : this.typedPixel;
    return { x: Math.max(0, Math.min(x, width - 1)), y: Math.max(0, Math.min(y, height - 1)) };
  }

  get #subject(): DebugSubject {
    const pixel = this.#pixel;
    return pixel ? { pixel: [pixel.x, pixel.y] } : { invocation: this.invocation };
  }

  #pick(pixel: Pixel): void {
    if (this.preview) this.preview.picked = pixel;
    this.typedPixel = pixel;
  }

  /** A result opens where its first NaN is made, or else at its end. */
  #at(debugged: Debugged): number {
    if (this.cursor?.of === debugged) return this.cursor.at;
    return debugged.first_nan ? stepOf(debugged.first_nan, debugged) : debugged.steps.length - 1;
  }

  #go(debugged: Debugged, at: number): void {
    this.cursor = { of: debugged, at };
    const step = debugged.steps[at];
    if (step && !this.outdated) emit(this, "lens-select", { file: step.file, from: step.line, to: step.line });
  }

  #subjectFields(): TemplateResult {
    if (this.stage !== "frag") {
      const label = this.stage === "vert" || this.stage === "tese" ? "Vertex" : "Invocation";
      const range = { min: 0, max: LAST_INVOCATION };
      const field = numberField(label, this.invocation, range, (number) => (this.invocation = number));
      return html`<label><span>${label}</span>${field}</label>`;
    }
    const { x, y } = this.#pixel ?? this.typedPixel;
    const [width, height] = this.work?.job.size ?? [x + 1, y + 1];
    return html`<span class="buttons">
      <span class="muted">Pixel</span>
      ${numberField("Column", x, { min: 0, max: width - 1 }, (x) => this.#pick({ x, y }))}
      ${numberField("Row", y, { min: 0, max: height - 1 }, (y) => this.#pick({ x, y }))}
    </span>`;
  }

  #scanButton(): TemplateResult {
    const { work } = this;
    if (this.#scan.status === "running") return action("Cancel", () => this.#scan.cancel());
    if (this.#scan.status !== "idle") return action("Clear the marks", () => this.#scan.clear());
    const start = (): void => {
      this.#scannedWork = work;
      if (work) this.#scan.start(work.request, work.job);
    };
    return action("Mark faulty pixels", start, !!work);
  }

  #scanResults(): Content {
    const scanned = this.#scan.value;
    if (!scanned?.ok) return nothing;
    const extent = scanned.share < 1 ? `in ${percent(scanned.share)} of the frame` : "in the whole frame";
    const row = (source: FaultSource): TemplateResult => {
      const [x, y] = source.pixel;
      return html`<tr>
        <td>${swatch(source.kind)}</td>
        <td class="number">${figure(source.pixels)}</td>
        <td class="number">${placeButton(this, source)}</td>
        <td><button class="link" @click=${() => this.#pick({ x, y })}>pixel ${x}, ${y}</button></td>
      </tr>`;
    };
    const isBusy = this.#scan.status === "running";
    if (scanned.sources.length === 0)
      return html`<p role="status" aria-busy=${isBusy}>No pixel has a fault ${extent}.</p>`;
    return html`<table aria-busy=${isBusy}>
      <caption class="subhead">Faulty pixels <span class="muted">${extent}</span></caption>
      <thead><tr>${["Fault", "Pixels", "Line", "Example"].map((text) => html`<th scope="col">${text}</th>`)}</tr></thead>
      <tbody>${scanned.sources.map(row)}</tbody>
    </table>`;
  }

  #scanBox(): Content {
    return this.#scan.value?.ok
      ? html`<div class="faults">${scroller("Faulty pixels", this.#scanResults())}</div>`
      : nothing;
  }

  #findings(debugged: Debugged): unknown {
    const { first_nan, first_infinity, first_undefined, discarded } = debugged;
    const finding = (title: string, found: Finding | null): Content => {
      if (!found) return nothing;
      const jump = (): void => {
        this.#go(debugged, stepOf(found, debugged));
        if (found.location) emit(this, "lens-reveal", found.location);
      };
      const iteration = found.iterations.length > 0 ? `, iteration ${found.iterations.join(".")}` : "";
      return html`<p class="finding">
        <strong class=${found === first_nan ? "worse" : "warning"}>${title}</strong>
        <button class="link" @click=${jump}>line ${found.line}${iteration}</button>: ${prose(found.message)}.
      </p>`;
    };
    const isClean = debugged.ok && !first_nan && !first_infinity && !first_undefined;
    return [
      finding("First NaN,", first_nan),
      finding("First undefined value,", first_undefined),
      finding("First infinity,", first_infinity),
      isClean ? html`<p class="muted">No NaN, infinity or undefined value arises in ${debugged.subject}.</p>` : nothing,
      discarded ? html`<p>It is discarded at ${placeButton(this, discarded, `line ${discarded.line}`)}.</p>` : nothing,
    ];
  }

  #printed({ printed }: Debugged): Content {
    if (printed.length === 0) return nothing;
    const rows = printed
      .slice(0, MOST_MESSAGES)
      .map(
        (message) => html`<tr><td class="number">${placeButton(this, message)}</td><td>${code(message.text)}</td></tr>`,
      );
    const part = printed.length > MOST_MESSAGES ? `the first ${MOST_MESSAGES}` : "";
    return html`<table>
      <caption class="subhead">Printed <span class="muted">${part}</span></caption>
      <thead><tr><th scope="col">Line</th><th scope="col">Text</th></tr></thead>
      <tbody>${rows}</tbody>
    </table>`;
  }

  #result(debugged: Debugged): TemplateResult {
    const { steps, omitted_steps } = debugged;
    const stepping = { steps, at: this.#at(debugged), go: (to: number) => this.#go(debugged, to) };
    const omitted = html`<p class="muted">${figure(omitted_steps)} later assignments are left out.</p>`;
    const content = html`${this.outdated ? nothing : this.#findings(debugged)}
      ${steps.length > 0 ? stepTables(stepping) : nothing} ${omitted_steps > 0 ? omitted : nothing}
      ${this.#printed(debugged)}`;
    return html`${steps.length > 0 ? stepControls(stepping) : nothing} ${scroller("Values", content)}`;
  }

  get #diagnostics(): Diagnostic[] {
    const all = [...(this.current(this.#debugging)?.diagnostics ?? []), ...(this.#scan.value?.diagnostics ?? [])];
    // The editor has those of the source.
    const own = all.filter(({ severity, location }) => severity === "error" || !location);
    return [
      ...this.jobDiagnostics,
      ...own,
      ...(this.#scan.status === "failed" ? [diagnosticOf(this.#scan.error)] : []),
    ];
  }

  override willUpdate(): void {
    super.willUpdate();
    if (this.#scan.status !== "idle" && this.work !== this.#scannedWork) this.#scan.clear();
    const pixel = this.#pixel;
    if (pixel && this.preview && !this.preview.picked) this.preview.picked = pixel;
  }

  override updated(changed?: PropertyValues): void {
    super.updated();
    const content = this.renderRoot.querySelector('.scroll[aria-label="Values"]');
    // On a phone the whole pane would scroll, and take the buttons from under the finger.
    const canScroll = content && content.scrollHeight > content.clientHeight;
    if (changed?.has("cursor") && canScroll)
      content.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  override render(): TemplateResult {
    const overlay = this.#overlay(this.#scan.value, this.work?.job.size);
    const result = this.work
      ? taskView(this.#debugging, (debugged) => this.#result(debugged))
      : html`<p class="empty">${this.waitingWords}</p>`;
    return html`<div class="toolbar">
        ${this.#subjectFields()} ${this.stage === "frag" ? this.#scanButton() : nothing} ${this.inputsPicker()}
        ${progressBar(this.#scan, "Pixels")}
      </div>
      <div class="beside" @lens-pixel=${({ detail }: LensEvent<"lens-pixel">) => this.#pick(detail)}>
        ${this.side(overlay, this.#scanBox())}
        <div>${result}<lens-diagnostics .diagnostics=${this.#diagnostics}></lens-diagnostics></div>
      </div>`;
  }
}
