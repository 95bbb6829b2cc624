// Keeps an element's results in step with its request.

import type { ReactiveControllerHost } from "lit";
import type { Compiled, PassInfo, Request, TargetInfo } from "../../pkg/shaderlens.js";
import { diagnosticOf } from "../errors.ts";
import { findTarget } from "../workspace/targets.ts";
import { type Catalogue, compiler, loadCatalogue } from "./client.ts";

function failedCompile(error: unknown): Compiled {
  const diagnostics = [diagnosticOf(error)];
  return { ok: false, diagnostics, stages: [], xfb: null, layout: null, entry_points: [], env: null, files: [] };
}

/** By itself, JSON gives each byte of a module a key of its own, which is slow. */
function bytesAsText(_key: string, value: unknown): unknown {
  return value instanceof Uint8Array ? new TextDecoder("latin1").decode(value) : value;
}

export class Session {
  /** It is empty until the compiler has loaded. */
  catalogue: Catalogue = { options: [], passes: [], targets: [] };
  /** Of the present request. */
  latest: Compiled | undefined;
  latestRequest: Request | undefined;
  /** The last result that had outputs, and its request. */
  shown: Compiled | undefined;
  shownRequest: Request | undefined;
  /** A compile of the present request is still to come. */
  isBusy = false;
  milliseconds = 0;
  /** Counts the workspaces that it has been cleared for. */
  generation = 0;

  #host: ReactiveControllerHost;
  #lastRequestJson = "";
  /** Counts the requests, so that only the last one's result is kept. */
  #requestCount = 0;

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

  /** The target that `shown` was compiled for. */
  get shownTarget(): TargetInfo | undefined {
    return this.shownRequest && findTarget(this.catalogue.targets, this.shownRequest.target);
  }

  /** The portable passes, and then those of the shown target. */
  get skippablePasses(): PassInfo[] {
    return [...this.catalogue.passes, ...(this.shownTarget?.passes ?? [])];
  }

  /** Forgets the last good output, which says nothing about another program. */
  clear(): void {
    this.generation++;
    this.latest = undefined;
    this.shown = undefined;
    this.shownRequest = undefined;
    this.#lastRequestJson = "";
  }

  /**
   * Gives the result, unless the request is the last one again or a later one has taken its place. It waits for
   * `decided`, which may yet replace the request.
   */
  async compile(request: Request, decided?: Promise<void>): Promise<Compiled | undefined> {
    const json = JSON.stringify(request, bytesAsText);
    if (json === this.#lastRequestJson) return undefined;
    this.#lastRequestJson = json;
    this.isBusy = true;
    this.#host.requestUpdate();
    const number = ++this.#requestCount;
    await decided;
    if (number !== this.#requestCount) return undefined;
    let compiled: Compiled;
    try {
      // The catalogue is of use even if the compile fails: it has the choices that may put that right.
      const loading = loadCatalogue().then((catalogue) => {
        this.catalogue = catalogue;
      });
      const [timed] = await Promise.all([compiler.call(this, "timedCompile", request), loading]);
      this.milliseconds = timed.milliseconds;
      compiled = timed.compiled;
    } catch (error) {
      compiled = failedCompile(error);
    }
    if (number !== this.#requestCount) return undefined;
    this.latest = compiled;
    this.latestRequest = request;
    if (compiled.stages.length > 0) {
      this.shown = compiled;
      this.shownRequest = request;
    }
    this.isBusy = false;
    this.#host.requestUpdate();
    return this.latest;
  }
}
