// Loads each WebAssembly module once.

// These are small, and a static import works in every kind of worker that a bundler makes.
import { BINDINGS, type Bindings, type InitInput, type SyncInitInput } from "./bindings.js";
import { MANIFEST, type ModuleName } from "./manifest.js";

/** Where a module's WebAssembly is, if not beside this file. */
export interface LoadOptions {
  module_or_path: InitInput | Promise<InitInput>;
}

const loading = new Map<ModuleName, Promise<unknown>>();
const loaded = new Set<ModuleName>();

export const isLoaded = (name: ModuleName): boolean => loaded.has(name);

export function bindingsOf(name: ModuleName): Bindings {
  if (loaded.size === 0) throw new Error("Shaderlens is not loaded: call `await init()` first");
  return BINDINGS[name];
}

/** Node's `fetch` reads no files. */
function locate(url: URL): InitInput {
  return url.protocol === "file:" ? process.getBuiltinModule("node:fs").readFileSync(url) : url;
}

/** Loads one of the modules that `modulesFor` names. */
export async function loadModule(name: ModuleName, from?: LoadOptions): Promise<void> {
  if (loaded.has(name)) return;
  if (!Object.hasOwn(MANIFEST, name)) throw new Error(`Shaderlens has no module \`${name}\``);
  const started = loading.get(name) ?? BINDINGS[name].default(from ?? { module_or_path: locate(MANIFEST[name].url()) });
  loading.set(name, started);
  // A download that failed can be tried again.
  await started.finally(() => loading.delete(name));
  loaded.add(name);
}

export function loadModuleSync(name: ModuleName, from: { module: SyncInitInput }): void {
  BINDINGS[name].initSync(from);
  loaded.add(name);
}
