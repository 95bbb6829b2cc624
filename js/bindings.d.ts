// The build writes bindings.js, which gathers wasm-bindgen's JavaScript for every module. `src/wasm/exports.rs` has the
// other side of these functions.

import type {
  Compiled,
  Debugged,
  DebugSubject,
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

export type SyncInitInput = BufferSource | WebAssembly.Module;
export type InitInput = RequestInfo | URL | Response | SyncInitInput;

export type Observer = (phase: string) => void;

/** Told of the first part of a task, and then four times a second. If it gives `false`, the task ends with what it has. */
export type OnProgress<Result> = (soFar: Result, done: number, planned: number) => unknown;

/** How much of what the source calls things is kept in the linked IR. */
export type DebugLevel = "names" | "values";

/** The linked IR, in a format that is private to one build. */
export type Program = Uint8Array;

/** A result whose stages lack their long lists, and those lists. `tables.ts` puts them together. */
export interface Packed {
  compiled: Compiled;
  tables: {
    ir_lines: Uint32Array;
    asm_lines: Uint32Array;
    asm_instructions: Uint32Array;
    live: Uint32Array[];
    locations: Uint32Array;
    files: string[];
  }[];
}

/** A module has only the groups of functions that go with its row of the manifest. */
export interface Bindings {
  default(from: { module_or_path: InitInput | Promise<InitInput> }): Promise<unknown>;
  initSync(from: { module: SyncInitInput }): { memory: WebAssembly.Memory };
  /** Gives the stages, and their own diagnostics. */
  compileLinked(request: Request, program: Program, observer?: Observer): Packed;

  // With a front end.
  link(request: Request, observer?: Observer, level?: DebugLevel): { result: Compiled; program: Program | null };
  compile(request: Request, observer?: Observer): Packed;
  /** From now on, sources that are the same as the last are not parsed again. */
  rememberParses?(): void;

  // With an emulator.
  run(request: Request, program: Program, engine: Engine, job: Job): Ran;
  verify(request: Request, program: Program): Verified;
  compare(before: Request, oldProgram: Program, after: Request, newProgram: Program): Verified;
  profile(request: Request, program: Program, job: Job, options?: ProfileOptions, on?: OnProgress<Profile>): Profile;
  debugInvocation(request: Request, program: Program, job: Job, subject: DebugSubject): Debugged;
  scanFrame(request: Request, program: Program, job: Job, on?: OnProgress<Scanned>): Scanned;
  explainRegisters(request: Request, program: Program): RegisterPeaks;
  sampleJob(program: Program, stage: Stage): Job | null;

  // In the tools.
  shorterTexts(text: string, first: number, count: number): string[];

  // In the core.
  lower(ir: string, request?: IrRequest): Rewritten;
  optimize(ir: string, request?: IrRequest): Rewritten;
  options(): OptionInfo[];
  passes(): PassInfo[];
  targets(): TargetInfo[];
}

export const BINDINGS: Record<string, Bindings>;
