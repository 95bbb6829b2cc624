// The dialog that names a new file, and renames or removes one.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { action, type Content, textField } from "../components/controls.ts";
import { emit, replace } from "../events.ts";
import { tabsToAdd } from "../preview/shadertoy-edits.ts";
import { controls } from "../styles.ts";
import { KINDS, kindOf, nameError, renamed } from "../workspace/files.ts";
import type { SourceFile } from "../workspace/format.ts";

const EXTENSIONS = Object.keys(KINDS)
  .filter((kind) => kind !== "include")
  .map((kind) => `.${kind}`);
const HINT = `The extension gives the stage: ${EXTENSIONS.join(", ")}. Any other file is there for #include.`;
const EMPTY_FILE: SourceFile = { name: "", text: "" };

/** For the stage that the program most likely lacks. */
function suggestedName(files: SourceFile[]): string {
  const lacking = (["frag", "vert"] as const).find((kind) => !files.some(({ name }) => kindOf(name) === kind));
  return renamed(files[0]?.name ?? "", lacking ?? "include");
}

@customElement("lens-file-dialog")
export class FileDialog extends LitElement {
  static override styles = [
    controls,
    css`
      form {
        display: grid;
        gap: 8px;
        width: min(380px, 86vw);
        padding: 12px;
      }
      form .grow {
        flex-basis: auto;
      }
      p {
        margin: 0;
      }
    `,
  ];

  @property({ attribute: false }) files: SourceFile[] = [];
  /** Of the file that is being named. It is past the end for a new one. */
  @state() private index = 0;
  @state() private name = "";
  @query("dialog") private dialog!: HTMLDialogElement;

  async open(index: number): Promise<void> {
    this.index = index;
    this.name = this.files[index]?.name ?? suggestedName(this.files);
    await this.updateComplete;
    this.dialog.showModal();
  }

  #submit(): void {
    const { files, index } = this;
    const file = { ...(files[index] ?? EMPTY_FILE), name: this.name.trim() };
    emit(this, "lens-edit", { files: files.toSpliced(index, 1, file), active: index });
  }

  #remove(): void {
    const { files, index } = this;
    this.dialog.close();
    const change = { files: files.toSpliced(index, 1), active: Math.max(0, index - 1) };
    replace(this, change, `Removed ${files[index]?.name}.`);
  }

  #shadertoyTabs(): Content {
    const buttons = Array.from(tabsToAdd(this.files), ([label, files]) =>
      action(label, () => {
        this.dialog.close();
        emit(this, "lens-edit", { files, active: files.length - 1 });
      }),
    );
    if (buttons.length === 0) return nothing;
    return html`<p class="muted">Or add one of Shadertoy's tabs:</p><span class="buttons">${buttons}</span>`;
  }

  override render(): TemplateResult {
    const { files, index } = this;
    const error = nameError(files, index, this.name.trim());
    const isNew = index >= files.length;
    const canRemove = !isNew && files.length > 1;
    return html`<dialog aria-label="File" closedby="any">
      <form method="dialog" @submit=${this.#submit}>
        ${textField("Name", this.name, (name) => (this.name = name))}
        <p class=${error ? "warning" : "muted"}>${error ?? HINT}</p>
        <span class="buttons">
          <button class="action" ?disabled=${!!error}>${isNew ? "Add" : "Rename"}</button>
          ${action("Cancel", () => this.dialog.close())}
          <span class="end">${canRemove ? action("Remove the file", () => this.#remove()) : nothing}</span>
        </span>
        ${isNew ? this.#shadertoyTabs() : nothing}
      </form>
    </dialog>`;
  }
}
