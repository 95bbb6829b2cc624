// Parts of the page whose code is downloaded when they are first shown.

import type { ReactiveControllerHost } from "lit";
import { NOT_LOADED } from "../errors.ts";
import { emit } from "../events.ts";
import { empty } from "./controls.ts";

/** A dynamic import. */
export type Loader<Exports = unknown> = () => Promise<Exports>;

export class LazyParts {
  #host: ReactiveControllerHost;
  #states = new Map<Loader, "loading" | "loaded" | "failed">();
  #exports = new Map<Loader, unknown>();

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  /** `load` must be the same function at each call. */
  show<Exports>(load: Loader<Exports>, render: (exports: Exports) => unknown): unknown {
    const state = this.#states.get(load);
    if (state === "loaded") return render(this.#exports.get(load) as Exports);
    if (state === "failed") return empty(NOT_LOADED);
    if (state === undefined) this.#start(load);
    return empty("Working…");
  }

  async #start(load: Loader): Promise<void> {
    this.#states.set(load, "loading");
    try {
      this.#exports.set(load, await load());
      this.#states.set(load, "loaded");
    } catch {
      this.#states.set(load, "failed");
    }
    this.#host.requestUpdate();
  }
}

/** For what a click starts: gives its code, or else tells the user why not. */
export async function loadOrNotify<Exports>(from: EventTarget, load: Loader<Exports>): Promise<Exports | undefined> {
  try {
    return await load();
  } catch {
    emit(from, "lens-notice", { text: NOT_LOADED });
    return undefined;
  }
}
