// The options: two of them and any that were changed in a bar, and all of them in a searchable list.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import type { OptionInfo, OptionValue, Preset } from "../../pkg/shaderlens.js";
import { emit } from "../events.ts";
import { controls } from "../styles.ts";
import { bitControls, control, type Setter } from "./option-control.ts";

const FEATURED = ["lower_hadd", "lower_mul_2x32_64"];

@customElement("lens-options")
export class Options extends LitElement {
  static override styles = [
    controls,
    css`
      :host,
      .bits {
        display: flex;
        flex-wrap: wrap;
        align-items: center;
        gap: 2px 18px;
      }
      label {
        min-height: 24px;
        cursor: pointer;
      }
      .changed,
      button {
        color: var(--blue);
      }
      button {
        min-height: 24px;
      }
      input[type="number"] {
        width: 56px;
      }
      dialog {
        width: min(460px, 100vw);
        max-width: none;
        height: 100%;
        max-height: none;
        margin: 0 auto 0 0;
        padding: 0 12px 12px;
        border: 0;
        border-right: 1px solid var(--rule);
        color: var(--text);
        background: var(--surface);
      }
      dialog::backdrop {
        background: none;
      }
      form,
      .row {
        display: flex;
        align-items: center;
        justify-content: space-between;
        gap: 12px;
      }
      form {
        position: sticky;
        top: 0;
        padding: 8px 0;
        background: var(--surface);
      }
      input[type="search"] {
        flex: 1;
      }
      h2 {
        margin: 12px 0 4px;
        font-size: inherit;
      }
      p {
        margin: 0 0 6px;
      }
    `,
  ];

  @property({ attribute: false }) catalogue: OptionInfo[] = [];
  @property() preset: Preset = "radv";
  /** The values that differ from the preset's. */
  @property({ attribute: false }) values: Record<string, OptionValue> = {};

  @state() private isOpen = false;
  @state() private search = "";
  @query("dialog") private dialog!: HTMLDialogElement;

  #value({ name, presets }: OptionInfo): OptionValue {
    return this.values[name] ?? presets[this.preset] ?? false;
  }

  #setter({ name, presets }: OptionInfo): Setter {
    return (value) => {
      const { [name]: _, ...others } = this.values;
      emit(this, "lens-edit", { options: value === presets[this.preset] ? others : { ...others, [name]: value } });
    };
  }

  #control(option: OptionInfo): TemplateResult {
    return html`<span title=${option.summary} class=${option.name in this.values ? "changed" : ""}>
      ${control(option, this.#value(option), this.#setter(option))}
    </span>`;
  }

  #entry(option: OptionInfo, before: OptionInfo | undefined): TemplateResult {
    const { name, group, summary, example, example_options } = option;
    const show = (): void =>
      emit(this, "lens-edit", { text: example, stage: "frag", preset: "radv", options: example_options });
    return html`${group === before?.group ? nothing : html`<h2>${group}</h2>`}
      <div role="group" aria-label="About ${name}">
        <div class="row">${this.#control(option)}<button @click=${show}>Show me</button></div>
        <p class="muted">${summary}</p>
        <div class="bits">${bitControls(option, this.#value(option), this.#setter(option))}</div>
      </div>`;
  }

  #list(): TemplateResult {
    const words = this.search.toLowerCase().split(/\s+/);
    const found = this.catalogue.filter(({ name, group, summary, bits }) => {
      const text = [name, group, summary, ...bits.map((bit) => bit.name)].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const search = ({ target }: { target: HTMLInputElement }): void => {
      this.search = target.value;
    };
    return html`<form method="dialog">
        <input type="search" aria-label="Search options" placeholder="Search options" .value=${this.search} @input=${search} />
        <button>Close</button>
      </form>
      ${found.map((option, index) => this.#entry(option, found[index - 1]))}
      ${found.length > 0 ? nothing : html`<p class="muted">No option matches.</p>`}`;
  }

  async #open(): Promise<void> {
    this.isOpen = true;
    await this.updateComplete;
    this.dialog.showModal();
  }

  override render(): TemplateResult {
    const shown = this.catalogue.filter(({ name }) => FEATURED.includes(name) || name in this.values);
    return html`${shown.map((option) => this.#control(option))}
      <button @click=${this.#open}>All options…</button>
      <dialog aria-label="Options" closedby="any" @close=${() => (this.isOpen = false)}>${this.isOpen ? this.#list() : nothing}</dialog>`;
  }
}
