// What the page and its workers say to each other.

import type { ModuleName } from "../../pkg/manifest.js";
import type { Methods } from "./worker.ts";

export type Method = keyof Methods;
export type Arguments<Name extends Method> = Parameters<Methods[Name]>;
export type Result<Name extends Method> = ReturnType<Methods[Name]>;

export interface CompiledModule {
  name: ModuleName;
  module: WebAssembly.Module;
}

export interface Call {
  /** All that the call needs. The worker loads those that it lacks. */
  modules: CompiledModule[];
  method: Method;
  args: unknown[];
}

/** Each call gets one. */
export type Reply = { result: unknown } | { crash: string };

/** What `profile` and `scanFrame` send from time to time, before their reply. */
export interface Progress<SoFar = unknown> {
  soFar: SoFar;
  done: number;
  planned: number;
}
