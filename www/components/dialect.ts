// The dialect of GLSL: the setting, and the one that a compile has used.

import type { TemplateResult } from "lit";
import type { Env } from "../../pkg/shaderlens.js";
import { picker } from "./controls.ts";

export const DIALECTS: Record<Env, string> = { gl: "OpenGL", vulkan: "Vulkan" };

/** `used` is shown beside "Auto". WGSL has none. */
export function dialectPicker(env: string, used: Env | null | undefined, pick: (env: string) => void): TemplateResult {
  const auto = env === "auto" && used ? `Auto: ${DIALECTS[used]}` : "Auto";
  return picker("Dialect", { auto, ...DIALECTS }, env, pick);
}
