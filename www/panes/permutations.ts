// The shader under every combination of some values of its defines and constants, in a table that sorts.

import { Task, TaskStatus } from "@lit/task";
import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import type { Request, TargetInfo } from "../../pkg/shaderlens.js";
import { type Permutation, Permutations, type Variant, variantsOf, withVariant } from "../../pkg/variants.js";
import { background } from "../compiler/client.ts";
import { FIGURES, type Figure, figureOf, priceOf, unitOf } from "../compiler/prices.ts";
import { empty, prose, scroller, textField } from "../components/controls.ts";
import { emit } from "../events.ts";
import { controls, pane } from "../styles.ts";
import { parseValueLists } from "../values/value-lists.ts";
import { count } from "../words.ts";
import type { Workspace } from "../workspace/format.ts";
import { toRequest } from "../workspace/request.ts";
import { priceStyles } from "./price-styles.ts";
import { ProgramPane } from "./program-pane.ts";
import { taskView } from "./task-view.ts";

const INTRODUCTION =
  "List the values to try, as in `LIGHTS=1,2,4`. A bare name, as in `FOG`, is tried undefined and defined. Every combination is compiled, and those that give the same code share a row.";
const PAUSE_MILLISECONDS = 300;
/** A row lists no more of its variants until it is opened. */
const MOST_NAMED = 3;

function nameOf({ defines, spec }: Variant): string {
  const values = [...Object.entries(defines), ...Object.entries(spec)];
  return values.map(([name, value]) => (value === null ? `${name} unset` : `${name}=${value}`)).join(", ");
}

/** As the fields under "All options…" take them. */
function printSettings(values: Request["defines"] = {}): string {
  const print = ([name, value]: [string, string]): string => `${name}=${/[\s,]/.test(value) ? `'${value}'` : value}`;
  return Object.entries(values).map(print).join(" ");
}

@customElement("lens-permutations")
export class PermutationsPane extends ProgramPane {
  static override styles = [
    controls,
    pane,
    priceStyles,
    css`
      .variants code {
        display: block;
        line-height: 24px;
      }
      thead button {
        min-height: 24px;
      }
      [aria-sort] {
        color: var(--text);
      }
      [aria-sort="ascending"] button::after {
        content: " ↑" / "";
      }
      [aria-sort="descending"] button::after {
        content: " ↓" / "";
      }
      .grow {
        flex-basis: 260px;
      }
      .progress {
        min-height: 24px;
        padding-block: 0;
      }
    `,
  ];

  @property({ attribute: false }) workspace!: Workspace;
  @state() private progress = { done: 0, total: 0 };
  @state() private order: { figure: Figure; isAscending: boolean } | undefined;

