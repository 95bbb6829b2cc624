// Downloads each module of the compiler once, when a call first needs it. Workers are handed the compiled module.
//
// The core has two builds. The page starts with the small one, which is fast enough for a short GLSL shader. It fetches the
// whole and fast one when it first meets a long shader, IR text, or a program that another module has linked.

import { MANIFEST, type ModuleInfo, type ModuleName } from "../../pkg/manifest.js";
import { CORE, modulesFor, onEngine, stepsOf } from "../../pkg/routes.js";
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
let hasMetLongShader = false;
let wholeCore: Promise<void> | undefined;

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

/** If it does not come, the small core stays. */
async function fetchWholeCore(): Promise<void> {
  wholeCore ??= download(CORE, urlOf(CORE)).then((whole) => void downloads.set(CORE, Promise.resolve(whole)));
  try {
    await wholeCore;
  } catch (error) {
    wholeCore = undefined;
    throw new Error(`the compiler could not be loaded (${messageOf(error)})`);
  }
}

function isLong({ sources = [] }: Request): boolean {
  const lengths = sources.map((source) =>
    "text" in source ? source.text.length : new Uint8Array(source.bytes).length,
  );
  return lengths.reduce((sum, length) => sum + length, 0) >= LONG_SHADER;
}

/** The request that a call compiles, if it does. */
function compiledBy(method: Method, request: Request): Request | undefined {
  if (method === "idleOptions") return { ...request, emit: ["trace"] };
  return method === "compile" || method === "timedCompile" ? request : undefined;
}

/** Whether the core would be handed linked IR, as it is for any step that it does not take along with the reading. */
function passesLinkedIrToCore(request: Request): boolean {
  return modulesFor(request).length > 1 && stepsOf(request).some(({ module }) => module === CORE);
}

/** Rejects with a message for the user. */
export async function modulesOfCall<Name extends Method>(
  method: Name,
  args: Arguments<Name>,
): Promise<CompiledModule[]> {
  const names = NEEDS[method](...args);
  const compiled = compiledBy(method, args[0] as Request);
  if (method === "lower" || method === "optimize" || (compiled && passesLinkedIrToCore(compiled))) {
    await Promise.all([fetchWholeCore(), ...names.filter((name) => name !== CORE).map(downloadOnce)]);
  } else if (compiled && isLong(compiled) && !hasMetLongShader) {
    hasMetLongShader = true;
    fetchWholeCore().catch(console.warn);
  }
  return Promise.all(names.map(downloadOnce));
}

export function hasEmulator(target: Target): boolean {
  return Object.values(MANIFEST).some(({ emulates }) => emulates.includes(target));
}
