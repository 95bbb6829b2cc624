// The timeline of passes: what each did to the code, from the front end down to the machine code, and the rules that fired.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { PassInfo, Phase, Request, TracedPass, Verified } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, asChoices, empty, matches, prose, searchField, select } from "../components/controls.ts";
import "../components/diff.ts";
import { baseOf, passDiff } from "../components/pass-diff.ts";
import "../components/reducer.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { count, signed } from "../words.ts";
import type { Workspace } from "../workspace/format.ts";
import { putInLab } from "./lab-text.ts";
import { ProgramPane } from "./program-pane.ts";
import { taskView } from "./task-view.ts";
import { verdicts } from "./verdicts.ts";

const PHASE_TITLES: Record<Phase, string> = {
  common: "Optimisation and lowering",
  final: "For the final IR only",
  target: "Back end",
};

const lineCount = (pass: TracedPass): number => pass.ir.trimEnd().split("\n").length;

function figures(pass: TracedPass, base: TracedPass | undefined): string {
  if (!base) return count(lineCount(pass), "line");
  const time = pass.milliseconds < 0.05 ? "<0.1" : pass.milliseconds.toFixed(1);
  return `${signed(lineCount(pass) - lineCount(base))} · ${time} ms`;
}

@customElement("lens-passes")
export class PassesPane extends ProgramPane {
  static override styles = [
    controls,
    pane,
    css`
      .timeline {
        overflow: auto;
        scroll-padding-top: 24px;
      }
      .timeline .subhead {
        position: sticky;
        top: 0;
        margin: 0;
        padding: 0 12px;
        font-size: 12px;
        line-height: 24px;
        background: var(--bar);
      }
      ol {
        margin: 0;
        padding: 0;
        list-style: none;
      }
      li button {
        display: flex;
        align-items: center;
        gap: 8px;
        width: 100%;
        height: 24px;
        padding: 0 12px;
        white-space: nowrap;
      }
      li code {
        overflow: hidden;
        text-overflow: ellipsis;
      }
      li .figures {
        flex: none;
      }
      li button:hover,
      [aria-current="true"] {
        background: var(--linked);
      }
      .about {
        gap: 0 12px;
        max-height: 40%;
        padding-block: 3px;
        overflow: auto;
        border-bottom: 1px solid var(--rule);
      }
      .name {
        margin-right: 4px;
        font-weight: 600;
      }
      .rules {
        flex-basis: 100%;
        padding-bottom: 3px;
      }
      select {
        width: 120px;
      }
    `,
  ];

  @property({ attribute: false }) skippable: PassInfo[] = [];
  @property({ attribute: false }) workspace!: Pick<Workspace, "skip" | "lab">;
  @state() private search = "";
  /** An index into the trace. */
  @state() private chosen = 1;
  /** The request that the user has asked to have verified. */
  @state() private verifying: Request | undefined;

  #trace = new Task(this, {
    args: () => [this.request, this.stage] as const,
    task: async ([request, stage]) => {
      const traced = request && (await background.call(this, "compile", { ...request, emit: ["trace"] }));
      return traced?.stages.find((output) => output.stage === stage)?.trace?.passes;
    },
  });
  #verdict: Task<[Request | undefined], Verified | undefined> = new Task(this, {
    args: () => [this.verifying],
    task: async ([request]) => request && background.call(this.#verdict, "verify", request),
  });

  /** The page's header lists the skipped passes, and takes them back. */
  #skip(name: string): void {
    emit(this, "lens-edit", { skip: [...new Set([...this.workspace.skip, name])] });
  }

  #toolbar(): TemplateResult {
    const { skip } = this.workspace;
    const offered = asChoices(this.skippable.map(({ name }) => name).filter((name) => !skip.includes(name)));
    const isVerifying = this.#verdict.status === TaskStatus.PENDING;
    const verdict = isVerifying ? "Verifying…" : taskView(this.#verdict, verdicts);
    const isAsked = !this.outdated && this.verifying && this.verifying === this.request;
    const hasDifference = isAsked && !isVerifying && this.#verdict.value?.stages.some(({ pass }) => pass);
    return html`<div class="toolbar">
      ${searchField("Search passes and rules", this.search, (search) => (this.search = search))}
      <span class="buttons">
        ${select("Skip a pass", { "": "Skip a pass…", ...offered }, "", (name) => this.#skip(name))}
        ${action("Verify each pass", () => (this.verifying = this.request), !this.outdated)}
      </span>
      <div role="status">${isAsked ? verdict : nothing}</div>
    </div>
    ${hasDifference ? html`<lens-reducer .request=${this.verifying}></lens-reducer>` : nothing}`;
  }

  #entry(pass: TracedPass, trace: TracedPass[], chosen: TracedPass): TemplateResult {
    return html`<li>
      <button aria-current=${pass === chosen} @click=${() => (this.chosen = trace.indexOf(pass))}>
        <code title=${pass.name}>${pass.name}</code><span class="figures">${figures(pass, baseOf(pass, trace))}</span>
      </button>
    </li>`;
  }

  #timeline(trace: TracedPass[], chosen: TracedPass): TemplateResult {
    const found = trace.filter((pass) => matches(this.search, pass.name, ...Object.keys(pass.rules)));
    if (found.length === 0) return empty("No pass that changed the code matches.");
    const group = (phase: Phase): TemplateResult => {
      const title = PHASE_TITLES[phase];
      const entries = found.filter((pass) => pass.phase === phase).map((pass) => this.#entry(pass, trace, chosen));
      return html`<div>
        <div class="subhead">${title} <span class="muted">${phase === "target" ? this.target?.name : ""}</span></div>
        <ol aria-label=${title}>${entries}</ol>
      </div>`;
    };
    const phases = new Set(found.map(({ phase }) => phase));
    return html`<div class="timeline" role="group" aria-label="Passes that changed the code">${Array.from(phases, group)}</div>`;
  }

  #detail(pass: TracedPass, trace: TracedPass[]): TemplateResult {
    const skippable = this.skippable.find(({ name }) => name === pass.name);
    const otherwise = baseOf(pass, trace) ? "A required step, which cannot be skipped." : "What the front end made.";
    const skip = html`<button class="link" @click=${() => this.#skip(pass.name)}>Skip this pass</button>`;
    const edit = html`<button class="link" @click=${() => putInLab(this, this.workspace.lab, pass.ir)}>Edit this IR</button>`;
    const rules = Object.entries(pass.rules).map(([rule, times]) => (times > 1 ? `${rule} ×${times}` : rule));
    return html`<div class="toolbar about">
        <span class="grow"><code class="name">${pass.name}</code> ${prose(skippable?.summary ?? otherwise)}</span>
        ${skippable ? skip : nothing}
        ${pass.is_machine_code ? nothing : edit}
        ${rules.length > 0 ? html`<span class="rules muted">Rules: <code>${rules.join(", ")}</code></span>` : nothing}
      </div>
      ${passDiff(pass, trace, this.target)}`;
  }

  #timelineAndDetail(trace: TracedPass[]): TemplateResult {
    // A trace has at least the front end's entry.
    const chosen = trace[Math.min(this.chosen, trace.length - 1)] as TracedPass;
    return html`<div class="beside">
      <div class="side">${this.#timeline(trace, chosen)}</div>
      <div>${this.#detail(chosen, trace)}</div>
    </div>`;
  }

  override render(): unknown {
    return [this.#toolbar(), taskView(this.#trace, (trace) => this.#timelineAndDetail(trace))];
  }
}
