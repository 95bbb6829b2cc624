// A workspace as one file, for when it is too large for a link. The file holds the JSON that a link does.

import { parseWorkspace, type Workspace } from "./format.ts";

export const ARCHIVE_NAME = "workspace.shaderlens.json";

/** A browser may number a second download, as in `workspace.shaderlens (1).json`. */
export const isArchive = ({ name }: File): boolean => /\.shaderlens[^.]*\.json$/i.test(name);

export const writeArchive = (workspace: Workspace): string => JSON.stringify(workspace);

/** Rejects with a message for the user. */
export async function readArchive(file: File): Promise<Workspace> {
  try {
    return parseWorkspace(JSON.parse(await file.text()));
  } catch {
    throw new Error(`${file.name} is damaged, or was made by a newer Shaderlens than this one.`);
  }
}
