// Runs the compiler off the page's thread.

import { bindingsOf } from "../../pkg/loading.js";
import type { IdleOption, Job, ProfileOptions, Request } from "../../pkg/shaderlens.js";
import * as lens from "../../pkg/shaderlens.js";
import { messageOf } from "../errors.ts";
import type { Call, Progress, Reply } from "./protocol.ts";

function tellProgress(soFar: unknown, done: number, planned: number): void {
  postMessage({ soFar, done, planned } satisfies Progress);
}

const methods = {
  compile: lens.compile,
  lower: lens.lower,
  optimize: lens.optimize,
  run: lens.run,
  verify: lens.verify,
  compare: lens.compare,
  sampleJob: lens.sampleJob,
  explainRegisters: lens.explainRegisters,
  debug: lens.debug,
  profile: (request: Request, job: Job, options: ProfileOptions) => lens.profile(request, job, options, tellProgress),
  scanFrame: (request: Request, job: Job) => lens.scanFrame(request, job, tellProgress),
  shorterTexts: (text: string, first: number, count: number) => bindingsOf("tools").shorterTexts(text, first, count),
  catalogue: () => ({ options: lens.options(), passes: lens.passes(), targets: lens.targets() }),
  timedCompile(request: Request) {
    const start = performance.now();
    const compiled = lens.compile(request);
    return { compiled, milliseconds: performance.now() - start };
  },
  /** Those that changed nothing in any stage. The traces stay here, being large. */
  idleOptions(request: Request): IdleOption[] {
    const { stages } = lens.compile({ ...request, emit: ["trace"] });
    const [first = [], ...others] = stages.map(({ trace }) => trace?.idle_options ?? []);
    return first.filter(({ name }) => others.every((idle) => idle.some((other) => other.name === name)));
  },
};

export type Methods = typeof methods;

addEventListener("message", async ({ data: { modules, method, args } }: MessageEvent<Call>) => {
  try {
    for (const { name, module } of modules) {
      await lens.loadModule(name, { module_or_path: module });
      // A change of option, target or pane leaves the sources as they were.
      bindingsOf(name).rememberParses?.();
    }
    const result = Reflect.apply(methods[method], undefined, args);
    postMessage({ result } satisfies Reply);
  } catch (error) {
    // This is a panic or a trap, after which the module's memory cannot be trusted.
    postMessage({ crash: messageOf(error) } satisfies Reply);
  }
});
