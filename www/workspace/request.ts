// A program as the compiler takes it.

import type { BinarySource, Request, Source } from "../../pkg/shaderlens.js";
import { fromBase64 } from "./base64.ts";
import { isHlslOrSlang, isShader } from "./files.ts";
import type { Program, SourceFile } from "./format.ts";
import { SETTINGS } from "./settings.ts";
import { passesOf } from "./shadertoy.ts";

function toSource({ name, text, base64 }: SourceFile): Source | BinarySource {
  return base64 === undefined ? { name, text } : { name, bytes: fromBase64(base64) };
}

/**
 * Of a Shadertoy's passes, only the one in the file `shown` is compiled, or else the image. The others come along as
 * includes, where the preview finds them.
 */
export function toRequest(
  program: Program & { active?: number },
  shown = program.files[program.active ?? -1]?.name,
): Request {
  const passes = passesOf(program.files);
  const pass = passes.find(({ name }) => name === shown) ?? passes.at(-1);
  const isSource = (file: SourceFile): boolean => (pass ? file === pass : isShader(file));
  const sources = program.files.filter(isSource).map(toSource);
  const includes = program.files.filter((file) => !isSource(file));
  // With no stage at all, the compiler says how to make SPIR-V of the files, or else what their names lack.
  const unreadable = includes.some(isHlslOrSlang) ? includes.filter(isHlslOrSlang) : includes;
  const request: Request = sources.length > 0 ? { sources, includes } : { sources: unreadable };
  for (const setting of SETTINGS) {
    const stored = program[setting.key];
    const value = setting.toRequest ? setting.toRequest(stored) : stored;
    if (value !== undefined) Object.assign(request, { [setting.requestField]: value });
  }
  return request;
}
