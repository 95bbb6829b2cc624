// One table that prices the shader, or the change since it was pinned, on every target.

import { Task, TaskStatus } from "@lit/task";
import { html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Metric, Request, TargetInfo } from "../../pkg/shaderlens.js";
import { onTarget } from "../../pkg/variants.js";
import { background, Superseded } from "../compiler/client.ts";
import { CYCLES, FIGURES, type Figure, figureOf, type Price, priceOf, SPILLS, unitOf } from "../compiler/prices.ts";
import { type Content, prose, scroller } from "../components/controls.ts";
import { messageOf } from "../errors.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { signed } from "../words.ts";
import type { Workspace } from "../workspace/format.ts";
import { toRequest } from "../workspace/request.ts";
import { retarget } from "../workspace/targets.ts";
import { pinButtons } from "./pin.ts";
import { priceStyles } from "./price-styles.ts";
import { ProgramPane } from "./program-pane.ts";

interface Prices {
  now: Price;
  pinned: Price | undefined;
}

/** Each compile takes a turn of the worker, so they wait for a pause in the typing. */
const PAUSE_MILLISECONDS = 150;

function change(now: Metric, before: Metric | undefined): Content {
  if (!before || before.value === now.value) return nothing;
  const isBetter = now.value > before.value === now.more_is_better;
  return html` <span class=${isBetter ? "better" : "worse"}>(${signed(now.value - before.value)})</span>`;
}

function verdict({ now, pinned }: Prices, target: TargetInfo): TemplateResult {
  const after = figureOf(now, CYCLES, target)?.value ?? 0;
  const before = figureOf(pinned, CYCLES, target)?.value;
  if (before === undefined) return html`<span class="muted" title=${pinned?.error ?? nothing}>no pinned code</span>`;
  if (after === before) return html`<span class="muted">same</span>`;
  const percent = `${Math.abs((100 * (after - before)) / before).toFixed(1)}%`;
  return after < before
    ? html`<span class="better">helped ${percent}</span>`
    : html`<span class="worse">hurt ${percent}</span>`;
}

@customElement("lens-targets")
export class TargetsPane extends ProgramPane {
  static override styles = [controls, pane, priceStyles];

  @property({ attribute: false }) targets: TargetInfo[] = [];
  @property({ attribute: false }) workspace!: Workspace;
  /** It shows the table alone. */
  @property({ type: Boolean }) bare = false;
  /** By target. Each comes when its part of the compiler has been downloaded. */
  @state() private prices = new Map<string, Prices>();

  #pricing = new Task(this, {
    args: () => [this.request, this.stage, this.workspace.pinned, this.targets] as const,
    task: async ([request, , pinned, targets], { signal }) => {
      if (this.prices.size > 0) await new Promise((resume) => setTimeout(resume, PAUSE_MILLISECONDS));
      if (!request) return;
      const before = pinned && toRequest(pinned, request.sources?.[0]?.name);
      for (const target of targets) {
        const now = await this.#price(request, target, signal);
        const prices = { now, pinned: before ? await this.#price(before, target, signal) : undefined };
        this.prices = new Map(this.prices).set(target.name, prices);
      }
    },
  });

  async #price(request: Request, target: TargetInfo, signal: AbortSignal): Promise<Price> {
    signal.throwIfAborted();
    try {
      const aimed: Request = { ...onTarget(request, target, this.targets), emit: ["bin"] };
      return priceOf(await background.call(this, "compile", aimed), this.stage);
    } catch (error) {
      if (error instanceof Superseded) throw error;
      // The other targets may well have loaded.
      return { error: messageOf(error) };
    }
  }

  #actions({ name }: TargetInfo): TemplateResult {
    const { workspace, targets } = this;
    if (name === this.target?.name) return html`<span class="muted">shown</span>`;
    const show = (): void => emit(this, "lens-edit", retarget(workspace, targets, name));
    const beside = (): void => emit(this, "lens-edit", { beside: name, listing: "ir" });
    return html`<button class="link" aria-label="Show ${name}" @click=${show}>Show</button>
      <button class="link" aria-label="Show beside: ${name}" @click=${beside}>Show beside</button>`;
  }

  #row(target: TargetInfo, figures: Figure[]): TemplateResult {
    const prices = this.prices.get(target.name);
    const isChange = !!this.workspace.pinned;
    const cell = (figure: Figure): TemplateResult => {
      const now = figureOf(prices?.now, figure, target);
      const summary = target.metrics.find(({ name }) => name === now?.name)?.summary;
      const text =
        now && html`${now.value}${unitOf(figure, target)}${change(now, figureOf(prices?.pinned, figure, target))}`;
      return html`<td class="number" title=${summary ?? nothing}>${text}</td>`;
    };
    const cells = prices?.now.metrics
      ? html`${isChange ? html`<td>${verdict(prices, target)}</td>` : nothing}${figures.map(cell)}`
      : html`<td class="reason muted" colspan=${figures.length + Number(isChange) + Number(!this.bare)}>${prose(prices?.now.error ?? "Working…")}</td>`;
    return html`<tr>
      <th scope="row" title=${target.description}>${target.name} <span class="muted">${target.vendor}</span></th>
      ${cells} ${this.bare || !prices?.now.metrics ? nothing : html`<td>${this.#actions(target)}</td>`}
    </tr>`;
  }

  override render(): TemplateResult {
    const { workspace, targets, prices } = this;
    const spills = (target: TargetInfo): boolean =>
      Object.values(prices.get(target.name) ?? {}).some((price) => figureOf(price, SPILLS, target)?.value);
    const figures = FIGURES.filter((figure) => figure !== SPILLS || targets.some(spills));
    const table = html`<table aria-label="Prices">
        <thead>
          <tr>
            <th scope="col">Target</th>
            ${workspace.pinned ? html`<th scope="col">Since pinned</th>` : nothing}
            ${figures.map(({ heading }) => html`<th scope="col" class="number">${heading}</th>`)}
            ${this.bare ? nothing : html`<th scope="col">Assembly</th>`}
          </tr>
        </thead>
        <tbody>${targets.map((target) => this.#row(target, figures))}</tbody>
      </table>
      <p class="muted">Cycles are an estimate for one wave, in each chip's own terms. They rank changes, not chips.</p>`;
    const isBusy = this.#pricing.status === TaskStatus.PENDING;
    return html`${this.bare ? nothing : html`<div class="toolbar">${pinButtons(this, workspace, workspace.pinned)}</div>`}
      <div class="answer" aria-busy=${isBusy}>${scroller("Prices on every target", table)}</div>`;
  }
}
