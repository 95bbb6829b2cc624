// Keeps an element's results in step with its request.

import type { ReactiveControllerHost } from "lit";
import type { Compiled, Diagnostic, Request } from "../../pkg/shaderlens.js";
import { type Catalogue, compiler, loadCatalogue, Superseded } from "./client.ts";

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

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  /** What is shown is of an earlier request, because the present one has errors. */
  get isStale(): boolean {
    return this.shown !== undefined && this.shown !== this.latest;
  }

  /** Forgets the last good output, which says nothing about another program. */
  clear(): void {
    this.latest = this.shown = this.shownRequest = undefined;
    this.#asked = "";
  }

  /** Gives the result, unless the request is the last one again or a later one has taken its place. */
  async compile(request: Request): Promise<Compiled | undefined> {
    const asked = JSON.stringify(request);
    if (asked === this.#asked) return undefined;
    this.#asked = asked;
    this.isBusy = true;
    this.#host.requestUpdate();
    try {
      const [catalogue, timed] = await Promise.all([loadCatalogue(), compiler.call(this, "timedCompile", request)]);
      [this.catalogue, this.latest, this.milliseconds] = [catalogue, timed.compiled, timed.milliseconds];
    } catch (error) {
      if (error instanceof Superseded) return undefined;
      this.latest = { ok: false, diagnostics: [failure(error)], stages: [], xfb: null, layout: null, entry_points: [] };
    }
    if (this.latest.stages.length > 0) [this.shown, this.shownRequest] = [this.latest, request];
    this.isBusy = false;
    this.#host.requestUpdate();
    return this.latest;
  }
}
