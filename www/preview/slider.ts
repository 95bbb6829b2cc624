// The slider below the field of a float.

import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { Changed } from "../components/controls.ts";
import type { Field } from "../values/fields.ts";

interface Range {
  min: number;
  max: number;
}

/** From 0 to 1 for a fraction. Any other value lies in the middle, where the slider can come back to it. */
function rangeAround(value: number): Range {
  if (value === 0 || (value >= 0.01 && value <= 1)) return { min: 0, max: 1 };
  return { min: Math.min(0, 2 * value), max: Math.max(0, 2 * value) };
}

const finite = (value: unknown): number => (Number.isFinite(Number(value)) ? Number(value) : 0);

export class Sliders {
  /** By the key of the field. A range grows with what is typed, and never shrinks under the pointer. */
  #ranges = new Map<string, Range>();

  slider(field: Field, datum: unknown, isEdited: boolean, set: (text: string) => void): TemplateResult {
    const value = finite(datum);
    const range = (isEdited && this.#ranges.get(field.key)) || rangeAround(finite(field.sample));
    if (value < range.min) range.min = 2 * value;
    if (value > range.max) range.max = 2 * value;
    this.#ranges.set(field.key, range);
    return html`<input
      type="range"
      aria-label="${field.name} slider"
      min=${range.min}
      max=${range.max}
      step="1e${Math.floor(Math.log10(range.max - range.min)) - 3}"
      .value=${live(String(value))}
      @input=${({ target }: Changed<HTMLInputElement>) => set(target.value)}
    />`;
  }
}
