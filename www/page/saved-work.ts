// What tells one saved workspace from another, since most keep the file names of the example that they began as.

import { EXAMPLES } from "../examples.ts";
import { count } from "../words.ts";
import type { Workspace } from "../workspace/format.ts";
import { SETTINGS } from "../workspace/settings.ts";

const linesOf = ({ files }: Pick<Workspace, "files">): string[] =>
  files.flatMap(({ text }) => text.split("\n").map((line) => line.trim()));

const EXAMPLE_LINES = new Set(Object.values(EXAMPLES).flatMap((group) => group.flatMap(({ init }) => linesOf(init))));

export const titleOf = ({ files }: Workspace): string => files.map(({ name }) => name).join(", ");

/** For each workspace, the first line of the user's own that the fewest of the others have. */
export function tellingLines(workspaces: Workspace[]): string[] {
  const isOwn = (line: string): boolean => /\w\w/.test(line) && !EXAMPLE_LINES.has(line);
  const ownLines = workspaces.map((workspace) => [...new Set(linesOf(workspace).filter(isOwn))]);
  const counts = new Map<string, number>();
  for (const line of ownLines.flat()) counts.set(line, (counts.get(line) ?? 0) + 1);
  const rarer = (best: string, line: string): string =>
    (counts.get(line) ?? 0) < (counts.get(best) ?? Infinity) ? line : best;
  return ownLines.map((lines) => lines.reduce(rarer, "").slice(0, 200));
}

/** Its length, and the settings that are not the defaults. */
export function factsOf(workspace: Workspace): string[] {
  const settings = SETTINGS.flatMap(({ key, attribute, type }) => {
    const text = type.print(workspace[key]);
    return text ? [key === "options" ? text : `${attribute} ${text}`] : [];
  });
  return [count(linesOf(workspace).length, "line"), ...settings, ...(workspace.pinned ? ["pinned"] : [])];
}
