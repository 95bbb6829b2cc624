// The workspace that is open: where it comes from, how it changes, and that it is saved.
//
// Every change goes through `edit`, so every change can be undone. Each workspace has a history of its own.

import { bringsItsStage, recognise } from "../compiler/recognise.ts";
import { loadPart, messageOf } from "../errors.ts";
import { OPENING } from "../opening.ts";
import { createWorkspace, isSame, type SourceFile, type Workspace } from "./format.ts";
import { History } from "./history.ts";
import { decodeLink, isLink } from "./link.ts";
import { type Saved, Store } from "./store.ts";

interface Listener {
  edited(): void;
  /** Another workspace is open. */
  replaced(): void;
  notify(text: string): void;
  /** The stage of the file at this index was told from its code. */
  recognised(index: number): void;
}

/** The fields that say only what the user is looking at. */
const VIEW_FIELDS: (keyof Workspace)[] = ["active", "pane", "listing", "beside"];

function isOfViewOnly(change: Partial<Workspace>, workspace: Workspace): boolean {
  const keys = Object.keys(change) as (keyof Workspace)[];
  return keys.every((key) => VIEW_FIELDS.includes(key) || isSame(change[key], workspace[key]));
}

export class WorkspaceController {
  readonly store = new Store();
  workspace: Workspace = this.store.resume() ?? createWorkspace(OPENING);
  /** Counts the workspaces that have been open. */
  generation = 0;
  /** Counts the changes to anything but the view. */
  revision = 0;
  history = new History();
  /** Settles once the stage of a pasted shader is known. */
  recognising: Promise<void> = Promise.resolve();

  #listener: Listener;
  /** The workspaces that were open before, by their id in the store, as they were left. */
  #closed = new Map<string, { workspace: Workspace; history: History }>();

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  /** `typingIn` names the place, if the change is a keystroke. */
  edit(change: Partial<Workspace>, typingIn?: string): void {
    const before = this.workspace;
    if (isOfViewOnly(change, before)) {
      this.#commit({ ...before, ...change }, "viewed");
      return;
    }
    this.history.record(before, typingIn);
    this.revision++;
    this.#commit({ ...before, ...change }, "edited");
  }

  /** Completes the present state with what the page has found out. It is no step of its own. */
  amend(change: Partial<Workspace>): void {
    this.#commit({ ...this.workspace, ...change }, "edited");
  }

  undo(): void {
    this.#restore(this.history.undo(this.workspace));
  }

  redo(): void {
    this.#restore(this.history.redo(this.workspace));
  }

  /** `isWhole` if nothing is left of the text before. */
  setText(text: string, isWhole: boolean): void {
    const { files, active } = this.workspace;
    const file = { name: files[active]?.name ?? "", text };
    if (!isWhole) this.edit({ files: files.with(active, file) }, `file ${active}`);
    else if (bringsItsStage(files, active, text)) this.#replaceShader(file);
    else this.edit({ files: files.with(active, file) });
  }

  open(what: Workspace | Saved): void {
    this.#switchTo(what, "viewed");
  }

  /** Shaders make a new workspace; files to include, and new builds of its modules, join this one. */
  async openFiles(chosen: File[]): Promise<void> {
    try {
      if (chosen.length === 0) return;
      const { readChosen, joins } = await loadPart(() => import("./chosen-files.ts"));
      const { workspace, isWhole, recognised, remark } = await readChosen(chosen);
      if (isWhole) this.#import(workspace);
      else if (joins(workspace.files, this.workspace.files)) return this.#include(workspace.files);
      else this.#switchTo(workspace, "edited");
      if (recognised !== undefined) this.#listener.recognised(recognised);
      if (remark) this.#listener.notify(remark);
    } catch (error) {
      this.#listener.notify(messageOf(error));
    }
  }

  /** Opens the link in the address. */
  async openLink(): Promise<void> {
    const { hash, pathname, search } = location;
    if (!isLink(hash)) return;
    try {
      this.#import(await decodeLink(hash));
      // The link does not follow later edits, so it goes, unless it is the only copy.
      if (!this.store.isRefused) window.history.replaceState(null, "", pathname + search);
    } catch (error) {
      this.#listener.notify(messageOf(error));
    }
  }

  #commit(workspace: Workspace, kind: "edited" | "viewed"): void {
    this.workspace = workspace;
    this.store.save(workspace, kind);
    this.#listener.edited();
  }

  #restore(state: Workspace | undefined): void {
    if (!state) return;
    this.revision++;
    const { pane, listing, beside } = this.workspace;
    this.#commit({ ...state, pane, listing, beside }, "edited");
  }

  #replaceShader(file: SourceFile): void {
    const { files, active } = this.workspace;
    // A text that comes back, as by the editor's own undo, gets the stage that it had, which the user may have chosen.
    const earlierName = this.history.nameOf(active, file.text);
    if (earlierName) {
      this.edit({ files: files.with(active, { ...file, name: earlierName }) });
      this.#listener.recognised(active);
      return;
    }
    const { likely, confirmed } = recognise({ ...this.workspace, files: files.with(active, file) }, [file]);
    this.recognising = confirmed.then((files) => {
      if (this.workspace.files !== likely) return;
      this.amend({ files });
      this.#listener.recognised(active);
    });
    this.edit({ files: likely });
  }

  #include(files: SourceFile[]): void {
    const present = this.workspace.files;
    const isReplaced = ({ name }: SourceFile): boolean => files.some((file) => file.name === name);
    const kept = present.filter((file) => !isReplaced(file));
    this.edit({ files: [...kept, ...files], active: kept.length });
    const replaced = present.filter(isReplaced).map(({ name }) => name);
    if (replaced.length > 0) this.#listener.notify(`Replaced ${replaced.join(", ")}.`);
  }

  /** What comes from outside is saved at once, but only once however often it comes. */
  #import(workspace: Workspace): void {
    this.#switchTo(this.store.find(workspace) ?? workspace, "edited");
  }

  #switchTo(what: Workspace | Saved, kind: "edited" | "viewed"): void {
    this.#closed.set(this.store.id, { workspace: this.workspace, history: this.history });
    if ("id" in what) this.store.continueWith(what);
    else this.store.startAnother();
    this.workspace = "id" in what ? what.workspace : what;
    // If another tab has changed it meanwhile, the old steps do not lead to this state.
    const closed = this.#closed.get(this.store.id);
    this.history = closed && isOfViewOnly(closed.workspace, this.workspace) ? closed.history : new History();
    this.generation++;
    this.revision++;
    this.store.save(this.workspace, kind);
    this.#listener.replaced();
  }
}
