// What the panes with fields for a shader's values share.

import { css, html, nothing, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import { prose, textField } from "../components/controls.ts";
import { emit, replace } from "../events.ts";
import { type Field, type FieldTexts, readField, withDeclarations, without, withText } from "../values/fields.ts";
import { ProgramPane } from "./program-pane.ts";

export const form = css`
  .form {
    display: grid;
    grid-template-columns: fit-content(45%) minmax(0, 1fr) auto;
    gap: 3px 0;
    margin: 8px 0 2px;
  }
  .form > label {
    display: contents;
  }
  .form > label > span {
    grid-column: 1;
    padding-right: 8px;
    overflow: hidden;
    font: var(--code-size) / 24px var(--code-font);
    text-overflow: ellipsis;
  }
  .form > .link {
    position: relative;
    padding-left: 8px;
    font-size: 12px;
  }
  .unseen {
    position: absolute;
    width: 1px;
    overflow: hidden;
    clip-path: inset(50%);
  }
  .form > p {
    grid-column: 1 / -1;
    margin: 0 0 3px;
    overflow-wrap: anywhere;
  }
`;

export abstract class FormPane extends ProgramPane {
  /** The workspace's. */
  @property({ attribute: false }) values: FieldTexts["values"] = {};
  @property({ attribute: false }) declarations: FieldTexts["declarations"] = {};

  /** Those in sight. */
  protected abstract get fields(): Field[];

  protected get texts(): FieldTexts {
    return { values: this.values, declarations: this.declarations };
  }

  protected type(field: Field, text: string): void {
    emit(this, "lens-type", withText(this.texts, field, text));
  }

  protected field(field: Field): TemplateResult {
    const { text, error, setAside } = readField(this.texts, field);
    const restore = (): void => emit(this, "lens-edit", withText(this.texts, field, setAside ?? text));
    const offer = html`<p class="muted">
      Its declaration has changed. <button class="link" @click=${restore}>Use your value again</button>
    </p>`;
    const reset = ({ currentTarget }: Event): void => {
      // The button is about to go, and would take the focus with it.
      (currentTarget as Element).previousElementSibling?.querySelector("input")?.focus();
      emit(this, "lens-edit", without(this.texts, [field]));
    };
    const resetButton = html`<button class="link" title="Back to ${field.sample.slice(0, 60)}" @click=${reset}>
      Reset<span class="unseen"> ${field.name}</span>
    </button>`;
    return html`${textField(field.name, text, (text) => this.type(field, text))}
      ${text === field.sample ? nothing : resetButton}
      ${error ? html`<p class="worse" role="status">${prose(`In \`${field.name}\`, ${error}.`)}</p>` : nothing}
      ${setAside === undefined ? nothing : offer}`;
  }

  protected resetButton(): TemplateResult | typeof nothing {
    if (!this.fields.some(({ key }) => key in this.values)) return nothing;
    const reset = (): void => replace(this, without(this.texts, this.fields), "The fields are back at their samples.");
    return html`<button class="link" @click=${reset}>Use sample values</button>`;
  }

  override updated(): void {
    const { texts } = this;
    const completed = withDeclarations(texts, this.fields);
    if (completed !== texts) emit(this, "lens-amend", completed);
  }
}
