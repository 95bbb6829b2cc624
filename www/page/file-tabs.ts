// The workspace's files: choosing, adding, renaming and removing them.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { action, select, tabs, textField } from "../components/controls.ts";
import { emit, replace } from "../events.ts";
import { controls } from "../styles.ts";
import { KINDS, type Kind, kindOf, renamed } from "../workspace/files.ts";
import type { SourceFile } from "../workspace/format.ts";

@customElement("lens-file-tabs")
export class FileTabs extends LitElement {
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
      .caption > .action {
        border-color: transparent;
      }
    `,
  ];

  @property({ attribute: false }) files: SourceFile[] = [];
  @property({ type: Number }) active = 0;
  /** The index of the file that is being named, which is past the end for a new one. */
  @state() private naming = 0;
  @state() private name = "";
  @query("dialog") private dialog!: HTMLDialogElement;

  #refusal(name: string, at: number): string {
    if (name === "") return "A file needs a name.";
    return this.files.some((file, index) => index !== at && file.name === name)
      ? `There is already a file ${name}.`
      : "";
  }

  #rename(at: number, name: string): void {
    const text = this.#refusal(name, at);
    if (text) emit(this, "lens-notice", { text });
    else
      emit(this, "lens-edit", {
        files: this.files.toSpliced(at, 1, { name, text: this.files[at]?.text ?? "" }),
        active: at,
      });
    this.requestUpdate();
  }

  #remove(): void {
    const { files, active } = this;
    this.dialog.close();
    const change = { files: files.toSpliced(active, 1), active: Math.max(0, active - 1) };
    replace(this, change, `Removed ${files[active]?.name}.`);
  }

  async #ask(at: number): Promise<void> {
    const lacking = (["frag", "vert"] as const).find((kind) => !this.files.some(({ name }) => kindOf(name) === kind));
    [this.naming, this.name] = [at, this.files[at]?.name ?? renamed(this.files[0]?.name ?? "", lacking ?? "include")];
    await this.updateComplete;
    this.dialog.showModal();
  }

  #form(): TemplateResult {
    const { naming, files } = this;
    const refusal = this.#refusal(this.name.trim(), naming);
    return html`<form method="dialog" @submit=${() => this.#rename(naming, this.name.trim())}>
      ${textField("Name", this.name, (name) => (this.name = name))}
      <p class=${refusal ? "warning" : "muted"}>
        ${refusal || "The extension gives the stage: .vert, .tesc, .tese, .geom, .frag, .comp or .wgsl. Any other file is there for #include."}
      </p>
      <span class="buttons">
        <button class="action" ?disabled=${!!refusal}>${naming < files.length ? "Rename" : "Add"}</button>
        ${action("Cancel", () => this.dialog.close())}
        <span class="end">${naming < files.length && files.length > 1 ? action("Remove the file", () => this.#remove()) : nothing}</span>
      </span>
    </form>`;
  }

  override render(): TemplateResult {
    const { files, active } = this;
    const name = files[active]?.name ?? "";
    return html`<div class="caption">
        ${tabs(
          "Files",
          files.map((file, at) => [at, file.name]),
          active,
          (active) => emit(this, "lens-edit", { active }),
        )}
        <button class="action" aria-label="Add a file" title="Add a file" @click=${() => this.#ask(files.length)}>+</button>
        <span class="end">${select("Stage", KINDS, kindOf(name), (kind) => this.#rename(active, renamed(name, kind as Kind)))}</span>
        <button class="action" aria-label="Rename or remove the file" title="Rename or remove the file" @click=${() => this.#ask(active)}>⋯</button>
      </div>
      <dialog aria-label="File" closedby="any">${this.#form()}</dialog>`;
  }
}
