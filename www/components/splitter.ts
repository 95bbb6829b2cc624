// The edge between two panes, which the pointer or the arrow keys move.

import { html, type TemplateResult } from "lit";

// In percent.
const LEAST = 12;
const MOST = 88;
const STEP = 3;

/** `share` is the percentage of its parent that lies before it. */
export function splitter(
  label: string,
  orientation: "vertical" | "horizontal",
  share: number,
  set: (share: number) => void,
): TemplateResult {
  const moveTo = (wanted: number): void => set(Math.round(10 * Math.min(MOST, Math.max(LEAST, wanted))) / 10);
  const grab = (event: PointerEvent): void => {
    event.preventDefault();
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
  };
  const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void => {
    const edge = currentTarget as HTMLElement;
    if (!edge.hasPointerCapture(pointerId) || !edge.parentElement) return;
    const { left, top, width, height } = edge.parentElement.getBoundingClientRect();
    moveTo(100 * (orientation === "vertical" ? (clientX - left) / width : (clientY - top) / height));
  };
  const nudge = (event: KeyboardEvent): void => {
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (direction) moveTo(share + direction * STEP);
  };
  return html`<div
    role="separator"
    tabindex="0"
    aria-label=${label}
    aria-orientation=${orientation}
    aria-valuemin=${LEAST}
    aria-valuemax=${MOST}
    aria-valuenow=${share}
    @pointerdown=${grab}
    @pointermove=${drag}
    @keydown=${nudge}
  ></div>`;
}
