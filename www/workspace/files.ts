// What a file's name says that it is, and reading one.

import { EXTENSIONS } from "../../pkg/manifest.js";
import type { Stage } from "../../pkg/shaderlens.js";
import { toBase64 } from "./base64.ts";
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

const LARGEST_FILE = 8 * 2 ** 20;
const SPIRV_NAME = /\.spv$/i;
/** The first word of a module, in either byte order. */
const SPIRV_MAGIC = [0x07230203, 0x03022307];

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

/** Rejects with a message for the user. */
export async function readFile(file: File): Promise<SourceFile> {
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is larger than the limit of 8 MiB.`);
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} could not be read.`);
  });
  const isNamedSpirv = SPIRV_NAME.test(file.name);
  const startsAsSpirv = buffer.byteLength >= 4 && SPIRV_MAGIC.includes(new DataView(buffer).getUint32(0));
  if (!isNamedSpirv && !startsAsSpirv) return readText(file);
  // The command line knows a module only by its extension.
  const name = isNamedSpirv ? file.name : `${file.name}.spv`;
  return { name, text: "", base64: toBase64(new Uint8Array(buffer)) };
}

/** Decodes as the command line does: UTF-8, unless a byte order mark says UTF-16. */
function readText(file: File): Promise<SourceFile> {
  return new Promise((resolve, reject) => {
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
