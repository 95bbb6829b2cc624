// The page's side of the worker: one compile at a time, the newest request of each caller, and a fresh worker after a
// crash or a hang.

import type { OptionInfo } from "../../pkg/shaderlens.js";
import type { Reply, Request, Timed } from "./protocol.ts";

const PATIENCE_SECONDS = 20;

interface Job {
  caller: object;
  request: Request;
  resolve(result: Timed | undefined): void;
}

function failure(message: string, hint: string): Timed {
  const diagnostic = { severity: "error", message, location: null } as const;
  const diagnostics = [{ ...diagnostic, notes: [{ message: hint, location: null }] }];
  return {
    compiled: { ok: false, diagnostics, stages: [], xfb: null, layout: null, entry_points: [] },
    milliseconds: 0,
  };
}

class Compiler {
  /** Known from the first compile on. */
  options: OptionInfo[] = [];

  #worker: Worker | undefined;
  #isReady = false;
  #waiting = new Map<object, Job>();
  #running: Job | undefined;
  #watchdog: ReturnType<typeof setTimeout> | undefined;

  /** Never rejects. Gives `undefined` if the same caller has asked again since, so no result is ever out of date. */
  compile(caller: object, request: Request): Promise<Timed | undefined> {
    return new Promise((resolve) => {
      this.#waiting.get(caller)?.resolve(undefined);
      this.#waiting.set(caller, { caller, request, resolve });
      this.#advance();
    });
  }

  #advance(): void {
    const [job] = this.#waiting.values();
    if (!job || this.#running) return;
    this.#worker ??= this.#start();
    if (!this.#isReady) return;
    this.#waiting.delete(job.caller);
    this.#running = job;
    const giveUp = (): void => this.#abandon(`the compiler gave no answer in ${PATIENCE_SECONDS} seconds`);
    this.#watchdog = setTimeout(giveUp, PATIENCE_SECONDS * 1000);
    this.#worker.postMessage(job.request);
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => worker === this.#worker && this.#receive(data);
    worker.onerror = (event) => worker === this.#worker && this.#abandon(event.message || "its script did not load");
    return worker;
  }

  #receive(reply: Reply): void {
    if (reply.kind === "ready") {
      this.options = reply.options;
      this.#isReady = true;
      this.#advance();
    } else if (reply.kind === "compiled") {
      this.#finish(reply.result);
    } else {
      this.#abandon(this.#isReady ? `the compiler crashed: ${reply.message}` : reply.message);
    }
  }

  #finish(result: Timed): void {
    clearTimeout(this.#watchdog);
    const job = this.#running;
    this.#running = undefined;
    job?.resolve(this.#waiting.has(job.caller) ? undefined : result);
    this.#advance();
  }

  /** Ends the worker. The next request starts another. */
  #abandon(message: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    if (this.#isReady) {
      this.#isReady = false;
      this.#finish(failure(message, "this is a bug in Shaderlens; the compiler starts afresh at the next edit"));
      return;
    }
    const result = failure(`the compiler could not start: ${message}`, "it is tried again at the next edit");
    for (const job of this.#waiting.values()) job.resolve(result);
    this.#waiting.clear();
  }
}

/** Everything on a page shares this, and so one worker and one download. */
export const compiler = new Compiler();
