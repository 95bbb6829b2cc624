// Shrinks a program that shows a fault of the compiler. The search runs here, since a panic ends the worker that meets it.

import type { Request, Source } from "../../pkg/shaderlens.js";
import { messageOf } from "../errors.ts";
import { background, isInternalError } from "./client.ts";

/** How many shorter texts are asked for at once. */
const BATCH = 32;

/** What must stay the same while a program shrinks. There is none if the compiler does right. */
async function faultOf(request: Request): Promise<string | undefined> {
  try {
    const compiled = await background.call({}, "compile", { ...request, emit: ["asm"] });
    if (compiled.diagnostics.some(isInternalError)) return "an internal error";
    if (!compiled.ok) return undefined;
    const { stages } = await background.call({}, "verify", request);
    return stages.find(({ pass }) => pass)?.pass ?? undefined;
  } catch (error) {
    // The numbers in a panic's message change with the program.
    return messageOf(error).replace(/\d/g, "");
  }
}

function withText(request: Request, name: string, text: string): Request {
  const replace = <File extends { name: string }>(file: File): File => (file.name === name ? { ...file, text } : file);
  return { ...request, sources: request.sources?.map(replace), includes: request.includes?.map(replace) };
}

export function textFiles({ sources = [], includes = [] }: Request): Source[] {
  return [...sources, ...includes].filter((file) => "text" in file);
}

/** Gives the request, and then each smaller one that has the same fault. Gives nothing if it has no fault. */
export async function* reductions(request: Request, signal: AbortSignal): AsyncGenerator<Request> {
  const fault = await faultOf(request);
  if (fault === undefined) return;
  yield request;
  let smallest = request;
  let before: Request;
  do {
    before = smallest;
    for (let { name, text } of textFiles(before)) {
      let next = 0;
      let attempts: string[] = [];
      while (!signal.aborted) {
        if (attempts.length === 0) attempts = await background.call({}, "shorterTexts", text, next, BATCH);
        const attempt = attempts.shift();
        if (attempt === undefined) break;
        const smaller = withText(smallest, name, attempt);
        if ((await faultOf(smaller)) !== fault) {
          next++;
          continue;
        }
        smallest = smaller;
        text = attempt;
        attempts = [];
        yield smallest;
      }
    }
  } while (smallest !== before);
}
