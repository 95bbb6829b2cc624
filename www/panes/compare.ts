// The present result beside a pinned one: what it costs, what differs, and whether both compute the same.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Emit, Request, StageOutput, TargetInfo } from "../../pkg/shaderlens.js";
import { background, type Catalogue } from "../compiler/client.ts";
import { metricOf } from "../compiler/metrics.ts";
import { checkbox, empty, picker, prose, scroller } from "../components/controls.ts";
import { withoutHeader, withoutNumbering } from "../languages/assembly.ts";
import { plain, signed } from "../words.ts";
import { SETTINGS } from "../workspace/settings.ts";
import { findTarget, withDefaults } from "../workspace/targets.ts";
import "../components/diff.ts";
import { type Row, table } from "../components/table.ts";
import { controls, pane } from "../styles.ts";
import { isSame, type Program } from "../workspace/format.ts";
import { toRequest } from "../workspace/request.ts";
import { pinButtons } from "./pin.ts";
import { ProgramPane } from "./program-pane.ts";
import { taskView } from "./task-view.ts";
import { verdicts } from "./verdicts.ts";

const INTRODUCTION =
  "Pin a result, then change an option, the preset or the source, to see what the change costs and whether both compute the same.";

/** What the diff can be of. Until the user chooses, it is of the first that differs. */
const LISTINGS = {
  asm: { label: "Assembly", language: "assembly" },
  ir: { label: "IR", language: "ir" },
  wgsl: { label: "WGSL", language: "wgsl" },
  glsl: { label: "GLSL", language: "glsl" },
} as const;

type Listing = keyof typeof LISTINGS;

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
      Figure: html`<span title=${plain(summary)}>${label}</span>`,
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

  @property({ attribute: false }) catalogue!: Catalogue;
  @property({ attribute: false }) program!: Program;
  @property({ attribute: false }) pinned: Program | null = null;
  /** The program does not compile, so `output` is of an earlier one. */
  @property({ type: Boolean }) hasErrors = false;
  @property({ attribute: false }) output: StageOutput | undefined;
  @state() private chosen: Listing | undefined;
  @state() private isLoose = true;

  #before: Task<[Program | null, string | undefined], StageOutput[] | undefined> = new Task(this, {
    args: () => [this.pinned, this.#shownFile],
    task: async ([pinned, file]) =>
      pinned ? (await background.call(this.#before, "compile", toRequest(pinned, file))).stages : undefined,
  });
  #verdict = new Task(this, {
    args: () => [this.pinned, this.request] as const,
    task: ([pinned, request]) =>
      pinned && request && background.call(this, "compare", toRequest(pinned, this.#shownFile), request),
  });
  /** Both programs in another language, which is written only when it is asked for. */
  #written: Task<[Program | null, Request | undefined, Listing, string | undefined], string[] | undefined> = new Task(
    this,
    {
      args: () => [this.pinned, this.request, this.#listing, this.output?.stage],
      task: async ([pinned, request, language, stage]) => {
        if (!pinned || !request || language === "asm" || language === "ir") return undefined;
        const texts: string[] = [];
        for (const side of [toRequest(pinned, this.#shownFile), request]) {
          const emit: Emit[] = [language];
          const { stages, diagnostics } = await background.call(this.#written, "compile", { ...side, emit });
          const text = stages.find((output) => output.stage === stage)?.[language];
          if (!text) throw new Error(diagnostics.find(({ severity }) => severity === "error")?.message);
          texts.push(text);
        }
        return texts;
      },
    },
  );

  /** Of a Shadertoy's passes, the pinned program has the same one compiled. */
  get #shownFile(): string | undefined {
    return this.request?.sources?.[0]?.name;
  }

  get #pinnedOutput(): StageOutput | undefined {
    return this.#before.value?.find(({ stage }) => stage === this.output?.stage);
  }

  get #listing(): Listing {
    const { pinned, program, output } = this;
    const before = this.#pinnedOutput;
    if (this.chosen || !pinned || !before || !output) return this.chosen ?? "asm";
    const unnumbered = (stage: StageOutput): string =>
      withoutNumbering(withoutHeader(stage.asm ?? "", this.target), this.target).join("\n");
    if (unnumbered(before) !== unnumbered(output)) return "asm";
    if (before.ir !== output.ir) return "ir";
    const changesExports = this.catalogue.options.some(
      ({ name, side }) => side === "export" && pinned.options[name] !== program.options[name],
    );
    return changesExports ? "wgsl" : "asm";
  }

  #diff(pinned: Program, before: StageOutput, after: StageOutput): unknown {
    const listing = this.#listing;
    const { language } = LISTINGS[listing];
    const diff = ([beforeText = "", afterText = ""]: (string | undefined)[]): TemplateResult => html`<lens-diff
      .target=${this.target}
      .beforeLanguage=${language}
      .afterLanguage=${language}
      .loose=${this.isLoose}
      .beforeText=${beforeText}
      .afterText=${afterText}
    ></lens-diff>`;
    if (listing === "ir") return diff([before.ir ?? "", after.ir ?? ""]);
    if (listing !== "asm") return taskView(this.#written, diff);
    // The statistics at the head of the assembly are in the table.
    const pinnedTarget = findTarget(this.catalogue.targets, pinned.target);
    return diff([withoutHeader(before.asm ?? "", pinnedTarget), withoutHeader(after.asm ?? "", this.target)]);
  }

  #comparison(pinned: Program): TemplateResult {
    const { output, target } = this;
    const before = this.#pinnedOutput;
    if (this.hasErrors) return empty("The program does not compile, so there is nothing to compare.");
    if (!before || !output) return empty("The pinned program has no such stage, or does not compile.");
    const verdict =
      this.outdated || this.#verdict.status === TaskStatus.PENDING
        ? html`<span class="muted">Verifying…</span>`
        : taskView(this.#verdict, verdicts);
    const rows = target ? metricRows(before, output, target) : [];
    const summary = html`<p role="status">${verdict}</p>
      ${rows.length > 0 ? table(rows) : nothing}
      <p class="muted">${prose(describeChanges(pinned, this.program, this.catalogue.targets))}</p>`;
    return html`<div class="beside">
      <div class="side">${scroller("Summary", summary)}</div>
      <div>${this.#diff(pinned, before, output)}</div>
    </div>`;
  }

  override render(): TemplateResult {
    const { pinned } = this;
    const labels = Object.fromEntries(Object.entries(LISTINGS).map(([key, { label }]) => [key, label]));
    const view = (): TemplateResult =>
      html`${picker("Compare", labels, this.#listing, (listing) => (this.chosen = listing as Listing))}
        ${checkbox("Ignore numbering", this.isLoose, (isOn) => (this.isLoose = isOn))}`;
    return html`<div class="toolbar">${pinButtons(this, this.program, pinned)} ${pinned ? view() : nothing}</div>
      ${pinned ? taskView(this.#before, () => this.#comparison(pinned)) : empty(INTRODUCTION)}`;
  }
}
