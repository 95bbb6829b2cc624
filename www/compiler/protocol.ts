// What the page and its workers say to each other.

import type { Methods } from "./worker.ts";

export type Build = "core" | "tools" | "naga";
export type Method = keyof Methods;
export type Arguments<Name extends Method> = Parameters<Methods[Name]>;
export type Result<Name extends Method> = ReturnType<Methods[Name]>;

export interface Call {
  build: Build;
  module: WebAssembly.Module;
  method: Method;
  args: unknown[];
}

/** Each call gets one. */
export type Reply = { result: unknown } | { crash: string };
