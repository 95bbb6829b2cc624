// Downloads each module of the compiler once, when a call first needs it. Workers are handed the compiled module.
//
// The core has two builds. The page starts with the small one, which is fast enough for a short shader, and fetches the
// fast one when it first meets a long shader.

import { MANIFEST, type ModuleInfo, type ModuleName } from "../../pkg/manifest.js";
import { CORE, modulesFor, onEngine } from "../../pkg/routes.js";
import type { Request, Target } from "../../pkg/shaderlens.js";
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
  explainRegisters: (request) => modulesFor(request, "run"),
  debug: (request) => modulesFor(request, "run"),
  profile: (request) => modulesFor(request, "run"),
  scanFrame: (request) => modulesFor(request, "run"),
  shorterTexts: () => ["tools"],
  compare: (before, after) => [...modulesFor(before, "run"), ...modulesFor(after, "run")],
};

/** In characters of text, or bytes of SPIR-V. */
const LONG_SHADER = 8000;

const smallCoreUrl = (): URL => new URL("../../pkg/small/shaderlens_small_bg.wasm", import.meta.url);
const urlOf = (name: ModuleName): URL => (MANIFEST[name] as ModuleInfo).url();

const downloads = new Map<ModuleName, Promise<CompiledModule>>();
let hasAskedForFastCore = false;

async function download(name: ModuleName, url: URL): Promise<CompiledModule> {
  const response = await fetch(url);
  if (response.status === 404) throw new Error(SITE_UPDATED);
  if (!response.ok) throw new Error(`status ${response.status}`);
  // Streaming would need the server to know WebAssembly's media type.
  const module = await WebAssembly.compile(await response.arrayBuffer());
  return { name, module };
}

async function downloadOnce(name: ModuleName): Promise<CompiledModule> {
  const started = downloads.get(name) ?? download(name, name === CORE ? smallCoreUrl() : urlOf(name));
  downloads.set(name, started);
  try {
    return await started;
  } catch (error) {
    downloads.delete(name);
    throw new Error(`the compiler could not be loaded (${messageOf(error)})`);
  }
}

/** No call waits for it. If it does not come, the small core stays. */
function fetchFastCoreFor({ sources = [] }: Request): void {
  const lengths = sources.map((source) =>
    "text" in source ? source.text.length : new Uint8Array(source.bytes).length,
  );
  if (hasAskedForFastCore || lengths.reduce((sum, length) => sum + length, 0) < LONG_SHADER) return;
  hasAskedForFastCore = true;
  download(CORE, urlOf(CORE)).then((fast) => downloads.set(CORE, Promise.resolve(fast)), console.warn);
}

/** Rejects with a message for the user. */
export function modulesOfCall<Name extends Method>(method: Name, args: Arguments<Name>): Promise<CompiledModule[]> {
  const names = NEEDS[method](...args);
  if (method === "timedCompile" || method === "compile") fetchFastCoreFor(args[0] as Request);
  return Promise.all(names.map(downloadOnce));
}

export function hasEmulator(target: Target): boolean {
  return Object.values(MANIFEST).some(({ emulates }) => emulates.includes(target));
}
