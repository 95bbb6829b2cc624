// The JavaScript interface. The compiler is cut into WebAssembly modules at the linked IR: one module reads and links
// the sources, and the bytes of the linked program go on to those that compile or run it.

import type { Bindings, DebugLevel, InitInput, Observer, OnProgress, Program, SyncInitInput } from "./bindings.js";
import { bindingsOf, isLoaded, type LoadOptions, loadModule, loadModuleSync } from "./loading.js";
import { DEFAULT_TARGET, type ModuleName } from "./manifest.js";
import { CORE, languageOf, modulesFor, onEngine, type Purpose, readerOf, runnerOf, stepsOf } from "./routes.js";
import { unpack } from "./tables.js";
import type {
  Compiled,
  Debugged,
  DebugSubject,
  Diagnostic,
  Engine,
  IrRequest,
  Job,
  OptionInfo,
  PassInfo,
  Profile,
  ProfileOptions,
  Ran,
  RegisterPeaks,
  Request,
  Rewritten,
  Scanned,
  Stage,
  TargetInfo,
  Verified,
} from "./types.js";
import { onTarget, type Permutation, Permutations, type Variations, variantsOf, withVariant } from "./variants.js";

export type * from "./types.js";
export type { Permutation, ValueLists, Variant, Variations } from "./variants.js";
export type { InitInput, LoadOptions, ModuleName, OnProgress, Purpose, SyncInitInput };
export { loadModule, modulesFor };

/** Loads the core: GLSL to IR, layouts and the default target's machine code. */
export default function init(from?: LoadOptions): Promise<void> {
  return loadModule(CORE, from);
}

/** As `init`, from the bytes of `shaderlens_bg.wasm` or their compiled module. */
export function initSync(from: { module: SyncInitInput }): void {
  loadModuleSync(CORE, from);
}

/** Loads the interpreter, the default target's emulator, Verify and the SPIR-V and GLSL writers, with the core. */
export async function loadTools(from?: LoadOptions): Promise<void> {
  await Promise.all([init(), loadModule("tools", from)]);
}

/** Loads WGSL input and WGSL, MSL and HLSL output, with all that `loadTools` does. */
export async function loadNaga(from?: LoadOptions): Promise<void> {
  await Promise.all([loadTools(), loadModule("naga", from)]);
}

/** Loads only the modules that a request needs. */
export async function loadFor(request: Request, purpose: Purpose = "compile"): Promise<void> {
  await Promise.all(modulesFor(request, purpose).map((name) => loadModule(name)));
}

const LOADERS: Record<ModuleName, string> = { core: "init()", tools: "loadTools()", naga: "loadNaga()" };

/** A diagnostic, if the module that does `what` is not loaded. */
function lacks(module: ModuleName, what: string): Diagnostic | undefined {
  if (isLoaded(module)) return undefined;
  const message = `${what} needs \`await ${LOADERS[module] ?? "loadFor(request)"}\` first`;
  return { severity: "error", message, location: null, notes: [] };
}

function core(): Bindings {
  if (!isLoaded(CORE)) throw new Error("Shaderlens is not loaded: call `await init()` first");
  return bindingsOf(CORE);
}

function failure(diagnostic: Diagnostic): Compiled {
  return {
    ok: false,
    diagnostics: [diagnostic],
    stages: [],
    xfb: null,
    layout: null,
    entry_points: [],
    env: null,
    files: [],
  };
}

function link(
  request: Request,
  observer?: Observer,
  level?: DebugLevel,
): { result: Compiled; program: Program | null } {
  const reader = readerOf(request);
  const bindings = bindingsOf(reader);
  const missing = lacks(reader, `${spelt(languageOf(request))} input`);
  return missing ? { result: failure(missing), program: null } : bindings.link(request, observer, level);
}

const spelt = (language: string): string => (language === "spirv" ? "SPIR-V" : language.toUpperCase());

/**
 * Links the sources into one program and compiles each stage. A fault in a shader or in the request is a diagnostic
 * in the result. `observer` is told the name of each phase as it ends.
 */
