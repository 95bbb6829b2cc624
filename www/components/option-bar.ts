// Some options in a row, with a mark on those that were set and changed nothing.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property } from "lit/decorators.js";
import type { IdleOption, OptionInfo, OptionValue } from "../../pkg/shaderlens.js";
import type { Catalogue } from "../compiler/client.ts";
import { emit } from "../events.ts";
import { controls } from "../styles.ts";
import { plain } from "../words.ts";
import { control, type Setter, withValue } from "./option-control.ts";

export abstract class OptionControls extends LitElement {
  @property({ attribute: false }) catalogue!: Catalogue;
  /** There is none for a target that the compiler does not know. */
  @property() preset: string | undefined;
  /** The values that differ from the preset's. */
  @property({ attribute: false }) values: Record<string, OptionValue> = {};
  @property({ attribute: false }) idle: IdleOption[] | undefined;

  protected current({ name, presets }: OptionInfo): OptionValue {
    return this.values[name] ?? presets[this.preset ?? ""] ?? false;
  }

  protected setter(option: OptionInfo): Setter {
    return (value) => emit(this, "lens-edit", { options: withValue(this.values, this.preset ?? "", option, value) });
  }

  /** Why it is on and had no effect, if so. */
  protected remark({ name }: OptionInfo): string | undefined {
    const idle = this.idle?.find((option) => option.name === name);
    return idle && `changed nothing${idle.masked_by ? `, because of ${idle.masked_by}` : ""}`;
  }

  protected control(option: OptionInfo, remark: string | undefined): TemplateResult {
    return html`<span title=${plain(option.summary)} class="option ${option.name in this.values ? "changed" : ""}">
      ${control(option, this.current(option), this.setter(option))} ${remark ? html`<i class="muted">${remark}</i>` : nothing}
    </span>`;
  }
}

export const optionStyles = css`
  .option {
    display: inline-flex;
    align-items: center;
    gap: 0 6px;
  }
  .changed {
    color: var(--blue);
  }
  i {
    visibility: var(--remarks);
    font-size: 11px;
    white-space: nowrap;
  }
  input[type="number"] {
    width: 56px;
  }
`;

@customElement("lens-option-bar")
export class OptionBar extends OptionControls {
  static override styles = [
    controls,
    optionStyles,
    css`
      :host {
        display: flex;
        flex-wrap: wrap;
        align-items: center;
        gap: 0 14px;
      }
    `,
  ];

  /** The options to show. */
  @property({ attribute: false }) names: string[] = [];

  override render(): TemplateResult[] {
    const shown = this.catalogue.options.filter(({ name }) => this.names.includes(name));
    // Most shaders have no use for most options, which is worth the room only for those that the user has set.
    return shown.map((option) => this.control(option, option.name in this.values ? this.remark(option) : undefined));
  }
}