  /** The program need not compile without the defines, so this follows the workspace and not the last good compile. */
  #permutations = new Task(this, {
    args: () => {
      const { workspace } = this;
      return [
        JSON.stringify(toRequest(workspace)),
        workspace.variedDefines,
        workspace.variedConstants,
        this.target,
      ] as const;
    },
    task: async ([, defines, constants, target], { signal }): Promise<Permutation[] | undefined> => {
      if (!target || !(defines + constants).trim()) return undefined;
      const request: Request = { ...toRequest(this.workspace), emit: ["bin"] };
      const variants = variantsOf({ defines: parseValueLists(defines), spec: parseValueLists(constants) });
      this.progress = { done: 0, total: variants.length };
      await new Promise((resume) => setTimeout(resume, PAUSE_MILLISECONDS));
      const permutations = new Permutations();
      for (const [done, variant] of variants.entries()) {
        signal.throwIfAborted();
        this.progress = { done, total: variants.length };
        permutations.add(target.name, variant, await background.call(this, "compile", withVariant(request, variant)));
      }
      return permutations.list;
    },
  });

  #use(variant: Variant): void {
    const { defines, spec } = withVariant(toRequest(this.workspace), variant);
    emit(this, "lens-edit", { defines: printSettings(defines), spec: printSettings(spec) });
    emit(this, "lens-notice", { text: `The listings now show ${nameOf(variant)}. It is set under All options…` });
  }

  /** Those that do not compile come last. */
  #sorted(permutations: Permutation[], target: TargetInfo): Permutation[] {
    if (!this.order) return permutations;
    const { figure, isAscending } = this.order;
    const rank = (permutation: Permutation): number => {
      const value = figureOf(priceOf(permutation, this.stage), figure, target)?.value;
      if (value === undefined) return Number.MAX_SAFE_INTEGER;
      return isAscending ? value : -value;
    };
    return permutations.toSorted((a, b) => rank(a) - rank(b));
  }

  #heading(figure: Figure): TemplateResult {
    const order = this.order?.figure === figure ? this.order : undefined;
    const direction = order?.isAscending ? "ascending" : "descending";
    const sort = (): void => {
      this.order = { figure, isAscending: !order?.isAscending };
    };
    return html`<th scope="col" class="number" aria-sort=${order ? direction : nothing}>
      <button title="Sort by this" @click=${sort}>${figure.heading}</button>
    </th>`;
  }

  #row(permutation: Permutation, target: TargetInfo): TemplateResult {
    const [first] = permutation.variants as [Variant];
    const names = permutation.variants.map((variant) => html`<code>${nameOf(variant)}</code>`);
    const others = names.splice(MOST_NAMED);
    const price = priceOf(permutation, this.stage);
    const cell = (figure: Figure): TemplateResult =>
      html`<td class="number">${figureOf(price, figure, target)?.value}${unitOf(figure, target)}</td>`;
    return html`<tr>
      <th scope="row" class="variants">
        ${names} ${others.length > 0 ? html`<details><summary>${others.length} more</summary>${others}</details>` : nothing}
      </th>
      ${price.metrics ? FIGURES.map(cell) : html`<td class="reason worse" colspan=${FIGURES.length}>${prose(price.error)}</td>`}
      <td><button class="link" aria-label="Show ${nameOf(first)}" @click=${() => this.#use(first)}>Show</button></td>
    </tr>`;
  }

  #table(permutations: Permutation[], target: TargetInfo): TemplateResult {
    return html`<table aria-label="Variants">
      <thead>
        <tr><th scope="col">Variants</th>${FIGURES.map((figure) => this.#heading(figure))}<th scope="col">Assembly</th></tr>
      </thead>
      <tbody>${this.#sorted(permutations, target).map((permutation) => this.#row(permutation, target))}</tbody>
    </table>`;
  }

  #status(target: TargetInfo): unknown {
    const { done, total } = this.progress;
    const { status, value } = this.#permutations;
    if (status === TaskStatus.PENDING)
      return html`<progress aria-label="Variants compiled" max=${total} value=${done}></progress> ${done} of ${total}`;
    if (status === TaskStatus.ERROR || !value) return nothing;
    return html`<span role="status">${count(total, "variant")} on ${target.name}, ${value.length} distinct</span>`;
  }

  override render(): TemplateResult {
    const { target } = this;
    const { variedDefines, variedConstants } = this.workspace;
    const answer = (target: TargetInfo): TemplateResult =>
      html`<div class="toolbar progress muted">${this.#status(target)}</div>
        ${taskView(this.#permutations, (permutations) => scroller("Prices of the variants", this.#table(permutations, target)))}`;
    return html`<div class="toolbar">
        ${textField("Vary defines", variedDefines, (variedDefines) => emit(this, "lens-type", { variedDefines }), "LIGHTS=1,2,4 FOG")}
        ${textField("Vary constants", variedConstants, (variedConstants) => emit(this, "lens-type", { variedConstants }), "BONES=2,4")}
      </div>
      ${target && (variedDefines + variedConstants).trim() ? answer(target) : empty(INTRODUCTION)}`;
  }
}
