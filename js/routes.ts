// Which module does each step of a request. This reads only the manifest, so a page can use it to download modules that
// its workers will run.
//
// A malformed request must not throw here. It goes to the core, which says what is wrong with it.

import { DEFAULT_TARGET, MANIFEST, type ModuleInfo, type ModuleName } from "./manifest.js";
import type { Emit, Engine, Request, Target } from "./types.js";

export const CORE = "core";

/** What a request is for: `compile`, or running it as `run`, `verify`, `compare` and `sampleJob` do. */
export type Purpose = "compile" | "run";

/** Some of a request's outputs, and the module that makes them. */
export interface Step {
  module: ModuleName;
  emit: Emit[];
}

function findModule(can: (module: ModuleInfo) => boolean): ModuleName | undefined {
  return Object.entries(MANIFEST).find(([, module]) => can(module))?.[0];
}

const targetOf = (request: Request): Target => request?.target ?? DEFAULT_TARGET;

export function languageOf(request: Request): string {
  const sources = Array.isArray(request?.sources) ? request.sources : [];
  if (sources.some((source) => /\.spv$/i.test(source?.name) || Object(source).bytes)) return "spirv";
  return sources.some((source) => /\.wgsl$/i.test(source?.name)) ? "wgsl" : "glsl";
}

/** The module that reads and links the sources. */
export function readerOf(request: Request): ModuleName {
  const language = languageOf(request);
  return findModule(({ reads }) => reads.includes(language)) ?? CORE;
}

/** The module that has the emulator of the request's target, and the interpreter. */
export function runnerOf(request: Request): ModuleName {
  const emulating = (target: Target): ModuleName | undefined => findModule(({ emulates }) => emulates.includes(target));
  return emulating(targetOf(request)) ?? emulating(DEFAULT_TARGET) ?? CORE;
}

/** An emulator runs the code for its own target, whichever the request names. */
export function onEngine(request: Request, engine: Engine): Request {
  return findModule(({ emulates }) => emulates.includes(engine as Target))
    ? { ...request, target: engine as Target }
    : request;
}

/** The writers come first, and then the step that makes the IR, the trace and the machine code, if any is wanted. */
export function stepsOf(request: Request): Step[] {
  const wanted: Emit[] = Array.isArray(request?.emit) ? request.emit : ["ir", "asm"];
  const steps = Object.entries(MANIFEST).map(([module, { writes }]) => ({
    module,
    emit: wanted.filter((emit) => writes.includes(emit)),
  }));

  const rest = wanted.filter((emit) => !steps.some((step) => step.emit.includes(emit)));
  // Every module can make the IR.
  const needsBackend = rest.some((emit) => emit !== "ir");
  const backend = needsBackend ? findModule(({ targets }) => targets.includes(targetOf(request))) : undefined;
  steps.push({ module: backend ?? readerOf(request), emit: rest });
  return steps.filter(({ emit }) => emit.length > 0);
}

/** The modules that must be loaded before a request can be answered. */
export function modulesFor(request: Request, purpose: Purpose = "compile"): ModuleName[] {
  const later = purpose === "run" ? [runnerOf(request)] : stepsOf(request).map(({ module }) => module);
  return [...new Set([readerOf(request), ...later])];
}
