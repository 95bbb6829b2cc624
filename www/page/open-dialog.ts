// What there is to open: files, saved work and the examples.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { action, type Changed, matches, searchField } from "../components/controls.ts";
import { emit } from "../events.ts";
import { EXAMPLES, type Example } from "../examples.ts";
import { controls } from "../styles.ts";
import { createWorkspace, type Workspace } from "../workspace/format.ts";
import type { Saved, Store } from "../workspace/store.ts";
import { drawer } from "./drawer.ts";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const titleOf = ({ workspace }: Saved): string => workspace.files.map(({ name }) => name).join(", ");

@customElement("lens-open-dialog")
export class OpenDialog extends LitElement {
  static override styles = [
    controls,
    drawer,
    css`
      .choice {
        display: block;
        flex: 1;
        width: calc(100% + 12px);
        margin: 0 -6px;
        padding: 4px 6px;
        border-radius: 4px;
        overflow-wrap: anywhere;
      }
      .choice:hover {
        background: var(--linked);
      }
      .choice span {
        display: block;
      }
      .row {
        gap: 12px;
      }
    `,
  ];

  @property({ attribute: false }) store!: Store;
  @state() private isOpen = false;
  @state() private search = "";
  @state() private deleting = "";
  @query("dialog") private dialog!: HTMLDialogElement;
  @query("input[type=file]") private chooser!: HTMLInputElement;

  #choice(title: string, detail: string, make: () => Workspace | Saved): TemplateResult {
    const open = (): void => {
      this.dialog.close();
      emit(this, "lens-open", make());
    };
    return html`<button class="choice" @click=${open}><span>${title}</span> <span class="muted">${detail}</span></button>`;
  }

  #saved(saved: Saved): TemplateResult {
    const remove = (): void => {
      if (this.deleting === saved.id) this.store.remove(saved);
      this.deleting = this.deleting === saved.id ? "" : saved.id;
    };
    return html`<div class="row">
      ${this.#choice(titleOf(saved), WHEN.format(saved.time || 0), () => saved)}
      <button class="link" @click=${remove}>${this.deleting === saved.id ? "Delete for good" : "Delete"}</button>
    </div>`;
  }

  #list(): TemplateResult {
    const work = this.store.list().filter((saved) => matches(this.search, titleOf(saved)));
    const group = ([heading, all]: [string, Example[]]): unknown[] => {
      const found = all.filter(({ title, summary }) => matches(this.search, heading, title, summary));
      const choices = found.map(({ title, summary, sketch }) =>
        this.#choice(title, summary, () => createWorkspace(sketch)),
      );
      return found.length > 0 ? [html`<h2>${heading}</h2>`, choices] : [];
    };
    return html`<div class="top">
        ${searchField("Search examples", this.search, (search) => (this.search = search))}
        ${action("Files…", () => this.chooser.click())} ${action("Close", () => this.dialog.close())}
      </div>
      ${work.length > 0 ? html`<h2>Your work</h2>${work.map((saved) => this.#saved(saved))}` : nothing}
      ${Object.entries(EXAMPLES).map(group)}`;
  }

  #take({ target }: Changed<HTMLInputElement>): void {
    this.dialog.close();
    emit(this, "lens-open-files", [...(target.files ?? [])]);
    target.value = "";
  }

  async #open(): Promise<void> {
    [this.isOpen, this.search, this.deleting] = [true, "", ""];
    await this.updateComplete;
    this.dialog.showModal();
  }

  override render(): TemplateResult {
    return html`${action("Open…", () => this.#open())}
      <input type="file" multiple hidden @change=${this.#take} />
      <dialog aria-label="Open" closedby="any" @close=${() => (this.isOpen = false)}>${this.isOpen ? this.#list() : nothing}</dialog>`;
  }
}
