// Keeps work in the browser. Each workspace that was edited has an entry of its own, so opening another destroys none.

import { parseWorkspace, type Workspace } from "./format.ts";

const ENTRY = "shaderlens.workspace.";
const TAB = "shaderlens.tab";

export interface Saved {
  id: string;
  /** In milliseconds since 1970. */
  time: number;
  workspace: Workspace;
}

/** An entry that cannot be read is left alone: a later release may have written it. */
function read(get: () => string | null): Saved | undefined {
  try {
    const { id, time, workspace } = JSON.parse(get() ?? "");
    return { id: String(id), time: Number(time), workspace: parseWorkspace(workspace) };
  } catch {
    return undefined;
  }
}

/** A browser can be set to refuse all storage. */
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

  /** The newest first. */
  list(): Saved[] {
    return keys()
      .flatMap((key) => read(() => localStorage.getItem(key)) ?? [])
      .sort((a, b) => b.time - a.time);
  }

  /** What this tab had before a reload, or else the newest work. */
  resume(): Workspace | undefined {
    const saved = read(() => sessionStorage.getItem(TAB)) ?? this.list()[0];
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

  /** What is only looked at is remembered by the tab alone. Throws if storage is full or refused. */
  save(workspace: Workspace, kind: "edited" | "viewed"): void {
    const stored = localStorage.getItem(ENTRY + this.#id);
    // Another tab has changed the same workspace. From here on they are two.
    if (stored !== null && (read(() => stored)?.time ?? Infinity) > this.#time) this.startAnother();
    this.#time = Date.now();
    const entry = JSON.stringify({ id: this.#id, time: this.#time, workspace } satisfies Saved);
    if (kind === "edited") localStorage.setItem(ENTRY + this.#id, entry);
    sessionStorage.setItem(TAB, entry);
  }

  remove({ id }: Saved): void {
    localStorage.removeItem(ENTRY + id);
  }
}
