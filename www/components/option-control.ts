// The control that suits an option's type.

import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { OptionInfo, OptionValue } from "../../pkg/shaderlens.js";
import { type Changed, checkbox, numberField } from "./controls.ts";
import { code } from "./table.ts";

const UINT32 = { min: 0, max: 2 ** 32 - 1 };

export type Setter = (value: OptionValue) => void;

/** A mask is all or nothing here; `bitControls` edits its bits. */
export function control({ name, bits, choices }: OptionInfo, value: OptionValue, set: Setter): TemplateResult {
  if (typeof value === "boolean") return checkbox(code(name), value, set);
  if (bits.length > 0)
    return checkbox(code(`${name} 0x${value.toString(16)}`), value !== 0, (isOn) =>
      set(isOn ? bits.reduce((mask, bit) => mask | bit.value, 0) : 0),
    );
  if (choices.length > 0) {
    const choice = (number: number): TemplateResult =>
      html`<option .selected=${live(number === value)}>${number}</option>`;
    const change = ({ target }: Changed<HTMLSelectElement>): void => set(Number(target.value));
    return html`<label><code>${name}</code><select aria-label=${name} @change=${change}>${choices.map(choice)}</select></label>`;
  }
  return html`<label><code>${name}</code>${numberField(name, value, UINT32, set)}</label>`;
}

export function bitControls({ bits }: OptionInfo, mask: OptionValue, set: Setter): TemplateResult[] {
  return bits.map(({ name, value }) =>
    checkbox(code(name), (Number(mask) & value) !== 0, () => set(Number(mask) ^ value)),
  );
}

/** What is set over a preset once an option has this value. */
export function withValue(
  values: Record<string, OptionValue>,
  preset: string,
  option: OptionInfo,
  value: OptionValue,
): Record<string, OptionValue> {
  const { [option.name]: _, ...others } = values;
  return value === option.presets[preset] ? others : { ...others, [option.name]: value };
}