export function compile(request: Request, observer?: (phase: string) => void): Compiled {
  const reader = readerOf(request);
  const steps = stepsOf(request);
  if (isLoaded(reader) && steps.every(({ module }) => module === reader)) {
    return unpack(bindingsOf(reader).compile(request, observer));
  }

  const { result, program } = link(request, observer);
  if (!program) return result;
  for (const { module, emit } of steps) {
    const isForTarget = module !== CORE && emit.some((output) => ["asm", "bin", "trace"].includes(output));
    const missing = lacks(module, isForTarget ? `the target ${request.target}` : `${spelt(emit[0])} output`);
    const part = missing
      ? failure(missing)
      : unpack(bindingsOf(module).compileLinked({ ...request, emit }, program, observer));
    result.ok &&= part.ok;
    result.diagnostics.push(...part.diagnostics);
    part.stages.forEach((stage, index) => {
      // A step leaves null, or an empty list, where another makes the output.
      const made = Object.entries(stage).filter(([, value]) => value !== null && value.length !== 0);
      result.stages[index] = { ...(result.stages[index] ?? stage), ...Object.fromEntries(made) };
    });
  }
  return result;
}

/**
 * Compiles a request for each target and each combination of values, and merges those that give the same code. It loads
 * the modules that it needs. Rejects if a target is unknown, or if there are more than 4,096 combinations.
 */
export async function permute(request: Request, variations: Variations = {}): Promise<Permutation[]> {
  await init();
  const all = targets();
  const names = variations.targets === "all" ? all.map(({ name }) => name) : variations.targets;
  const variants = variantsOf(variations);
  const permutations = new Permutations();
  for (const name of names ?? [request.target ?? all[0].name]) {
    const target = all.find((target) => target.name === name);
    if (!target) throw new RangeError(`there is no target \`${name}\``);
    const aimed: Request = { ...(names ? onTarget(request, target, all) : request), emit: ["bin"] };
    await loadFor(aimed);
    for (const variant of variants) permutations.add(name, variant, compile(withVariant(aimed, variant)));
  }
  return permutations.list;
}

/** Runs the lowerings that the options turn on over IR text. */
export function lower(ir: string, request?: IrRequest): Rewritten {
  return core().lower(ir, request);
}

/** Runs the optimisations over IR text. */
export function optimize(ir: string, request?: IrRequest): Rewritten {
  return core().optimize(ir, request);
}

/** Describes every option, with its value in each preset. */
export function options(): OptionInfo[] {
  return core().options();
}

/** Describes the passes that a request can skip, and that `lower` and `optimize` can be given. */
export function passes(): PassInfo[] {
  return core().passes();
}

/** Describes every target, the default first. */
export function targets(): TargetInfo[] {
  return core().targets();
}

/** Links a request for the function `name` to run. There is no program if the diagnostics have an error. */
function linkToRun(
  request: Request,
  name: string,
  level?: DebugLevel,
): { diagnostics: Diagnostic[]; program: Program | null } {
  const missing = lacks(runnerOf(request), `\`${name}\``);
  if (missing) return { diagnostics: [missing], program: null };
  const { result, program } = link(request, undefined, level);
  return { diagnostics: result.diagnostics, program };
}

/** Compiles the program, and runs one of its stages on the interpreter or an emulator. Needs `loadTools`. */
export function run(request: Request, engine: Engine, job: Job): Ran {
  const aimed = onEngine(request, engine);
  const { diagnostics, program } = linkToRun(aimed, "run");
  if (!program) {
    return {
      ok: false,
      diagnostics,
      buffers: {},
      textures: {},
      outputs: [],
      patch: {},
      strips: [],
      tasks: [],
      meshes: [],
      xfb: [],
      printed: [],
      captured: [],
      feedback: {},
      paused: null,
    };
  }
  const ran = bindingsOf(runnerOf(aimed)).run(aimed, program, engine, job);
  return { ...ran, diagnostics: [...diagnostics, ...ran.diagnostics] };
}

