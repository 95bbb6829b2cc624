// The pixels in which a scan has found a fault, as a picture to lay over the preview.

import { html, type TemplateResult } from "lit";
import type { FaultKind, Scanned } from "../../pkg/shaderlens.js";
import type { Overlay } from "../preview/overlay.ts";

export const FAULTS: Record<FaultKind, { label: string; colour: number[] }> = {
  nan: { label: "NaN", colour: [255, 43, 214] },
  undefined: { label: "Undefined", colour: [0, 200, 255] },
  infinity: { label: "Infinity", colour: [255, 200, 0] },
};

/** Up to this many runs of NaNs, each gets a dot, since one pixel of a large frame cannot be seen. */
const MOST_DOTS = 64;
const OPAQUE = 255;

export function overlayOf({ marks }: Scanned, [width, height]: [number, number]): Overlay {
  const image = new ImageData(width, height);
  for (const { kind, x, y, length } of marks) {
    const pixel = [...FAULTS[kind].colour, OPAQUE];
    for (let column = x; column < x + length; column++) image.data.set(pixel, 4 * (y * width + column));
  }
  const nans = marks.filter(({ kind }) => kind === "nan");
  return { image, marks: nans.length <= MOST_DOTS ? nans : [] };
}

export function swatch(kind: FaultKind): TemplateResult {
  const { label, colour } = FAULTS[kind];
  return html`<span class="swatch" .style=${`background: rgb(${colour.join(" ")})`}></span>${label}`;
}
