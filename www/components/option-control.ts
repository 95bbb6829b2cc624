// The control that suits an option's type.

import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { OptionInfo, OptionValue } from "../../pkg/shaderlens.js";

const LARGEST = 2 ** 32 - 1;

type Changed<Control> = { target: Control };
export type Setter = (value: OptionValue) => void;

export function checkbox(name: string, isOn: boolean, set: (isOn: boolean) => void): TemplateResult {
  const change = ({ target }: Changed<HTMLInputElement>): void => set(target.checked);
  return html`<label><input type="checkbox" .checked=${live(isOn)} @change=${change} /><code>${name}</code></label>`;
}

/** A mask is shown as a number here; `bitControls` edits it. */
export function control({ name, bits, choices }: OptionInfo, value: OptionValue, set: Setter): TemplateResult {
  if (typeof value === "boolean") return checkbox(name, value, set);
  if (bits.length > 0) return html`<code>${name} 0x${value.toString(16)}</code>`;
  if (choices.length > 0) {
    const choice = (number: number): TemplateResult =>
      html`<option .selected=${live(number === value)}>${number}</option>`;
    const change = ({ target }: Changed<HTMLSelectElement>): void => set(Number(target.value));
    return html`<label><code>${name}</code><select aria-label=${name} @change=${change}>${choices.map(choice)}</select></label>`;
  }
  const change = ({ target }: Changed<HTMLInputElement>): void => {
    if (target.reportValidity()) set(target.valueAsNumber);
  };
  return html`<label>
    <code>${name}</code><input type="number" required min="0" max=${LARGEST} .value=${live(String(value))} @change=${change} />
  </label>`;
}

export function bitControls({ bits }: OptionInfo, mask: OptionValue, set: Setter): TemplateResult[] {
  return bits.map(({ name, value }) => checkbox(name, (Number(mask) & value) !== 0, () => set(Number(mask) ^ value)));
}
