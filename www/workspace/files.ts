// What a file's name says that it is.

import { EXTENSIONS } from "../../pkg/manifest.js";
import type { Stage } from "../../pkg/shaderlens.js";
import type { SourceFile } from "./format.ts";

export type Kind = Stage | "wgsl" | "include";

export const KINDS: Record<Kind, string> = {
  vert: "Vertex",
  tesc: "Tess. control",
  tese: "Tess. evaluation",
  geom: "Geometry",
  task: "Task",
  mesh: "Mesh",
  frag: "Fragment",
  comp: "Compute",
  rgen: "Ray generation",
  rint: "Intersection",
  rahit: "Any hit",
  rchit: "Closest hit",
  rmiss: "Miss",
  rcall: "Callable",
  wgsl: "WGSL",
  include: "Include",
};

export const SPIRV_NAME = /\.spv$/i;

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

/** A SPIR-V module gives its own stages, whatever its name says. */
export const isModule = (file: SourceFile): boolean => file.base64 !== undefined;

export const isShader = (file: SourceFile): boolean => isModule(file) || kindOf(file.name) !== "include";

/** Compiling such a file only gives the command that makes SPIR-V of it. GLSL can still include one. */
export const isHlslOrSlang = ({ name }: SourceFile): boolean => /\.(hlsl|slang)$/i.test(name);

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
  const named = files[index];
  if (named && isModule(named) && !SPIRV_NAME.test(name)) return "The name of a SPIR-V module ends in .spv.";
  const isTaken = files.some((file, at) => at !== index && file.name === name);
  return isTaken ? `There is already a file ${name}.` : undefined;
}
