// Which files are the passes of a Shadertoy. Each pass is a program of its own.

import { kindOf } from "./files.ts";
import type { SourceFile } from "./format.ts";

/** Its letter, if the file is a buffer such as `buffer-a.frag`. */
export const bufferOf = ({ name }: SourceFile): string | undefined =>
  /^buffer[-_ ]?([a-d])\./i.exec(name)?.[1]?.toUpperCase();

export const isPass = ({ name, text }: SourceFile): boolean => kindOf(name) === "frag" && /\bmainImage\b/.test(text);

/** The passes in the order that they are drawn, the image last. There are none unless one is a buffer. */
export function passesOf(files: SourceFile[]): SourceFile[] {
  const passes = files.filter(isPass);
  const order = (file: SourceFile): string => bufferOf(file) ?? "Image";
  return passes.some(bufferOf) ? passes.sort((a, b) => order(a).localeCompare(order(b))) : [];
}
