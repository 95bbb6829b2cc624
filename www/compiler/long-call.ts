// A call that may take minutes. It has a worker of its own, which tells of its progress, and is ended to cancel it.

import type { ReactiveController, ReactiveControllerHost } from "lit";
import { CompilerWorker } from "./client.ts";
import { modulesOfCall } from "./modules.ts";
import type { Arguments, Call, Progress, Reply, Result } from "./protocol.ts";

type LongMethod = "profile" | "scanFrame";

export class LongCall<Name extends LongMethod> implements ReactiveController {
  status: "idle" | "running" | "finished" | "cancelled" | "failed" = "idle";
  /** The answer to `args`, as far as it has come. */
  value: Result<Name> | undefined;
  /** From 0 to 1. */
  progress = 0;
  error: unknown;
  args: Arguments<Name> | undefined;

  #host: ReactiveControllerHost;
  #method: Name;
  #worker: Worker | undefined;
  /** Counts the starts and stops, so that a call whose modules come late is not sent. */
  #turn = 0;

  constructor(host: ReactiveControllerHost, method: Name) {
    this.#host = host;
    this.#method = method;
    host.addController(this);
  }

  async start(...args: Arguments<Name>): Promise<void> {
    this.clear();
    this.args = args;
    this.status = "running";
    const turn = this.#turn;
    try {
      const modules = await modulesOfCall(this.#method, args);
      if (turn === this.#turn) this.#send({ modules, method: this.#method, args });
    } catch (error) {
      if (turn === this.#turn) this.#fail(error);
    }
  }

  /** What has come so far stays. */
  cancel(): void {
    if (this.status === "running") this.#stop("cancelled");
  }

  clear(): void {
    this.#stop("idle");
    this.args = undefined;
    this.value = undefined;
    this.progress = 0;
  }

  /** Nobody would see its answer, so it must not keep a core busy. */
  hostDisconnected(): void {
    this.#endWorker();
  }

  hostConnected(): void {
    if (this.status === "running" && this.args) this.start(...this.args);
  }

  #send(call: Call): void {
    const worker = new CompilerWorker();
    this.#worker = worker;
    worker.onerror = ({ message }) => this.#fail(new Error(`the compiler did not start: ${message ?? "blocked"}`));
    worker.onmessage = ({ data }: MessageEvent<Reply | Progress<Result<Name>>>) => {
      if (worker !== this.#worker) return;
      if ("crash" in data) {
        this.#fail(new Error(`the compiler crashed: ${data.crash}. Your work is safe`));
      } else if ("result" in data) {
        this.value = data.result as Result<Name>;
        this.#stop("finished");
      } else {
        this.value = data.soFar;
        this.progress = data.done / data.planned;
        this.#host.requestUpdate();
      }
    };
    worker.postMessage(call);
  }

  #fail(error: unknown): void {
    this.error = error;
    this.value = undefined;
    this.#stop("failed");
  }

  #stop(status: typeof this.status): void {
    this.#endWorker();
    this.status = status;
    this.#host.requestUpdate();
  }

  #endWorker(): void {
    this.#turn++;
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
