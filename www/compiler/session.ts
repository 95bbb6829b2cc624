// Keeps an element's results in step with its request.

import type { ReactiveControllerHost } from "lit";
import type { Compiled, Diagnostic, Request } from "../../pkg/shaderlens.js";
import { type Catalogue, compiler, loadCatalogue } from "./client.ts";

export function failure(error: unknown): Diagnostic {
  return {
    severity: "error",
    message: error instanceof Error ? error.message : String(error),
    location: null,
    notes: [],
  };
}

export class Session {
  catalogue: Catalogue = { options: [], passes: [] };
  /** Of the present request. */
  latest: Compiled | undefined;
  /** The last result that had outputs, and its request. */
  shown: Compiled | undefined;
  shownRequest: Request | undefined;
  /** A compile of the present request is still to come. */
  isBusy = false;
  milliseconds = 0;

  #host: ReactiveControllerHost;
  #asked = "";
  /** Counts the requests, so that only the last one's result is kept. */
  #turn = 0;

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  /** What is shown is of an earlier request, because the present one has errors. */
  get isStale(): boolean {
    return this.shown !== undefined && this.shown !== this.latest;
  }

  /** What is shown is of the present request: that has been compiled, and has outputs. */
  get isCurrent(): boolean {
    return !this.isBusy && !this.isStale;
  }

  /** Forgets the last good output, which says nothing about another program. */
  clear(): void {
    this.latest = this.shown = this.shownRequest = undefined;
    this.#asked = "";
  }

  /**
   * Gives the result, unless the request is the last one again or a later one has taken its place. It waits for
   * `decided`, which may yet replace the request.
   */
  async compile(request: Request, decided?: Promise<void>): Promise<Compiled | undefined> {
    const asked = JSON.stringify(request);
    if (asked === this.#asked) return undefined;
    this.#asked = asked;
    this.isBusy = true;
    this.#host.requestUpdate();
    const turn = ++this.#turn;
    await decided;
    if (turn !== this.#turn) return undefined;
    let compiled: Compiled;
    try {
      const [catalogue, timed] = await Promise.all([loadCatalogue(), compiler.call(this, "timedCompile", request)]);
      this.catalogue = catalogue;
      this.milliseconds = timed.milliseconds;
      compiled = timed.compiled;
    } catch (error) {
      compiled = {
        ok: false,
        diagnostics: [failure(error)],
        stages: [],
        xfb: null,
        layout: null,
        entry_points: [],
        env: null,
      };
    }
    if (turn !== this.#turn) return undefined;
    this.latest = compiled;
    if (this.latest.stages.length > 0) [this.shown, this.shownRequest] = [this.latest, request];
    this.isBusy = false;
    this.#host.requestUpdate();
    return this.latest;
  }
}
