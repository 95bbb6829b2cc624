// Downloads each module of the compiler once, when a call first needs it. Workers are handed the compiled module.

import { MANIFEST, type ModuleInfo, type ModuleName } from "../../pkg/manifest.js";
import { CORE, modulesFor, onEngine } from "../../pkg/routes.js";
import type { Target } from "../../pkg/shaderlens.js";
import { messageOf, SITE_UPDATED } from "../errors.ts";
import type { Arguments, CompiledModule, Method } from "./protocol.ts";

const NEEDS: { [Name in Method]: (...args: Arguments<Name>) => ModuleName[] } = {
  catalogue: () => [CORE],
  lower: () => [CORE],
  optimize: () => [CORE],
  compile: (request) => modulesFor(request),
  timedCompile: (request) => modulesFor(request),
  idleOptions: (request) => modulesFor({ ...request, emit: ["trace"] }),
  run: (request, engine) => modulesFor(onEngine(request, engine), "run"),
  verify: (request) => modulesFor(request, "run"),
  sampleJob: (request) => modulesFor(request, "run"),
  compare: (before, after) => [...modulesFor(before, "run"), ...modulesFor(after, "run")],
};

const downloads = new Map<ModuleName, Promise<CompiledModule>>();

async function download(name: ModuleName): Promise<CompiledModule> {
  try {
    const response = await fetch((MANIFEST[name] as ModuleInfo).url());
    if (response.status === 404) throw new Error(SITE_UPDATED);
    if (!response.ok) throw new Error(`status ${response.status}`);
    // Streaming would need the server to know WebAssembly's media type.
    const module = await WebAssembly.compile(await response.arrayBuffer());
    return { name, module };
  } catch (error) {
    downloads.delete(name);
    throw new Error(`the compiler could not be loaded (${messageOf(error)})`);
  }
}

function downloadOnce(name: ModuleName): Promise<CompiledModule> {
  const started = downloads.get(name) ?? download(name);
  downloads.set(name, started);
  return started;
}

/** Rejects with a message for the user. */
export function modulesOfCall<Name extends Method>(method: Name, args: Arguments<Name>): Promise<CompiledModule[]> {
  const names = NEEDS[method](...args);
  return Promise.all(names.map(downloadOnce));
}

export function hasEmulator(target: Target): boolean {
  return Object.values(MANIFEST).some(({ emulates }) => emulates.includes(target));
}
