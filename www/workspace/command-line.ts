// A request as a command for a POSIX shell.

import type { Request } from "../../pkg/shaderlens.js";
import { printAssignments } from "./lists.ts";
import { SETTINGS } from "./settings.ts";

/** The command writes these to files. */
const BINARY_OUTPUTS = ["bin", "spirv"];

const quoted = (word: string): string => (/^[\w.,=/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A list goes between commas, and an object repeats the flag for each of its entries. */
function flagWith(flag: string, value: unknown): string[] {
  if (!value) return [];
  if (value === true) return [flag];
  if (Array.isArray(value)) return flagWith(flag, value.join(","));
  if (typeof value === "object") return printAssignments(value).flatMap((entry) => flagWith(flag, entry));
  const text = String(value);
  return text.startsWith("-") ? [`${flag}=${text}`] : [flag, text];
}

export function commandLine(request: Request, emit: string): string {
  const words = ["shaderlens", "compile"];
  for (const { name } of request.sources ?? []) words.push(name.startsWith("-") ? `./${name}` : name);
  words.push("--emit", emit);
  if (BINARY_OUTPUTS.includes(emit)) words.push("-o", "out");
  for (const { flag, flagNeeds, requestField } of SETTINGS) {
    if (flagNeeds && !request[flagNeeds]?.length) continue;
    words.push(...flagWith(flag, request[requestField]));
  }
  return words.map(quoted).join(" ");
}
