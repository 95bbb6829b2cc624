// Runs the compiler off the page's thread.

import type { IdleOption, Request } from "../../pkg/shaderlens.js";
import * as lens from "../../pkg/shaderlens.js";
import type { Call, Reply } from "./protocol.ts";

const { compile, lower, optimize, run, verify, compare, sampleJob } = lens;

const methods = {
  ...{ compile, lower, optimize, run, verify, compare, sampleJob },
  catalogue: () => ({ options: lens.options(), passes: lens.passes() }),
  timedCompile(request: Request) {
    const start = performance.now();
    return { compiled: compile(request), milliseconds: performance.now() - start };
  },
  /** Those that changed nothing in any stage. The traces stay here, being large. */
  idleOptions(request: Request): IdleOption[] {
    const [first = [], ...others] = compile({ ...request, emit: ["trace"] }).stages.map(
      ({ trace }) => trace?.idle_options ?? [],
    );
    return first.filter(({ name }) => others.every((idle) => idle.some((other) => other.name === name)));
  },
};

export type Methods = typeof methods;

const LOADERS = { core: lens.default, tools: lens.loadTools, naga: lens.loadNaga };

addEventListener("message", async ({ data: { build, module, method, args } }: MessageEvent<Call>) => {
  try {
    await LOADERS[build]({ module_or_path: module });
    postMessage({ result: Reflect.apply(methods[method], undefined, args) } satisfies Reply);
  } catch (error) {
    // This is a panic or a trap, after which the module's memory cannot be trusted.
    postMessage({ crash: error instanceof Error ? error.message : String(error) } satisfies Reply);
  }
});
