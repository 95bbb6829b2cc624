// The page's side of a worker: one call at a time, the newest of each caller, and a fresh worker after a crash or a hang.

import type { Diagnostic } from "../../pkg/shaderlens.js";
import { modulesOfCall } from "./modules.ts";
import type { Arguments, Call, Method, Reply, Result } from "./protocol.ts";
// An inline worker starts from a blob, which a script from another origin may do too.
import CompilerWorker from "./worker.ts?worker&inline";

export { CompilerWorker };

const TIMEOUT_SECONDS = 30;
/** How long a call that nobody waits for may hold up its successor. */
const GRACE_MILLISECONDS = 500;

/** The same caller has asked again since. */
export class Superseded extends Error {}

/** Whether the fault is the compiler's own, and not the shader's. */
export const isInternalError = ({ message }: Diagnostic): boolean =>
  /^(internal error|the compiler crashed)/.test(message);

interface PendingCall {
  caller: object;
  /** There is none until its modules are downloaded. */
  call?: Call;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

class Compiler {
  #worker: Worker | undefined;
  /** What the worker has been given. */
  #modules = new Map<string, WebAssembly.Module>();
  #waiting = new Map<object, PendingCall>();
  #running: PendingCall | undefined;
  #timers: ReturnType<typeof setTimeout>[] = [];

  /** Rejects with `Superseded`, so that no result is ever out of date, or with a message for the user. */
  call<Name extends Method>(caller: object, method: Name, ...args: Arguments<Name>): Promise<Result<Name>> {
    return new Promise((resolve, reject) => {
      const pending: PendingCall = { caller, resolve: resolve as PendingCall["resolve"], reject };
      this.#waiting.get(caller)?.reject(new Superseded());
      this.#waiting.set(caller, pending);
      if (this.#running?.caller === caller) {
        this.#running.reject(new Superseded());
        this.#timers.push(setTimeout(() => this.#abandon("was superseded"), GRACE_MILLISECONDS));
      }
      modulesOfCall(method, args).then((modules) => {
        pending.call = { modules, method, args };
        this.#advance();
      }, reject);
    });
  }

  #advance(): void {
    const pending = [...this.#waiting.values()].find(({ call }) => call);
    if (!pending?.call || this.#running) return;
    this.#waiting.delete(pending.caller);
    this.#running = pending;
    this.#timers = [
      setTimeout(() => this.#abandon(`gave no answer in ${TIMEOUT_SECONDS} seconds`), TIMEOUT_SECONDS * 1000),
    ];
    this.#workerFor(pending.call).postMessage(pending.call);
  }

  /** A worker loads a module only once, so another build of one takes a new worker. */
  #workerFor({ modules }: Call): Worker {
    const hasOtherBuild = modules.some(({ name, module }) => (this.#modules.get(name) ?? module) !== module);
    if (!this.#worker || hasOtherBuild) {
      this.#worker?.terminate();
      this.#modules.clear();
      this.#worker = this.#start();
    }
    for (const { name, module } of modules) this.#modules.set(name, module);
    return this.#worker;
  }

  #start(): Worker {
    const worker = new CompilerWorker();
    worker.onerror = ({ message }) => {
      if (worker === this.#worker) this.#abandon(`did not start: ${message ?? "blocked"}`);
    };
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
    for (const timer of this.#timers) clearTimeout(timer);
    this.#running = undefined;
    this.#advance();
  }
}

/** For what follows a keystroke. All embeds on a page share it. */
export const compiler = new Compiler();
/** For runs, traces and checks, which must not hold up typing. */
export const background = new Compiler();

/** The options, passes and targets that the compiler has. */
export type Catalogue = Result<"catalogue">;

let catalogue: Promise<Catalogue> | undefined;

export function loadCatalogue(): Promise<Catalogue> {
  catalogue ??= compiler.call({}, "catalogue").catch((error) => {
    catalogue = undefined;
    throw error;
  });
  return catalogue;
}
