// What the files that the user opens or drops make.

import { isUnnamedShader, recognise } from "../compiler/recognise.ts";
import { importShadertoy } from "../preview/shadertoy-import.ts";
import { isArchive, readArchive } from "./archive.ts";
import { isHlslOrSlang, isModule, isShader } from "./files.ts";
import { createWorkspace, type SourceFile, type Workspace } from "./format.ts";
import { readFile } from "./read-file.ts";

interface Chosen {
  workspace: Workspace;
  /** One file held a whole workspace, and not only a source. */
  isWhole: boolean;
  /** The index of a file whose stage was told from its code. */
  recognised?: number;
  remark?: string;
}

function readShadertoy({ name, text }: SourceFile): Chosen {
  let imported: ReturnType<typeof importShadertoy>;
  try {
    imported = importShadertoy(JSON.parse(text));
  } catch {
    throw new Error(`${name} is not JSON.`);
  }
  if (!imported) throw new Error(`${name} is neither a workspace nor a shader that Shadertoy has exported.`);
  return { ...imported, isWhole: true };
}

/** Rejects with a message for the user. */
export async function readChosen(chosen: File[]): Promise<Chosen> {
  const archive = chosen.find(isArchive);
  if (archive) return { workspace: await readArchive(archive), isWhole: true };
  const opened = createWorkspace({ files: await Promise.all(chosen.map(readFile)) });
  const [first] = opened.files;
  if (first && chosen.length === 1 && /\.json$/i.test(first.name)) return readShadertoy(first);
  const unnamed = opened.files.filter(isUnnamedShader);
  const files = await recognise(opened, unnamed).confirmed;
  return {
    workspace: { ...opened, files },
    isWhole: false,
    recognised: unnamed[0] && opened.files.indexOf(unnamed[0]),
  };
}

/** Whether opened files belong in the workspace that has the `present` ones. */
export function joins(opened: SourceFile[], present: SourceFile[]): boolean {
  const shaders = opened.filter(isShader);
  // A module cannot be edited, so a new build of it takes its place. That keeps the settings and the pinned program.
  const isRebuilt = (file: SourceFile): boolean =>
    isModule(file) && present.some((old) => isModule(old) && old.name === file.name);
  if (shaders.length > 0) return shaders.every(isRebuilt);
  const isIncluded = ({ name }: SourceFile): boolean =>
    present.some(({ text }) => text.match(/#\s*include.*/g)?.some((line) => line.includes(name)));
  return opened.filter(isHlslOrSlang).every(isIncluded);
}
