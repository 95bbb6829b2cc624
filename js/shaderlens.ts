// The JavaScript interface. The compiler is built three times, each build holding all of the one before, and a call
// goes to the largest that is loaded.

// These are small, and a static import works in every kind of worker that a bundler makes.
import * as core from "./core.js";
import type {
  Compiled,
  Diagnostic,
  Engine,
  InitInput,
  IrRequest,
  Job,
  OptionInfo,
  PassInfo,
  Ran,
  Request,
  Rewritten,
  Stage,
  SyncInitInput,
  Verified,
} from "./naga.js";
import * as naga from "./naga.js";
import * as tools from "./tools.js";

export type * from "./naga.js";

/** Where a module's WebAssembly is, if not beside this file. */
export interface LoadOptions {
  module_or_path: InitInput | Promise<InitInput>;
}

const loading = new Map<object, Promise<unknown>>();
const loaded = new Set<object>();

/** Node's `fetch` reads no files. */
const locate = (url: URL) => (url.protocol === "file:" ? process.getBuiltinModule("node:fs").readFileSync(url) : url);

/** The address is made only if it is needed, since a worker that starts from a blob has no base for it. */
async function load(
  build: typeof core | typeof tools | typeof naga,
  url: () => URL,
  from?: LoadOptions,
): Promise<void> {
  const started = loading.get(build) ?? build.default(from ?? { module_or_path: locate(url()) });
  loading.set(build, started);
  // A download that failed can be tried again.
  await started.finally(() => loading.delete(build));
  loaded.add(build);
}

/** Loads the core: GLSL to IR, layouts and machine code. */
export default function init(from?: LoadOptions): Promise<void> {
  return load(core, () => new URL("./shaderlens_bg.wasm", import.meta.url), from);
}

/** As `init`, from the bytes of `shaderlens_bg.wasm` or their compiled module. */
export function initSync(from: { module: SyncInitInput }): void {
  core.initSync(from);
  loaded.add(core);
}

/** Loads the core with the interpreter, the emulator, Verify, and the SPIR-V and GLSL writers. */
export async function loadTools(from?: LoadOptions): Promise<void> {
  if (!loaded.has(naga)) await load(tools, () => new URL("./shaderlens_tools_bg.wasm", import.meta.url), from);
}

/** Loads everything: what `loadTools` does, WGSL input, and WGSL, MSL and HLSL output. */
export function loadNaga(from?: LoadOptions): Promise<void> {
  return load(naga, () => new URL("./shaderlens_naga_bg.wasm", import.meta.url), from);
}

const withTools = () => [naga, tools].find((build) => loaded.has(build));

function compiler() {
  if (loaded.size === 0) throw new Error("Shaderlens is not loaded: call `await init()` first");
  return withTools() ?? core;
}

function needsTools(name: string): { ok: false; diagnostics: Diagnostic[] } {
  const message = `\`${name}\` needs \`await loadTools()\` first`;
  return { ok: false, diagnostics: [{ severity: "error", message, location: null, notes: [] }] };
}

/**
 * Links the sources into one program and compiles each stage. A fault in a shader or in the request is a diagnostic
 * in the result. `observer` is told the name of each phase as it ends.
 */
export function compile(request: Request, observer?: (phase: string) => void): Compiled {
  return compiler().compile(request, observer);
}

/** Runs the lowerings that the options turn on over IR text. */
export function lower(ir: string, request?: IrRequest): Rewritten {
  return compiler().lower(ir, request);
}

/** Runs the optimisations over IR text. */
export function optimize(ir: string, request?: IrRequest): Rewritten {
  return compiler().optimize(ir, request);
}

/** Describes every option, with its value in each preset. */
export function options(): OptionInfo[] {
  return compiler().options();
}

/** Describes the passes that a request can skip, and that `lower` and `optimize` can be given. */
export function passes(): PassInfo[] {
  return compiler().passes();
}

/** Compiles the program, and runs one of its stages on the interpreter or the emulator. Needs `loadTools`. */
export function run(request: Request, engine: Engine, job: Job): Ran {
  const nothing = { buffers: {}, textures: {}, outputs: [], patch: {}, strips: [], xfb: [], paused: null };
  return withTools()?.run(request, engine, job) ?? { ...nothing, ...needsTools("run") };
}

/** Runs each stage before and after every pass and as machine code, and compares the results. Needs `loadTools`. */
export function verify(request: Request): Verified {
  return withTools()?.verify(request) ?? { stages: [], ...needsTools("verify") };
}

/**
 * Runs the stages of two programs on the same seeded inputs. A difference is a verdict here, and no error. Needs
 * `loadTools`.
 */
export function compare(before: Request, after: Request): Verified {
  return withTools()?.compare(before, after) ?? { stages: [], ...needsTools("compare") };
}

/** A small job that gives every input and uniform of a stage a value, if the program links. Needs `loadTools`. */
export function sampleJob(request: Request, stage: Stage): Job | null {
  const build = withTools();
  if (!build) throw new Error("`sampleJob` needs `await loadTools()` first");
  return build.sampleJob(request, stage);
}
