// A program as the compiler and the command line take it.

import type { Env, Preset, Request } from "../../pkg/shaderlens.js";
import { kindOf } from "./files.ts";
import type { Program } from "./format.ts";

export const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** `["A=1", "B"]` as an object, with `unstated` for B. */
export function assignments(list: string[], unstated: string): Record<string, string> {
  const pair = (word: string): [string, string] => {
    const [name = "", ...value] = word.split("=");
    return [name, value.length > 0 ? value.join("=") : unstated];
  };
  return Object.fromEntries(list.map(pair));
}

/**
 * Splits a list of macros at spaces, and at commas that no number follows. Neither splits inside brackets, as in
 * `COL=vec3(1., 0., 0.)`, or inside single quotes, which GLSL has no use for and which are dropped.
 */
function splitDefines(text: string): string[] {
  const defines: string[] = [];
  let define = "";
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|,[-+.\d]|./gs)) {
    if (/^[([{]$/.test(token)) depth++;
    if (/^[)\]}]$/.test(token) && depth > 0) depth--;
    if (depth === 0 && /^[\s,]$/.test(token)) {
      defines.push(define);
      define = "";
    } else {
      define += token.replace(/^'(.*)'$/s, "$1");
    }
  }
  return [...defines, define].filter(Boolean);
}

export function toRequest(program: Program): Request {
  const includes = program.files.filter(({ name }) => kindOf(name) === "include");
  const sources = program.files.filter((file) => !includes.includes(file));
  return {
    // With no stage at all, the compiler says what the names lack.
    ...(sources.length > 0 ? { sources, includes } : { sources: includes }),
    preset: program.preset as Preset,
    options: program.options,
    wave: program.wave,
    ...(program.env === "auto" ? {} : { env: program.env as Env }),
    xfb_varyings: words(program.varyings),
    xfb_separate: program.separate,
    skip: program.skip,
    defines: assignments(splitDefines(program.defines), "1"),
    spec: assignments(words(program.spec), ""),
    ...(program.entryPoint ? { entry_point: program.entryPoint } : {}),
  };
}

const quoted = (word: string): string => (/^[\w.,=/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** For a POSIX shell. */
export function commandLine(request: Request, emit: string): string {
  const { sources = [], preset, wave, xfb_varyings = [], skip = [], entry_point } = request;
  const flag = (name: string, value: unknown): string[] => {
    const text = String(value || "");
    return text.startsWith("-") ? [`${name}=${text}`] : text ? [name, text] : [];
  };
  const each = (name: string, values: object = {}): string[] =>
    Object.entries(values).flatMap((entry) => flag(name, entry.join("=")));
  const parts = [
    ...sources.map(({ name }) => (name.startsWith("-") ? `./${name}` : name)),
    ...flag("--emit", emit),
    ...flag("-o", ["bin", "spirv"].includes(emit) && "out"),
    ...flag("--preset", preset !== "radv" && preset),
    ...each("--set", request.options),
    ...flag("--wave", wave !== 32 && wave),
    ...flag("--env", request.env),
    ...flag("--xfb-varyings", xfb_varyings.join(",")),
    ...(request.xfb_separate && xfb_varyings.length > 0 ? ["--xfb-separate"] : []),
    ...flag("--skip", skip.join(",")),
    ...each("-D", request.defines),
    ...each("--spec", request.spec),
    ...flag("--entry", entry_point),
  ];
  return ["shaderlens", "compile", ...parts].map(quoted).join(" ");
}
