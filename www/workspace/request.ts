// A program as the compiler takes it.

import type { Request } from "../../pkg/shaderlens.js";
import { isShader } from "./files.ts";
import type { Program } from "./format.ts";
import { SETTINGS } from "./settings.ts";

export function toRequest(program: Program): Request {
  const sources = program.files.filter(isShader);
  const includes = program.files.filter((file) => !isShader(file));
  // With no stage at all, the compiler says what the names lack.
  const request: Request = sources.length > 0 ? { sources, includes } : { sources: includes };
  for (const setting of SETTINGS) {
    const stored = program[setting.key];
    const value = setting.toRequest ? setting.toRequest(stored) : stored;
    if (value !== undefined) Object.assign(request, { [setting.requestField]: value });
  }
  return request;
}
