// The workspace's files: a tab for each, the stage of the chosen one, and the buttons that add and rename.

import { css, html, LitElement, type TemplateResult } from "lit";
import { customElement, property, query } from "lit/decorators.js";
import { select, tabs } from "../components/controls.ts";
import { loadOrNotify } from "../components/lazy.ts";
import { emit } from "../events.ts";
import { controls } from "../styles.ts";
import { isModule, KINDS, type Kind, kindOf, nameError, renamed } from "../workspace/files.ts";
import type { SourceFile } from "../workspace/format.ts";
import type { FileDialog } from "./file-dialog.ts";

@customElement("lens-file-tabs")
export class FileTabs extends LitElement {
  static override styles = [
    controls,
    css`
      .caption > .action {
        border-color: transparent;
      }
      select {
        max-width: 28vw;
      }
    `,
  ];

  @property({ attribute: false }) files: SourceFile[] = [];
  @property({ type: Number }) active = 0;
  @query("lens-file-dialog") private dialog!: FileDialog;

  #setKind(kind: Kind): void {
    const { files, active } = this;
    const file = files[active] as SourceFile;
    const name = renamed(file.name, kind);
    const error = nameError(files, active, name);
    if (error) emit(this, "lens-notice", { text: error });
    else emit(this, "lens-edit", { files: files.with(active, { ...file, name }) });
    // After an error, this puts the picker back.
    this.requestUpdate();
  }

  async #openDialog(index: number): Promise<void> {
    if (await loadOrNotify(this, () => import("./file-dialog.ts"))) this.dialog.open(index);
  }

  #addButtonAndStage(): TemplateResult {
    const { files, active } = this;
    const file = files[active] as SourceFile;
    // A module gives its own stage, and links with nothing that can be typed.
    if (isModule(file)) return html`<span class="end muted">SPIR-V</span>`;
    return html`<button class="action" aria-label="Add a file" title="Add a file" @click=${() => this.#openDialog(files.length)}>+</button>
      <span class="end">${select("Stage", KINDS, kindOf(file.name), (kind) => this.#setKind(kind as Kind))}</span>`;
  }

  override render(): TemplateResult {
    const { files, active } = this;
    const names = files.map(({ name }, index): [number, string] => [index, name]);
    return html`<div class="caption">
        ${tabs("Files", names, active, (active) => emit(this, "lens-edit", { active }))}
        ${this.#addButtonAndStage()}
        <button class="action" aria-label="Rename or remove the file" title="Rename or remove the file" @click=${() => this.#openDialog(active)}>⋯</button>
      </div>
      <lens-file-dialog .files=${files}></lens-file-dialog>`;
  }
}
