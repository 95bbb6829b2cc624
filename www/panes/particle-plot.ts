// Each vertex as a dot, with its path over the steps before, by any two of its captured scalars.

import { css, html, LitElement, svg, type TemplateResult } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { asChoices, picker } from "../components/controls.ts";
import { controls } from "../styles.ts";
import type { Captured } from "./captured.ts";

const WIDTH = 340;
const HEIGHT = 180;
/** The labels of the axes lie outside the plot. */
const LEFT = 48;
const BELOW = 16;
const INSET = 6;
const MOST_VERTICES = 1024;
/** Longer paths are drawn through only some of their steps. */
const MOST_POINTS = 20_000;
const STEP_AXIS = "step";

/** It is not finite where there is nothing to plot. */
type Scalar = (step: number, vertex: number) => number;

function scalarsOf(captured: Captured[]): Map<string, Scalar> {
  const isPlace = ({ name, length }: Captured): boolean => length > 1 && /pos|place/i.test(name);
  const rank = (varying: Captured): number =>
    2 * Number(isPlace(varying)) + Number(varying.isFloat && varying.length > 1);
  const scalars = new Map<string, Scalar>();
  for (const { name, length, steps } of captured.toSorted((a, b) => rank(b) - rank(a))) {
    for (let at = 0; at < length; at++) {
      const part = length > 4 ? `[${at}]` : `.${"xyzw"[at]}`;
      scalars.set(length === 1 ? name : name + part, (step, vertex) =>
        Number(steps[step]?.[vertex * length + at] ?? NaN),
      );
    }
  }
  return scalars.set(STEP_AXIS, (step) => step + 1);
}

/** Over all steps, so that the axes stand still while the step changes. */
function rangeOf(scalar: Scalar, steps: number, vertices: number): { min: number; max: number } {
  let min = Infinity;
  let max = -Infinity;
  for (let step = 0; step < steps; step++) {
    for (let vertex = 0; vertex < vertices; vertex++) {
      const value = scalar(step, vertex);
      if (!Number.isFinite(value)) continue;
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
  }
  if (min > max) return { min: 0, max: 1 };
  return min === max ? { min: min - 1, max: max + 1 } : { min, max };
}

const short = (value: number): string =>
  value !== 0 && (Math.abs(value) >= 1e5 || Math.abs(value) < 0.01)
    ? value.toExponential(0)
    : String(Number(value.toPrecision(3)));

@customElement("lens-particle-plot")
export class ParticlePlot extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        flex: 0 1 ${WIDTH + LEFT}px;
        min-width: 0;
        margin: 6px 0;
      }
      svg {
        display: block;
        font-size: 11px;
        fill: var(--muted);
      }
      rect {
        fill: none;
        stroke: var(--rule);
      }
      path {
        fill: none;
        stroke: var(--blue);
        stroke-linecap: round;
      }
      .paths {
        opacity: 0.22;
      }
      .dots {
        stroke-width: 5;
      }
      .toolbar {
        padding: 2px 0 0;
      }
    `,
  ];

  @property({ attribute: false }) captured: Captured[] = [];
  /** Counting from 0. */
  @property({ type: Number }) step = 0;
  @state() private across = "";
  @state() private up = "";

  #plot(across: Scalar, up: Scalar, label: string): TemplateResult {
    const steps = this.captured[0]?.steps.length ?? 0;
    const vertices = Math.min(this.captured[0]?.vertices ?? 0, MOST_VERTICES);
    const xs = rangeOf(across, steps, vertices);
    const ys = rangeOf(up, steps, vertices);
    const point = (step: number, vertex: number): string | undefined => {
      const x = INSET + ((WIDTH - 2 * INSET) * (across(step, vertex) - xs.min)) / (xs.max - xs.min);
      const y = INSET + ((HEIGHT - 2 * INSET) * (ys.max - up(step, vertex))) / (ys.max - ys.min);
      return Number.isFinite(x + y) ? `${x.toFixed(1)} ${y.toFixed(1)}` : undefined;
    };
    const stride = Math.ceil((steps * vertices) / MOST_POINTS);
    const paths: string[] = [];
    const dots: string[] = [];
    for (let vertex = 0; vertex < vertices; vertex++) {
      const points: string[] = [];
      for (let step = this.step; step >= 0; step -= stride) {
        const next = point(step, vertex);
        if (next) points.push(next);
      }
      if (points.length > 1) paths.push(`M${points.join("L")}`);
      const now = point(this.step, vertex);
      if (now) dots.push(`M${now}h0`);
    }
    const number = (value: number, x: number, y: number, anchor: string): TemplateResult =>
      svg`<text x=${x} y=${y} text-anchor=${anchor}>${short(value)}</text>`;
    return html`<svg role="img" aria-label="${dots.length} particles: ${label}" viewBox="${-LEFT} -1 ${WIDTH + LEFT + 1} ${HEIGHT + BELOW}">
      <rect width=${WIDTH} height=${HEIGHT}></rect>
      <path class="paths" d=${paths.join("")}></path>
      <path class="dots" d=${dots.join("")}></path>
      ${number(ys.max, -4, 10, "end")} ${number(ys.min, -4, HEIGHT - 2, "end")}
      ${number(xs.min, 0, HEIGHT + 12, "start")} ${number(xs.max, WIDTH, HEIGHT + 12, "end")}
    </svg>`;
  }

  override render(): TemplateResult {
    const scalars = scalarsOf(this.captured);
    const names = [...scalars.keys()];
    // A lone scalar is plotted over time.
    const [usualAcross = STEP_AXIS, usualUp = STEP_AXIS] = names.length > 2 ? names : names.toReversed();
    const across = scalars.has(this.across) ? this.across : usualAcross;
    const up = scalars.has(this.up) ? this.up : usualUp;
    return html`${this.#plot(scalars.get(across) as Scalar, scalars.get(up) as Scalar, `${up} against ${across}`)}
      <div class="toolbar">
        ${picker("Across", asChoices(names), across, (name) => (this.across = name))}
        ${picker("Up", asChoices(names), up, (name) => (this.up = name))}
      </div>`;
  }
}
