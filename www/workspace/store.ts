// Keeps work in the browser. Each workspace that was edited has an entry of its own, so opening another destroys none.

import { isSame, parseWorkspace, type Workspace } from "./format.ts";

const ENTRY = "shaderlens.workspace.";
const TAB = "shaderlens.tab";

export interface Saved {
  id: string;
  /** In milliseconds since 1970. */
  time: number;
  workspace: Workspace;
}

/** What a tab remembers over a reload. */
interface TabEntry extends Saved {
  /** The lasting storage had no room for it. */
  isRefused: boolean;
}

/** An entry that cannot be read is left alone: a later release may have written it. */
function read(get: () => string | null): TabEntry | undefined {
  try {
    const { id, time, workspace, isRefused } = JSON.parse(get() ?? "");
    return { id: String(id), time: Number(time), workspace: parseWorkspace(workspace), isRefused: isRefused === true };
  } catch {
    return undefined;
  }
}

/** A browser's storage can be full, or set to refuse everything. Tells whether `use` succeeded. */
function attempt(use: () => void): boolean {
  try {
    use();
    return true;
  } catch {
    return false;
  }
}

function keys(): string[] {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(ENTRY));
  } catch {
    return [];
  }
}

const newId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");

export class Store {
  #id = newId();
  /** When the workspace in this tab was saved. An entry that is newer is another tab's. */
  #time = 0;
  /** Work that the browser would not store, by id. It can still be opened until the page is closed. */
  #refused = new Map<string, Saved>();

  /** Of the workspace in this tab. */
  get id(): string {
    return this.#id;
  }

  /** The browser would not store the last edit of the workspace in this tab. */
  get isRefused(): boolean {
    return this.#refused.has(this.#id);
  }

  /** The newest first. */
  list(): Saved[] {
    const stored = keys().flatMap((key) => read(() => localStorage.getItem(key)) ?? []);
    const all = [...this.#refused.values(), ...stored.filter(({ id }) => !this.#refused.has(id))];
    return all.sort((a, b) => b.time - a.time);
  }

  find(workspace: Workspace): Saved | undefined {
    return this.list().find((saved) => isSame(saved.workspace, workspace));
  }

  /** What this tab had before a reload, or else the newest work. */
  resume(): Workspace | undefined {
    const own = read(() => sessionStorage.getItem(TAB));
    if (own?.isRefused) this.put(own);
    const saved = own ?? this.list()[0];
    if (saved) this.continueWith(saved);
    return saved?.workspace;
  }

  continueWith({ id, time }: Saved): void {
    this.#id = id;
    this.#time = time;
  }

  startAnother(): void {
    this.#id = newId();
  }

  /** What is only looked at is remembered by the tab alone. */
  save(workspace: Workspace, kind: "edited" | "viewed"): void {
    if (this.#isChangedElsewhere()) this.startAnother();
    this.#time = Date.now();
    const saved: Saved = { id: this.#id, time: this.#time, workspace };
    if (kind === "edited") this.put(saved);
    const entry: TabEntry = { ...saved, isRefused: this.isRefused };
    // An older entry would bring back an older state after a reload.
    if (!attempt(() => sessionStorage.setItem(TAB, JSON.stringify(entry))))
      attempt(() => sessionStorage.removeItem(TAB));
  }

  put({ id, time, workspace }: Saved): void {
    const saved: Saved = { id, time, workspace };
    if (attempt(() => localStorage.setItem(ENTRY + id, JSON.stringify(saved)))) this.#refused.delete(id);
    else this.#refused.set(id, saved);
  }

  remove({ id }: Saved): void {
    this.#refused.delete(id);
    attempt(() => localStorage.removeItem(ENTRY + id));
  }

  /** Another tab has changed the same workspace, so from here on they must be two. */
  #isChangedElsewhere(): boolean {
    const key = ENTRY + this.#id;
    if (!keys().includes(key)) return false;
    return (read(() => localStorage.getItem(key))?.time ?? Infinity) > this.#time;
  }
}
