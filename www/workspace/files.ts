// What a file's name says that it is, and reading one.

import { EXTENSIONS } from "../../pkg/manifest.js";
import type { Stage } from "../../pkg/shaderlens.js";
import type { SourceFile } from "./format.ts";

export type Kind = Stage | "wgsl" | "include";

export const KINDS: Record<Kind, string> = {
  vert: "Vertex",
  tesc: "Tess. control",
  tese: "Tess. evaluation",
  geom: "Geometry",
  frag: "Fragment",
  comp: "Compute",
  wgsl: "WGSL",
  include: "Include",
};

const LARGEST_FILE = 8 * 2 ** 20;

function stageOf(extension: string | undefined): Stage | undefined {
  const stages = Object.keys(EXTENSIONS) as Stage[];
  return stages.find((stage) => EXTENSIONS[stage].includes(extension?.toLowerCase() ?? ""));
}

/** As the compiler has it: the last extension tells, or else the one before, as in `a.vert.glsl`. */
export function kindOf(name: string): Kind {
  const extensions = name.split(".").slice(1);
  if (extensions.at(-1)?.toLowerCase() === "wgsl") return "wgsl";
  return stageOf(extensions.at(-1)) ?? stageOf(extensions.at(-2)) ?? "include";
}

export const isShader = ({ name }: SourceFile): boolean => kindOf(name) !== "include";

export function renamed(name: string, kind: Kind): string {
  if (kindOf(name) === kind) return name;
  const [first = "", ...extensions] = name.split(".");
  extensions.pop();
  if (stageOf(extensions.at(-1))) extensions.pop();
  return [first, ...extensions, kind === "include" ? "glsl" : kind].join(".");
}

/** Why the file at an index cannot have a name, if it cannot. */
export function nameError(files: SourceFile[], index: number, name: string): string | undefined {
  if (name === "") return "A file needs a name.";
  const isTaken = files.some((file, at) => at !== index && file.name === name);
  return isTaken ? `There is already a file ${name}.` : undefined;
}

/** Decodes as the command line does: UTF-8, unless a byte order mark says UTF-16. Rejects with a message for the user. */
export function readFile(file: File): Promise<SourceFile> {
  return new Promise((resolve, reject) => {
    if (file.size > LARGEST_FILE) return reject(new Error(`${file.name} is larger than the limit of 8 MiB.`));
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.onload = () => {
      const text = String(reader.result);
      if (text.includes("\0")) reject(new Error(`${file.name} is not a text file.`));
      else resolve({ name: file.name, text });
    };
    // This is the Encoding Standard's "decode". `file.text()` ignores a UTF-16 mark, and with no encoding named here
    // the reader would follow the file's media type.
    reader.readAsText(file, "utf-8");
  });
}
