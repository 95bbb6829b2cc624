// The present result beside a pinned one: what it costs, what differs, and whether both compute the same.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { StageOutput, Stats } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, checkbox, empty, picker, prose, scroller } from "../components/controls.ts";
import "../components/diff.ts";
import { type Row, table } from "../components/table.ts";
import { emit, replace } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { isSame, type Program, programOf } from "../workspace/format.ts";
import { toRequest } from "../workspace/request.ts";
import { outcome, verdicts } from "./outcome.ts";
import { ProgramPane } from "./program-pane.ts";

const FIGURES: [label: string, figure: (stats: Stats) => number][] = [
  ["Instructions", (stats) => stats.instructions],
  ["VGPRs", (stats) => stats.vgprs],
  ["SGPRs", (stats) => stats.sgprs],
  ["Waves", (stats) => stats.waves],
  ["Spills", (stats) => stats.spilled_vgprs + stats.spilled_sgprs],
  ["Bytes", (stats) => stats.code_size],
  ["Cycles, est.", (stats) => stats.estimated_cycles],
];

function deltas(before: Stats, after: Stats): Row[] {
  return FIGURES.map(([label, figure]) => {
    const change = figure(after) - figure(before);
    const style = change === 0 ? "muted" : change > 0 === (label === "Waves") ? "better" : "worse";
    const text = change === 0 ? "same" : `${change > 0 ? "+" : "−"}${Math.abs(change)}`;
    return {
      Figure: label,
      Pinned: figure(before),
      Now: figure(after),
      Change: html`<span class=${style}>${text}</span>`,
    };
  });
}

/** Without the statistics at the head of the assembly, which the table has. */
const code = (listing: string | null): string => listing?.replace(/^(;.*\n)+/, "") ?? "";

function changes(pinned: Program, now: Program): string {
  const options = [...new Set(Object.keys({ ...pinned.options, ...now.options }))];
  const others = {
    files: "the source",
    preset: "the preset",
    wave: "the wave size",
    env: "the dialect",
    entryPoint: "the entry point",
    separate: "separate mode",
    skip: "the skipped passes",
    defines: "the defines",
    spec: "the constants",
    varyings: "the varyings",
  };
  const changed = [
    ...Object.entries(others).flatMap(([key, words]) =>
      isSame(Reflect.get(pinned, key), Reflect.get(now, key)) ? [] : words,
    ),
    ...options.filter((name) => pinned.options[name] !== now.options[name]).map((name) => `\`${name}\``),
  ];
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

  @property({ attribute: false }) program!: Program;
  @property({ attribute: false }) pinned: Program | null = null;
  /** The program does not compile, so `output` is of an earlier one. */
  @property({ type: Boolean }) hasErrors = false;
  @property({ attribute: false }) output: StageOutput | undefined;
  @state() private listing: "ir" | "asm" = "asm";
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

  #comparison(pinned: Program, stages: StageOutput[]): TemplateResult {
    const { output, listing } = this;
    const before = stages.find(({ stage }) => stage === output?.stage);
    if (this.hasErrors) return empty("The program does not compile, so there is nothing to compare.");
    if (!before || !output) return empty("The pinned program has no such stage, or does not compile.");
    const verdict =
      this.outdated || this.#verdict.status === TaskStatus.PENDING
        ? html`<span class="muted">Verifying…</span>`
        : outcome(this.#verdict, verdicts);
    const summary = html`<p role="status">${verdict}</p>
      ${before.stats && output.stats ? table(deltas(before.stats, output.stats)) : nothing}
      <p class="muted">${prose(changes(pinned, this.program))}</p>`;
    return html`<div class="beside">
      <div class="side">${scroller("Summary", summary)}</div>
      <div>
        <lens-diff
          language=${listing === "ir" ? "ir" : "assembly"}
          .loose=${this.isLoose}
          .beforeText=${code(before[listing])}
          .afterText=${code(output[listing])}
        ></lens-diff>
      </div>
    </div>`;
  }

  #pin(): void {
    const pinned = programOf(this.program);
    if (this.pinned && !isSame(this.pinned, pinned)) replace(this, { pinned }, "Replaced the pinned program.");
    else emit(this, "lens-edit", { pinned });
  }

  override render(): unknown {
    const { pinned } = this;
    const more = [
      action("Unpin", () => replace(this, { pinned: null }, "Removed the pinned program.")),
      action(
        "Swap",
        () => pinned && emit(this, "lens-edit", { ...pinned, active: 0, pinned: programOf(this.program) }),
      ),
    ];
    const view = html`${picker("Compare", { asm: "Assembly", ir: "IR" }, this.listing, (listing) => (this.listing = listing as "ir" | "asm"))}
      ${checkbox("Ignore numbering", this.isLoose, (isOn) => (this.isLoose = isOn))}`;
    return html`<div class="toolbar">
        <span class="buttons">
          ${action("Pin this result", () => this.#pin())} ${pinned ? more : nothing}
        </span>
        ${pinned ? view : nothing}
      </div>
      ${
        pinned
          ? outcome(this.#before, (stages) => this.#comparison(pinned, stages))
          : empty(
              "Pin a result, then change an option, the preset or the source, to see what the change costs and whether both compute the same.",
            )
      }`;
  }
}
