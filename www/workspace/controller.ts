// The workspace that is open: where it comes from, how it changes, and that it is saved.
//
// Every change goes through `edit`, so every change can be undone. Each workspace has a history of its own.

import { bringsItsStage, recognise } from "../compiler/recognise.ts";
import { loadPart, messageOf } from "../errors.ts";
import type { Notice } from "../events.ts";
import { OPENING } from "../opening.ts";
import { createWorkspace, isSame, type SourceFile, type Workspace } from "./format.ts";
import { History } from "./history.ts";
import { type Saved, Store } from "./store.ts";

interface Listener {
  edited(): void;
  /** Another workspace is open. */
  replaced(): void;
  notify(notice: Notice): void;
  /** The stage of the file at this index was told from its code. */
  recognised(index: number): void;
}

/** A fragment that holds a workspace, of any version. */
const LINK = /^#v\d+\./;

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
    this.#markHistory();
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
    const left = this.store.list().find(({ id }) => id === this.store.id);
    this.#goForward();
    this.#switchTo(what, "viewed");
    if (!left || "id" in what) return;
    const back = { label: "Go back", act: () => window.history.back() };
    this.#listener.notify({ text: `Your ${left.workspace.files[0]?.name} is kept in “Open…”.`, actions: [back] });
  }

  /** Opens the workspace of the entry that the browser's Back or Forward has come to. */
  followHistory(): void {
    const id: unknown = window.history.state?.workspace;
    if (typeof id !== "string" || id === this.store.id) return;
    const saved = this.store.list().find((saved) => saved.id === id);
    const closed = this.#closed.get(id)?.workspace;
    // An example that was only looked at is not saved. What is, another tab may have changed since.
    const workspace = closed && (!saved || isOfViewOnly(closed, saved.workspace)) ? closed : saved?.workspace;
    if (workspace) this.#switchTo({ id, time: saved?.time ?? 0, workspace }, "viewed");
  }

  /** Shaders make a new workspace; files to include, and new builds of its modules, join this one. */
  async openFiles(chosen: File[]): Promise<void> {
    try {
      if (chosen.length === 0) return;
      const { readChosen, joins } = await loadPart(() => import("./chosen-files.ts"));
      const { workspace, isWhole, recognised, remark } = await readChosen(chosen);
      if (!isWhole && joins(workspace.files, this.workspace.files)) return this.#include(workspace.files);
      this.#goForward();
      if (isWhole) this.#import(workspace);
      else this.#switchTo(workspace, "edited");
      if (recognised !== undefined) this.#listener.recognised(recognised);
      if (remark) this.#listener.notify({ text: remark });
    } catch (error) {
      this.#listener.notify({ text: messageOf(error) });
    }
  }

  /** Opens the link in the address. */
  async openLink(): Promise<void> {
    const { hash, pathname, search } = location;
    if (!LINK.test(hash)) return;
    try {
      const { decodeLink } = await loadPart(() => import("./link.ts"));
      this.#import(await decodeLink(hash));
      // The link does not follow later edits, so it goes, unless it is the only copy.
      if (!this.store.isRefused) window.history.replaceState(window.history.state, "", pathname + search);
    } catch (error) {
      this.#listener.notify({ text: messageOf(error) });
    }
  }

  /** Ties the browser's present entry to the open workspace. */
  #markHistory(): void {
    const workspace = this.store.id;
    if (window.history.state?.workspace !== workspace) window.history.replaceState({ workspace }, "");
  }

  /** Gives the next workspace an entry of its own, so that Back comes to this one. */
  #goForward(): void {
    window.history.pushState(null, "", location.pathname + location.search);
  }

  #commit(workspace: Workspace, kind: "edited" | "viewed"): void {
    this.workspace = workspace;
    this.store.save(workspace, kind);
    // Saving may have given it another id.
    this.#markHistory();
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
    if (replaced.length > 0) this.#listener.notify({ text: `Replaced ${replaced.join(", ")}.` });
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
    this.#markHistory();
    this.#listener.replaced();
  }
}
