// A program as the compiler takes it.

import type { BinarySource, Request, Source } from "../../pkg/shaderlens.js";
import { fromBase64 } from "./base64.ts";
import { isHlslOrSlang, isShader } from "./files.ts";
import type { Program, SourceFile } from "./format.ts";
import { SETTINGS } from "./settings.ts";

function toSource({ name, text, base64 }: SourceFile): Source | BinarySource {
  return base64 === undefined ? { name, text } : { name, bytes: fromBase64(base64) };
}

export function toRequest(program: Program): Request {
  const sources = program.files.filter(isShader).map(toSource);
  const includes = program.files.filter((file) => !isShader(file));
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
