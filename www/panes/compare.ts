// The present result beside a pinned one: what it costs, what differs, and whether both compute the same.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { StageOutput, TargetInfo } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { metricOf } from "../compiler/metrics.ts";
import { action, checkbox, empty, picker, prose, scroller } from "../components/controls.ts";
import { withoutHeader } from "../languages/assembly.ts";
import { signed } from "../words.ts";
import { SETTINGS } from "../workspace/settings.ts";
import { findTarget, withDefaults } from "../workspace/targets.ts";
import type { ListingKey } from "./list.ts";
import "../components/diff.ts";
import { type Row, table } from "../components/table.ts";
import { emit, replace } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { isSame, type Program, programOf } from "../workspace/format.ts";
import { toRequest } from "../workspace/request.ts";
import { ProgramPane } from "./program-pane.ts";
import { taskView } from "./task-view.ts";
import { verdicts } from "./verdicts.ts";

const INTRODUCTION =
  "Pin a result, then change an option, the preset or the source, to see what the change costs and whether both compute the same.";

function change(amount: number, moreIsBetter: boolean): TemplateResult {
  if (amount === 0) return html`<span class="muted">same</span>`;
  const isBetter = moreIsBetter ? amount > 0 : amount < 0;
  return html`<span class=${isBetter ? "better" : "worse"}>${signed(amount)}</span>`;
}

/** The headline's figures come first. Left out are those that are zero in both, and those that one side's target lacks. */
function metricRows(before: StageOutput, after: StageOutput, { metrics }: TargetInfo): Row[] {
  const ordered = [...metrics.filter((each) => each.is_headline), ...metrics.filter((each) => !each.is_headline)];
  const rows: Row[] = [];
  for (const { name, label, summary, more_is_better } of ordered) {
    const pinned = metricOf(before, name);
    const now = metricOf(after, name);
    if (pinned === undefined || now === undefined) continue;
    if (pinned === 0 && now === 0) continue;
    rows.push({
      Figure: html`<span title=${summary}>${label}</span>`,
      Pinned: pinned,
      Now: now,
      Change: change(now - pinned, more_is_better),
    });
  }
  return rows;
}

function describeChanges(pinned: Program, program: Program, targets: TargetInfo[]): string {
  const before = { ...pinned, ...withDefaults(pinned, targets) };
  const now = { ...program, ...withDefaults(program, targets) };
  const changed = isSame(before.files, now.files) ? [] : ["the source"];
  for (const { key, noun } of SETTINGS) {
    if (key !== "options" && !isSame(before[key], now[key])) changed.push(noun);
  }
  for (const name of Object.keys({ ...before.options, ...now.options })) {
    if (before.options[name] !== now.options[name]) changed.push(`\`${name}\``);
  }
  return changed.length > 0 ? `Changed: ${changed.join(", ")}.` : "Now change an option, the preset or the source.";
}

@customElement("lens-compare")
export class ComparePane extends ProgramPane {
  static override styles = [
    controls,
    pane,
    css`
      p {
        margin: 6px 0;
      }
    `,
  ];

  @property({ attribute: false }) targets: TargetInfo[] = [];
  @property({ attribute: false }) program!: Program;
  @property({ attribute: false }) pinned: Program | null = null;
  /** The program does not compile, so `output` is of an earlier one. */
  @property({ type: Boolean }) hasErrors = false;
  @property({ attribute: false }) output: StageOutput | undefined;
  @state() private listing: ListingKey = "asm";
  @state() private isLoose = true;

  #before: Task<[Program | null], StageOutput[] | undefined> = new Task(this, {
    args: () => [this.pinned],
    task: async ([pinned]) =>
      pinned ? (await background.call(this.#before, "compile", toRequest(pinned))).stages : undefined,
  });
  #verdict = new Task(this, {
    args: () => [this.pinned, this.request] as const,
    task: ([pinned, request]) => pinned && request && background.call(this, "compare", toRequest(pinned), request),
  });

  /** Without the statistics at the head of the assembly, which the table has. */
  #code(output: StageOutput, target: TargetInfo | undefined): string {
    return this.listing === "ir" ? (output.ir ?? "") : withoutHeader(output.asm ?? "", target);
  }

  #diff(before: string, after: string): TemplateResult {
    const language = this.listing === "ir" ? "ir" : "assembly";
    return html`<lens-diff
      .target=${this.target}
      .beforeLanguage=${language}
      .afterLanguage=${language}
      .loose=${this.isLoose}
      .beforeText=${before}
      .afterText=${after}
    ></lens-diff>`;
  }

  #comparison(pinned: Program, stages: StageOutput[]): TemplateResult {
    const { output, target } = this;
    const before = stages.find(({ stage }) => stage === output?.stage);
    if (this.hasErrors) return empty("The program does not compile, so there is nothing to compare.");
    if (!before || !output) return empty("The pinned program has no such stage, or does not compile.");
    const verdict =
      this.outdated || this.#verdict.status === TaskStatus.PENDING
        ? html`<span class="muted">Verifying…</span>`
        : taskView(this.#verdict, verdicts);
    const rows = target ? metricRows(before, output, target) : [];
    const summary = html`<p role="status">${verdict}</p>
      ${rows.length > 0 ? table(rows) : nothing}
      <p class="muted">${prose(describeChanges(pinned, this.program, this.targets))}</p>`;
    return html`<div class="beside">
      <div class="side">${scroller("Summary", summary)}</div>
      <div>${this.#diff(this.#code(before, findTarget(this.targets, pinned.target)), this.#code(output, target))}</div>
    </div>`;
  }

  #pin(): void {
    const pinned = programOf(this.program);
    if (this.pinned && !isSame(this.pinned, pinned)) replace(this, { pinned }, "Replaced the pinned program.");
    else emit(this, "lens-edit", { pinned });
  }

  #swap(pinned: Program): void {
    emit(this, "lens-edit", { ...pinned, active: 0, pinned: programOf(this.program) });
  }

  override render(): TemplateResult {
    const { pinned } = this;
    const unpin = (): void => replace(this, { pinned: null }, "Removed the pinned program.");
    const view = html`${picker("Compare", { asm: "Assembly", ir: "IR" }, this.listing, (listing) => (this.listing = listing as ListingKey))}
      ${checkbox("Ignore numbering", this.isLoose, (isOn) => (this.isLoose = isOn))}`;
    return html`<div class="toolbar">
        <span class="buttons">
          ${action("Pin this result", () => this.#pin())}
          ${pinned ? [action("Unpin", unpin), action("Swap", () => this.#swap(pinned))] : nothing}
        </span>
        ${pinned ? view : nothing}
      </div>
      ${pinned ? taskView(this.#before, (stages) => this.#comparison(pinned, stages)) : empty(INTRODUCTION)}`;
  }
}
