// The build writes manifest.js, from what each WebAssembly module says that it can do.

import type { Emit, Stage, Target } from "./types.js";

export type ModuleName = string;

export interface ModuleInfo {
  /** A function, since a worker that starts from a blob has no base for the address. */
  url(): URL;
  /** The languages of sources. */
  reads: string[];
  /** The other languages that it writes. */
  writes: Emit[];
  /** Those that it makes machine code for. */
  targets: Target[];
  /** The targets whose code it can run. Such a module has the interpreter too. */
  emulates: Target[];
}

/** The core comes first. */
export const MANIFEST: Record<ModuleName, ModuleInfo>;
export const DEFAULT_TARGET: Target;
/** The extensions of each stage's files. */
export const EXTENSIONS: Record<Stage, string[]>;
