// A second target's assembly of the same program, which lights up with the source as the first does.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import { guard } from "lit/directives/guard.js";
import type { Compiled, Request, TargetInfo } from "../../pkg/shaderlens.js";
import { onTarget } from "../../pkg/variants.js";
import { background } from "../compiler/client.ts";
import { headline } from "../compiler/metrics.ts";
import { pressure } from "../editor/meters.ts";
import { emit, type Lines } from "../events.ts";
import { ProgramPane } from "../panes/program-pane.ts";
import { taskView } from "../panes/task-view.ts";
import { controls, pane } from "../styles.ts";
import { findTarget } from "../workspace/targets.ts";
import { asChoices, select } from "./controls.ts";
import type { Listing } from "./listing.ts";

@customElement("lens-beside")
export class BesideListing extends ProgramPane {
  static override styles = [
    controls,
    pane,
    css`
      .caption {
        height: var(--caption-height, 32px);
        background: var(--caption-background);
      }
      select {
        flex: none;
      }
    `,
  ];

  @property({ attribute: false }) targets: TargetInfo[] = [];
  /** Of the second target. */
  @property() name = "";
  @property({ attribute: false }) linked: Lines | null = null;
  /** It stands in the IR's place, and offers that back. */
  @property({ type: Boolean }) closable = false;
  @query("lens-listing") private listing!: Listing | null;

  #compiled = new Task(this, {
    args: () => [this.request, this.name, this.targets] as const,
    task: async ([request, name, targets]): Promise<(Compiled & { target: TargetInfo }) | undefined> => {
      if (!request) return undefined;
      const target = findTarget(targets, name);
      if (!target) throw new Error(`there is no target \`${name}\``);
      const aimed: Request = { ...onTarget(request, target, targets), emit: ["asm"] };
      return { ...(await background.call(this, "compile", aimed)), target };
    },
  });

  scrollToOrigin(lines: Lines | null): void {
    this.listing?.scrollToOrigin(lines);
  }

  override render(): TemplateResult {
    const compiled = this.#compiled.value;
    const output = compiled?.stages.find(({ stage }) => stage === this.stage);
    const names = asChoices([...this.targets.map(({ name }) => name), this.name]);
    const isFailed = this.#compiled.status === TaskStatus.ERROR;
    const close = html`<button class="link" @click=${() => emit(this, "lens-edit", { beside: "" })}>Show IR</button>`;
    const listing = html`<lens-listing
      metered
      label="Second assembly"
      language="assembly"
      .target=${compiled?.target}
      .text=${(!isFailed && output?.asm) || ""}
      .lines=${output?.asm_lines}
      .locations=${this.current(this.#compiled) && output?.locations}
      .meter=${guard([output], () => output && pressure(output))}
      .linked=${this.linked}
    ></lens-listing>`;
    const errors = ({ diagnostics }: Compiled): TemplateResult =>
      html`<lens-diagnostics .diagnostics=${output?.asm ? [] : diagnostics}></lens-diagnostics>`;
    return html`<div class="caption">
        ${select("Second target", names, this.name, (beside) => emit(this, "lens-edit", { beside }))}
        ${this.closable ? close : nothing}
        <span class="figures" title=${output?.summary ?? nothing}>${isFailed ? "" : headline(output, compiled?.target)}</span>
      </div>
      <div class="answer" aria-busy=${this.#compiled.status === TaskStatus.PENDING}>${listing}</div>
      ${this.request ? taskView(this.#compiled, errors) : nothing}`;
  }
}
