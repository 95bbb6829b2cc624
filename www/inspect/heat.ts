// A profile's heat map, as a picture to lay over the preview.

import { html, type TemplateResult } from "lit";
import type { HeatMap } from "../../pkg/shaderlens.js";
import { figure } from "./parts.ts";

type Colour = [red: number, green: number, blue: number];

/** From cheap to dear. Each is lighter than the last, so the order does not depend on telling hues apart. */
const RAMP: Colour[] = [
  [20, 14, 70],
  [120, 30, 120],
  [210, 70, 70],
  [250, 160, 30],
  [252, 250, 170],
];
/** The picture shows through. */
const OPACITY = 210;

export interface Heat {
  image: ImageData;
  least: number;
  most: number;
}

function colourAt(share: number): number[] {
  const position = share * (RAMP.length - 1);
  const index = Math.min(Math.floor(position), RAMP.length - 2);
  const [from, to] = RAMP.slice(index) as [Colour, Colour];
  return from.map((start, channel) => start + (position - index) * ((to[channel] ?? 0) - start));
}

/** A cell that has not been run yet takes the cost of the nearest that has. */
export function heatOf({ columns, rows, cells }: HeatMap): Heat {
  const placed = cells.map((cost, at) => ({ x: at % columns, y: Math.floor(at / columns), cost }));
  const known = placed.flatMap(({ x, y, cost }) => (cost === null ? [] : [{ x, y, cost }]));
  const costs = known.map(({ cost }) => cost);
  const least = Math.min(...costs);
  const most = Math.max(...costs);

  const nearestCost = (x: number, y: number): number => {
    const distance = (cell: { x: number; y: number }): number => (cell.x - x) ** 2 + (cell.y - y) ** 2;
    return known.reduce((best, cell) => (distance(cell) < distance(best) ? cell : best)).cost;
  };
  const image = new ImageData(columns, rows);
  for (const [at, { x, y, cost }] of placed.entries()) {
    const share = ((cost ?? nearestCost(x, y)) - least) / Math.max(most - least, 1);
    image.data.set([...colourAt(share), OPACITY], 4 * at);
  }
  return { image, least, most };
}

export function heatLegend({ least, most }: Heat): TemplateResult {
  if (least === most) return html`<div class="legend">${figure(most)} instructions in every wave</div>`;
  const ramp = `background: linear-gradient(90deg, ${RAMP.map((colour) => `rgb(${colour.join(" ")})`).join(", ")})`;
  return html`<div class="legend">
    ${figure(least)} <span class="ramp" role="img" aria-label="to" .style=${ramp}></span> ${figure(most)} a wave
  </div>`;
}
