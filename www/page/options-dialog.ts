// Every option in a searchable list, and the other settings of a compile.

import { css, html, nothing, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import type { OptionInfo } from "../../pkg/shaderlens.js";
import { type Content, empty, matches, prose, searchField, textField } from "../components/controls.ts";
import { OptionControls, optionStyles } from "../components/option-bar.ts";
import { bitControls } from "../components/option-control.ts";
import { emit, replace } from "../events.ts";
import { controls } from "../styles.ts";
import { createWorkspace, type Program, type Workspace } from "../workspace/format.ts";
import { SETTINGS, type SettingRow } from "../workspace/settings.ts";
import { drawerStyles } from "./drawer-styles.ts";

/** The option's example, with the other value pinned to compare with. The examples are for the default preset. */
function demonstration(option: OptionInfo, defaultPreset: string): Workspace {
  const { name, example, example_options, presets, choices } = option;
  const usual = presets[defaultPreset];
  const other = typeof usual === "boolean" ? !usual : (choices.find((choice) => choice !== usual) ?? 0);
  const pinned = { files: [{ name: `${name}.frag`, text: example }], options: example_options };
  return createWorkspace({ ...pinned, options: { ...example_options, [name]: other }, pinned, pane: "compare" });
}

@customElement("lens-options-dialog")
export class OptionsDialog extends OptionControls {
  static override styles = [
    controls,
    optionStyles,
    drawerStyles,
    css`
      .option,
      .bits {
        flex-wrap: wrap;
      }
      .bits {
        display: grid;
        grid-template-columns: repeat(auto-fill, minmax(170px, 1fr));
        padding-left: 19px;
      }
      p {
        margin: 0 0 6px;
      }
      .settings {
        display: grid;
        gap: 4px;
      }
      .settings span {
        width: 100px;
      }
    `,
  ];

  @property({ attribute: false }) program!: Program;
  @state() isOpen = false;
  @state() private search = "";
  @query("dialog") private dialog!: HTMLDialogElement;

  #entry(option: OptionInfo, before: OptionInfo | undefined): TemplateResult {
    const show = (): void => {
      emit(this, "lens-open", demonstration(option, this.catalogue.targets[0]?.default_preset ?? ""));
      this.dialog.close();
    };
    return html`${option.group === before?.group ? nothing : html`<h2>${option.group}</h2>`}
      <div role="group" aria-label="About ${option.name}">
        <div class="row">${this.control(option, this.remark(option))}<button class="link" @click=${show}>Show me</button></div>
        <p class="muted">${prose(option.summary)}</p>
        <div class="bits">${bitControls(option, this.current(option), this.setter(option))}</div>
      </div>`;
  }

  #settings(): TemplateResult {
    const field = ({ key, textField: about }: SettingRow): Content => {
      if (!about) return nothing;
      const set = (text: string): void => emit(this, "lens-type", { [key]: text });
      return textField(about.label, String(this.program[key]), set, about.example);
    };
    return html`<h2>Program</h2>
      <div class="settings">${SETTINGS.map(field)}</div>`;
  }

  #list(): TemplateResult {
    const found = this.catalogue.options.filter(({ name, group, summary, bits }) =>
      matches(this.search, name, group, summary, ...bits.map((bit) => bit.name)),
    );
    return html`<div class="top">
        ${searchField("Search options", this.search, (search) => (this.search = search))}
        <button type="button" class="action" @click=${() => replace(this, { options: {} }, "The options are back at the preset's values.")}>Reset</button>
        <button type="button" class="action" @click=${() => this.dialog.close()}>Close</button>
      </div>
      ${this.search ? nothing : this.#settings()} ${found.map((option, index) => this.#entry(option, found[index - 1]))}
      ${found.length > 0 ? nothing : empty("No option matches.")}`;
  }

  async open(): Promise<void> {
    this.isOpen = true;
    await this.updateComplete;
    this.dialog.showModal();
  }

  override render(): TemplateResult {
    return html`<dialog aria-label="Options" closedby="any" @close=${() => (this.isOpen = false)}>${this.isOpen ? this.#list() : nothing}</dialog>`;
  }
}