/** Runs each stage before and after every pass and as machine code, and compares the results. Needs `loadTools`. */
export function verify(request: Request): Verified {
  const { diagnostics, program } = linkToRun(request, "verify");
  if (!program) return { ok: false, diagnostics, stages: [] };
  const verified = bindingsOf(runnerOf(request)).verify(request, program);
  return { ...verified, diagnostics: [...diagnostics, ...verified.diagnostics] };
}

/**
 * Runs the stages of two programs on the same seeded inputs. A difference is a verdict here, and no error. Needs
 * `loadTools`.
 */
export function compare(before: Request, after: Request): Verified {
  const runner = runnerOf(before);
  const missing = lacks(runner, "`compare`");
  if (missing) return { ok: false, diagnostics: [missing], stages: [] };
  const old = link(before);
  const changed = link(after);
  const diagnostics = [...old.result.diagnostics, ...changed.result.diagnostics];
  if (!old.program || !changed.program) return { ok: false, diagnostics, stages: [] };
  const compared = bindingsOf(runner).compare(before, old.program, after, changed.program);
  return { ...compared, diagnostics: [...diagnostics, ...compared.diagnostics] };
}

/** A small job that gives every input and uniform of a stage a value, if the program links. Needs `loadTools`. */
export function sampleJob(request: Request, stage: Stage): Job | null {
  const runner = runnerOf(request);
  const missing = lacks(runner, "`sampleJob`");
  if (missing) throw new Error(missing.message);
  const { program } = link(request);
  return program && bindingsOf(runner).sampleJob(program, stage);
}

/**
 * Runs one stage's machine code over a sample of the job, which may be a whole frame or dispatch, and tells what each line,
 * loop and function executes. Needs `loadFor(request, "run")`.
 */
export function profile(
  request: Request,
  job: Job,
  options?: ProfileOptions,
  onProgress?: OnProgress<Profile>,
): Profile {
  const { diagnostics, program } = linkToRun(request, "profile", "names");
  if (!program) {
    const counts = { wave: 0, parts: 0, sampled: 0, waves: 0, executed: 0, idle: 0 };
    const target = request?.target ?? DEFAULT_TARGET;
    return { ok: false, diagnostics, stage: null, target, ...counts, lines: [], loops: [], functions: [], heat: null };
  }
  const measured = bindingsOf(runnerOf(request)).profile(request, program, job, options, onProgress);
  return { ...measured, diagnostics: [...diagnostics, ...measured.diagnostics] };
}

/** Tells where each stage has the most registers live, and what they hold. Needs `loadFor(request, "run")`. */
export function explainRegisters(request: Request): RegisterPeaks {
  const { diagnostics, program } = linkToRun(request, "explainRegisters", "names");
  if (!program) return { ok: false, diagnostics, stages: [] };
  const peaks = bindingsOf(runnerOf(request)).explainRegisters(request, program);
  return { ...peaks, diagnostics: [...diagnostics, ...peaks.diagnostics] };
}

/** Follows one pixel, vertex or invocation through the source. Needs `loadFor(request, "run")`. */
export function debug(request: Request, job: Job, subject: DebugSubject): Debugged {
  const { diagnostics, program } = linkToRun(request, "debug", "values");
  if (!program) {
    const findings = { first_nan: null, first_infinity: null, first_undefined: null, discarded: null };
    return { ok: false, diagnostics, subject: "", ...findings, steps: [], omitted_steps: 0, printed: [] };
  }
  const debugged = bindingsOf(runnerOf(request)).debugInvocation(request, program, job, subject);
  return { ...debugged, diagnostics: [...diagnostics, ...debugged.diagnostics] };
}

/** Finds every pixel of the job's frame in which `debug` would find a fault. Needs `loadFor(request, "run")`. */
export function scanFrame(request: Request, job: Job, onProgress?: OnProgress<Scanned>): Scanned {
  const { diagnostics, program } = linkToRun(request, "scanFrame", "values");
  if (!program) return { ok: false, diagnostics, share: 0, sources: [], marks: [] };
  const scanned = bindingsOf(runnerOf(request)).scanFrame(request, program, job, onProgress);
  return { ...scanned, diagnostics: [...diagnostics, ...scanned.diagnostics] };
}
