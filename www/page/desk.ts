// The workspace that is open: where it comes from, how it changes, and that it is saved.

import type { Notice } from "../events.ts";
import { OPENING } from "../examples.ts";
import { guessKind, kindOf, readFile, renamed } from "../workspace/files.ts";
import { createWorkspace, type SourceFile, type Workspace } from "../workspace/format.ts";
import { decodeLink, isLink } from "../workspace/link.ts";
import { type Saved, Store } from "../workspace/store.ts";

interface Owner {
  /** `isAnother` if the workspace was replaced, rather than edited. */
  changed(isAnother: boolean): void;
  notify(notice: Notice): void;
}

export class Desk {
  readonly store = new Store();
  workspace: Workspace = this.store.resume() ?? createWorkspace(OPENING);
  /** Counts the workspaces that have been open. */
  generation = 0;

  #owner: Owner;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  get file(): SourceFile {
    return this.workspace.files[this.workspace.active] as SourceFile;
  }

  #save(kind: "edited" | "viewed"): void {
    try {
      this.store.save(this.workspace, kind);
    } catch {
      if (kind === "edited")
        this.#owner.notify({
          text: "The browser's storage is full or turned off, so this work is not saved. Share keeps it in a link.",
        });
    }
  }

  edit(change: Partial<Workspace>): void {
    this.workspace = { ...this.workspace, ...change };
    this.#owner.changed(false);
    this.#save(Object.keys(change).every((key) => key === "active" || key === "pane") ? "viewed" : "edited");
  }

  /** A shader that is pasted over the only file brings its stage with it. */
  setText(text: string, isPastedWhole: boolean): void {
    const { files, active } = this.workspace;
    const kind = isPastedWhole && files.length === 1 ? guessKind(text) : undefined;
    this.edit({ files: files.with(active, { name: kind ? renamed(this.file.name, kind) : this.file.name, text }) });
  }

  open(what: Workspace | Saved): void {
    if ("id" in what) this.store.continueWith(what);
    else this.store.startAnother();
    this.workspace = "id" in what ? what.workspace : what;
    this.generation++;
    this.#owner.changed(true);
    this.#save("viewed");
  }

  /** Shaders make a new workspace; files to include join this one. */
  async openFiles(chosen: File[]): Promise<void> {
    try {
      const files = await Promise.all(chosen.map(readFile));
      const kept = files.every(({ name }) => kindOf(name) === "include") ? this.workspace.files : [];
      const others = kept.filter(({ name }) => !files.some((file) => file.name === name));
      const sketch = { ...(kept.length > 0 && this.workspace), files: [...others, ...files], active: others.length };
      if (files.length === 0) return;
      this.open(createWorkspace(sketch));
      this.#save("edited");
    } catch (error) {
      this.#owner.notify({ text: (error as Error).message });
    }
  }

  /** Opens the link in the address, and takes it out, since it does not follow later edits. */
  async openLink(): Promise<void> {
    const { hash, pathname, search } = location;
    if (!isLink(hash)) return;
    history.replaceState(null, "", pathname + search);
    try {
      this.open(await decodeLink(hash));
    } catch (error) {
      this.#owner.notify({ text: (error as Error).message });
    }
  }
}
