// Keeps an element's results in step with its workspace.

import type { ReactiveControllerHost } from "lit";
import type { Compiled, Diagnostic } from "../../pkg/shaderlens.js";
import { toRequest, type Workspace } from "../workspace.ts";
import { compiler } from "./client.ts";

export class Session {
  diagnostics: Diagnostic[] = [];
  /** The last result that had outputs. */
  shown: Compiled | undefined;
  /** `shown` is of an earlier workspace, because the present one has errors. */
  isStale = false;
  /** A compile of the present workspace is still to come. */
  isBusy = false;
  milliseconds: number | undefined;

  #host: ReactiveControllerHost;
  #workspace: Workspace;

  constructor(host: ReactiveControllerHost, workspace: Workspace) {
    this.#host = host;
    this.#workspace = workspace;
  }

  get workspace(): Workspace {
    return this.#workspace;
  }

  async edit(change: Partial<Workspace>): Promise<void> {
    this.#workspace = { ...this.#workspace, ...change };
    this.isBusy = true;
    this.#host.requestUpdate();

    const result = await compiler.compile(this, toRequest(this.#workspace));
    if (!result) return;
    const { compiled, milliseconds } = result;
    const hasOutputs = compiled.stages.length > 0;
    if (hasOutputs) this.shown = compiled;
    this.isStale = !hasOutputs && this.shown !== undefined;
    this.diagnostics = compiled.diagnostics;
    this.milliseconds = milliseconds;
    this.isBusy = false;
    this.#host.requestUpdate();
  }
}
