// The timeline of passes: what each did to the IR, and the rules that fired.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { PassInfo, Request, TracedPass } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { action, asChoices, empty, matches, searchField, select } from "../components/controls.ts";
import "../components/diff.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import type { Workspace } from "../workspace/format.ts";
import { putInLab } from "./lab.ts";
import { outcome, verdicts } from "./outcome.ts";
import { ProgramPane } from "./program-pane.ts";

const lineCount = (pass: TracedPass | undefined): number => pass?.ir.trimEnd().split("\n").length ?? 0;

@customElement("lens-passes")
export class PassesPane extends ProgramPane {
  static override styles = [
    controls,
    pane,
    css`
      ol {
        margin: 0;
        padding: 0;
        overflow: auto;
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
      .rules {
        flex-basis: 100%;
        padding-bottom: 3px;
      }
      select {
        width: 120px;
      }
    `,
  ];

  @property({ attribute: false }) catalogue: PassInfo[] = [];
  @property({ attribute: false }) workspace!: Pick<Workspace, "skip" | "lab">;
  @state() private search = "";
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
  #verdict: Task<[Request | undefined], TemplateResult[] | undefined> = new Task(this, {
    args: () => [this.verifying],
    task: async ([request]) => request && verdicts(await background.call(this.#verdict, "verify", request)),
  });

  #skip(name: string, isSkipped: boolean): void {
    const others = this.workspace.skip.filter((other) => other !== name);
    emit(this, "lens-edit", { skip: isSkipped ? [...others, name] : others });
  }

  #toolbar(): TemplateResult {
    const { skip } = this.workspace;
    const skippable = asChoices(this.catalogue.map(({ name }) => name).filter((name) => !skip.includes(name)));
    const skipped = (name: string): TemplateResult =>
      html`<button class="action warning" aria-label="Stop skipping ${name}" @click=${() => this.#skip(name, false)}><s>${name}</s> ×</button>`;
    const verdict =
      this.#verdict.status === TaskStatus.PENDING ? "Verifying…" : outcome(this.#verdict, (lines) => lines);
    return html`<div class="toolbar">
      ${searchField("Search passes and rules", this.search, (search) => (this.search = search))}
      <span class="buttons">
        ${select("Skip a pass", { "": "Skip a pass…", ...skippable }, "", (name) => this.#skip(name, true))} ${skip.map(skipped)}
        ${action("Verify each pass", () => (this.verifying = this.request), !this.outdated)}
      </span>
      <div role="status">${!this.outdated && this.verifying && this.verifying === this.request ? verdict : nothing}</div>
    </div>`;
  }

  #timeline(passes: TracedPass[], chosen: number): TemplateResult {
    const item = (pass: TracedPass, at: number): TemplateResult | [] => {
      if (!matches(this.search, pass.name, ...Object.keys(pass.rules))) return [];
      const growth = lineCount(pass) - lineCount(passes[at - 1]);
      const figures =
        at === 0
          ? `${growth} lines`
          : `${growth < 0 ? "−" : "+"}${Math.abs(growth)} · ${pass.milliseconds < 0.05 ? "<0.1" : pass.milliseconds.toFixed(1)} ms`;
      return html`<li>
        <button aria-current=${at === chosen} @click=${() => (this.chosen = at)}><code>${pass.name}</code><span class="figures">${figures}</span></button>
      </li>`;
    };
    const items = passes.flatMap(item);
    return items.length > 0
      ? html`<ol aria-label="Passes that changed the IR">${items}</ol>`
      : empty("No pass that changed the IR matches.");
  }

  #detail(pass: TracedPass, before: TracedPass | undefined): TemplateResult {
    const known = this.catalogue.find(({ name }) => name === pass.name);
    const edit = (): void => putInLab(this, this.workspace.lab, pass.ir);
    const rules = Object.entries(pass.rules).map(([rule, times]) => (times > 1 ? `${rule} ×${times}` : rule));
    return html`<div class="toolbar about">
        <span class="grow">${known?.summary ?? "What the front end made."}</span>
        ${known ? html`<button class="link" @click=${() => this.#skip(pass.name, true)}>Skip this pass</button>` : nothing}
        <button class="link" @click=${edit}>Edit this IR</button>
        ${rules.length > 0 ? html`<span class="rules muted">Rules: <code>${rules.join(", ")}</code></span>` : nothing}
      </div>
      ${
        before
          ? html`<lens-diff .beforeText=${before.ir} .afterText=${pass.ir}></lens-diff>`
          : html`<lens-listing label="The front end's IR" language="ir" .text=${pass.ir}></lens-listing>`
      }`;
  }

  override render(): unknown {
    const both = (passes: TracedPass[]): TemplateResult => {
      const chosen = Math.min(this.chosen, passes.length - 1);
      const pass = passes[chosen];
      return html`<div class="beside">
        <div class="side">${this.#timeline(passes, chosen)}</div>
        <div>${pass && this.#detail(pass, passes[chosen - 1])}</div>
      </div>`;
    };
    return [this.#toolbar(), outcome(this.#trace, both)];
  }
}
