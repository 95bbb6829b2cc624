// What there is to open: files, saved work and the examples.

import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { customElement, property, query, state } from "lit/decorators.js";
import { action, type Changed, matches, searchField } from "../components/controls.ts";
import { emit } from "../events.ts";
import { EXAMPLES, type Example } from "../examples.ts";
import { controls } from "../styles.ts";
import { createWorkspace, type Workspace } from "../workspace/format.ts";
import type { Saved, Store } from "../workspace/store.ts";
import { drawerStyles } from "./drawer-styles.ts";
import { factsOf, tellingLines, titleOf } from "./saved-work.ts";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

@customElement("lens-open-dialog")
export class OpenDialog extends LitElement {
  static override styles = [
    controls,
    drawerStyles,
    css`
      .choice {
        display: block;
        flex: 1;
        min-width: 0;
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
      .choice code {
        display: block;
        overflow: hidden;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
      .row {
        gap: 12px;
        min-height: 44px;
      }
    `,
  ];

  @property({ attribute: false }) store!: Store;
  @state() private isOpen = false;
  @state() private search = "";
  /** What was deleted can be restored until the page is closed. */
  @state() private deleted: Saved[] = [];
  @query("dialog") private dialog!: HTMLDialogElement;
  @query("input[type=file]") private chooser!: HTMLInputElement;

  #choice(title: string, detail: unknown, make: () => Workspace | Saved): TemplateResult {
    const open = (): void => {
      this.dialog.close();
      emit(this, "lens-open", make());
    };
    return html`<button class="choice" @click=${open}><span>${title}</span> <span class="muted">${detail}</span></button>`;
  }

  #saved(saved: Saved, line: string | undefined): TemplateResult {
    const remove = (): void => {
      this.store.remove(saved);
      this.deleted = [...this.deleted, saved];
    };
    const restore = (): void => {
      this.store.put(saved);
      this.deleted = this.deleted.filter((other) => other !== saved);
    };
    const isDeleted = this.deleted.includes(saved);
    const when = saved.id === this.store.id ? "Open now" : WHEN.format(saved.time || 0);
    const detail = html`${line ? html`<code>${line}</code>` : nothing} ${[when, ...factsOf(saved.workspace)].join(" · ")}`;
    const entry = isDeleted
      ? html`<s class="muted">${titleOf(saved.workspace)}</s>`
      : this.#choice(titleOf(saved.workspace), detail, () => saved);
    return html`<div class="row">
      ${entry}
      <button class="link" @click=${isDeleted ? restore : remove}>${isDeleted ? "Restore" : "Delete"}</button>
    </div>`;
  }

  #list(): TemplateResult {
    const stored = this.store.list();
    // A workspace that is deleted while it is open is saved again by its next edit.
    const deleted = this.deleted.filter(({ id }) => !stored.some((saved) => saved.id === id));
    const work = [...stored, ...deleted]
      .filter((saved) => matches(this.search, ...saved.workspace.files.flatMap(({ name, text }) => [name, text])))
      .sort((a, b) => b.time - a.time);
    const lines = tellingLines(work.map(({ workspace }) => workspace));
    const group = ([heading, all]: [string, Example[]]): unknown[] => {
      const found = all.filter(({ title, summary }) => matches(this.search, heading, title, summary));
      const choices = found.map(({ title, summary, init }) =>
        this.#choice(title, summary, () => createWorkspace(init)),
      );
      return found.length > 0 ? [html`<h2>${heading}</h2>`, choices] : [];
    };
    return html`<div class="top">
        ${searchField("Search examples", this.search, (search) => (this.search = search))}
        ${action("Files…", () => this.chooser.click())} ${action("Close", () => this.dialog.close())}
      </div>
      ${work.length > 0 ? html`<h2>Your work</h2>${work.map((saved, at) => this.#saved(saved, lines[at]))}` : nothing}
      ${Object.entries(EXAMPLES).map(group)}`;
  }

  #take({ target }: Changed<HTMLInputElement>): void {
    this.dialog.close();
    emit(this, "lens-open-files", [...(target.files ?? [])]);
    target.value = "";
  }

  async open(): Promise<void> {
    this.isOpen = true;
    this.search = "";
    await this.updateComplete;
    this.dialog.showModal();
  }

  override render(): TemplateResult {
    return html`<input type="file" multiple hidden @change=${this.#take} />
      <dialog aria-label="Open" closedby="any" @close=${() => (this.isOpen = false)}>${this.isOpen ? this.#list() : nothing}</dialog>`;
  }
}
