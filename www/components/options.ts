// A control for each option that the compiler describes.

import { css, html, LitElement, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import type { OptionInfo, OptionValue, Preset } from "../../pkg/shaderlens.js";
import { emit } from "../events.ts";
import { controls } from "../styles.ts";

const LARGEST = 2 ** 32 - 1;

@customElement("lens-options")
export class Options extends LitElement {
  static override styles = [
    controls,
    css`
      :host {
        display: flex;
        flex-wrap: wrap;
        gap: 2px 18px;
      }
      label {
        min-height: 24px;
        cursor: pointer;
      }
      .changed {
        color: var(--blue);
      }
      input[type="number"] {
        width: 56px;
      }
    `,
  ];

  @property({ attribute: false }) catalogue: OptionInfo[] = [];
  @property() preset: Preset = "radv";
  /** The values that differ from the preset's. */
  @property({ attribute: false }) values: Record<string, OptionValue> = {};

  #set({ name, presets }: OptionInfo, value: OptionValue): void {
    const { [name]: _, ...others } = this.values;
    emit(this, "lens-edit", { options: value === presets[this.preset] ? others : { ...others, [name]: value } });
  }

  #control(option: OptionInfo): TemplateResult {
    const value = this.values[option.name] ?? option.presets[this.preset];
    const name = html`<code>${option.name}</code>`;
    const change = ({ target }: { target: HTMLInputElement }): void => {
      if (target.reportValidity())
        this.#set(option, typeof value === "boolean" ? target.checked : target.valueAsNumber);
    };
    return html`<label title=${option.summary} class=${option.name in this.values ? "changed" : ""}>
      ${
        typeof value === "boolean"
          ? html`<input type="checkbox" .checked=${live(value)} @change=${change} />${name}`
          : html`${name}<input type="number" required min="0" max=${LARGEST} .value=${live(String(value))} @change=${change} />`
      }
    </label>`;
  }

  override render(): TemplateResult {
    return html`${this.catalogue.map((option) => this.#control(option))}`;
  }
}
