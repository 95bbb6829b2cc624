// The page's side of a worker: one call at a time, the newest of each caller, and a fresh worker after a crash or a hang.

import { buildFor, moduleOf } from "./modules.ts";
import type { Arguments, Call, Method, Reply, Result } from "./protocol.ts";
// An inline worker starts from a blob, which a script from another origin may do too.
import CompilerWorker from "./worker.ts?worker&inline";

const PATIENCE_SECONDS = 30;
/** How long a call that nobody waits for may hold up its successor. */
const GRACE_MILLISECONDS = 500;

/** The same caller has asked again since. */
export class Superseded extends Error {}

interface Job {
  caller: object;
  /** There is none until its build is downloaded. */
  call?: Call;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

class Compiler {
  #worker: Worker | undefined;
  #waiting = new Map<object, Job>();
  #running: Job | undefined;
  #timers: ReturnType<typeof setTimeout>[] = [];

  /** Rejects with `Superseded`, so that no result is ever out of date, or with a message for the user. */
  call<Name extends Method>(caller: object, method: Name, ...args: Arguments<Name>): Promise<Result<Name>> {
    return new Promise((resolve, reject) => {
      const job: Job = { caller, resolve: resolve as Job["resolve"], reject };
      this.#waiting.get(caller)?.reject(new Superseded());
      this.#waiting.set(caller, job);
      if (this.#running?.caller === caller) {
        this.#running.reject(new Superseded());
        this.#timers.push(setTimeout(() => this.#abandon("was superseded"), GRACE_MILLISECONDS));
      }
      const build = buildFor(method, args);
      moduleOf(build).then((module) => {
        job.call = { build, module, method, args };
        this.#advance();
      }, reject);
    });
  }

  #advance(): void {
    const job = [...this.#waiting.values()].find(({ call }) => call);
    if (!job || this.#running) return;
    this.#waiting.delete(job.caller);
    this.#running = job;
    this.#timers = [
      setTimeout(() => this.#abandon(`gave no answer in ${PATIENCE_SECONDS} seconds`), PATIENCE_SECONDS * 1000),
    ];
    this.#worker ??= this.#start();
    this.#worker.postMessage(job.call);
  }

  #start(): Worker {
    const worker = new CompilerWorker();
    worker.onerror = ({ message }) =>
      worker === this.#worker && this.#abandon(`did not start: ${message ?? "blocked"}`);
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.#worker) return;
      if ("crash" in data) return this.#abandon(`crashed: ${data.crash}`);
      this.#running?.resolve(data.result);
      this.#next();
    };
    return worker;
  }

  #abandon(what: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#running?.reject(new Error(`the compiler ${what}. It has been replaced, and your work is safe`));
    this.#next();
  }

  #next(): void {
    this.#timers.forEach(clearTimeout);
    this.#running = undefined;
    this.#advance();
  }
}

/** For what follows a keystroke. All embeds on a page share it. */
export const compiler = new Compiler();
/** For runs, traces and checks, which must not hold up typing. */
export const background = new Compiler();

export type Catalogue = Result<"catalogue">;

let catalogue: Promise<Catalogue> | undefined;

export function loadCatalogue(): Promise<Catalogue> {
  catalogue ??= compiler.call({}, "catalogue").catch((error) => {
    catalogue = undefined;
    throw error;
  });
  return catalogue;
}
