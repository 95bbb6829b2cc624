// Downloads each build of the compiler once, when a call first needs it. Workers are handed the compiled module.

import type { Request } from "../../pkg/shaderlens.js";
import { kindOf } from "../workspace/files.ts";
import type { Build, Method } from "./protocol.ts";

const URLS: Record<Build, URL> = {
  core: new URL("../../pkg/shaderlens_bg.wasm", import.meta.url),
  tools: new URL("../../pkg/shaderlens_tools_bg.wasm", import.meta.url),
  naga: new URL("../../pkg/shaderlens_naga_bg.wasm", import.meta.url),
};

const modules = new Map<Build, Promise<WebAssembly.Module>>();

async function download(build: Build): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(URLS[build]);
    // The file's name holds its hash, so a deploy takes it away.
    if (response.status === 404) throw new Error("the site has been updated: reload the page");
    if (!response.ok) throw new Error(`status ${response.status}`);
    // Streaming would need the server to know WebAssembly's media type.
    return await WebAssembly.compile(await response.arrayBuffer());
  } catch (error) {
    modules.delete(build);
    throw new Error(`the compiler could not be loaded (${error instanceof Error ? error.message : error})`);
  }
}

export function moduleOf(build: Build): Promise<WebAssembly.Module> {
  const module = modules.get(build) ?? download(build);
  modules.set(build, module);
  return module;
}

/** The smallest build that can answer a call. */
export function buildFor(method: Method, args: unknown[]): Build {
  const requests = args.filter((arg): arg is Request => arg instanceof Object && "sources" in arg);
  const emits = (...kinds: string[]): boolean =>
    requests.some(({ emit }) => emit?.some((kind) => kinds.includes(kind)));
  const readsWgsl = requests.some(({ sources }) => sources?.some(({ name }) => kindOf(name) === "wgsl"));
  if (readsWgsl || emits("wgsl", "msl", "hlsl")) return "naga";
  return emits("spirv", "glsl") || ["run", "verify", "compare", "sampleJob"].includes(method) ? "tools" : "core";
}
