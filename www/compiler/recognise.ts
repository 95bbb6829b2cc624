// Tells the language and the stage of a shader whose name does not.
//
// Compiling is no test by itself: a plain fragment shader is also a valid vertex shader, and the only valid one if it
// lacks a precision. So a stage other than fragment must be named by the code. The compiler then has the last word,
// since that name may be in a disabled `#if`, in a macro that is never used, or the shader's own.

import type { Stage } from "../../pkg/shaderlens.js";
import { isHlslOrSlang, isShader, type Kind, renamed } from "../workspace/files.ts";
import type { Program, SourceFile } from "../workspace/format.ts";
import { words } from "../workspace/lists.ts";
import { toRequest } from "../workspace/request.ts";
import { compiler } from "./client.ts";

const COMMENTS_AND_STRINGS = /\/\/(?:\\\n|.)*|\/\*[\s\S]*?(?:\*\/|$)|"[^"\n]*"/g;
const GLSL_ENTRY = /\bvoid\s+main(Image)?\s*\(/;
const WGSL_ENTRY = /@\s*(vertex|fragment|compute)\b/;

/** What a fragment shader cannot have. Later stages share the vertex stage's names, so they come before it. */
const SIGNS: [Stage, RegExp][] = [
  ["comp", /\b(local_size_\w+|gl_(Global|Local)Invocation\w+|gl_(Num)?WorkGroup\w+)\b/],
  ["geom", /\b(Emit(Stream)?Vertex|max_vertices)\b/],
  ["tese", /\bgl_TessCoord\b|\blayout\s*\([^)]*\b(triangles|quads|isolines)\b/],
  ["tesc", /\bgl_out\b|\blayout\s*\(\s*vertices\b/],
  ["vert", /\b(attribute|ftransform|xfb_\w+|gl_(Position|PointSize|Vertex\w*|Instance\w+|Base\w+|DrawID\w*))\b/],
];

/** The kinds that the code speaks for, the likeliest first. There are none if it has no entry point. */
function candidates(text: string): Kind[] {
  const code = text.replace(COMMENTS_AND_STRINGS, " ");
  if (!GLSL_ENTRY.test(code)) return WGSL_ENTRY.test(code) ? ["wgsl"] : [];
  const named = SIGNS.filter(([, sign]) => sign.test(code)).map(([stage]) => stage);
  return [...named, "frag"];
}

const hasEntryPoint = (text: string): boolean => candidates(text).length > 0;

/** Its code is a shader's, and its name tells neither a stage nor another language. */
export function isUnnamedShader(file: SourceFile): boolean {
  return !isShader(file) && !isHlslOrSlang(file) && hasEntryPoint(file.text);
}

async function confirmedKind(program: Program, file: SourceFile): Promise<Kind> {
  const kinds = candidates(file.text);
  const likeliest = kinds[0] ?? "frag";
  if (likeliest === "wgsl") return likeliest;
  const includes = program.files.filter((other) => other !== file && !isShader(other));
  const linksAs = async (kind: Kind, varyings: string): Promise<boolean> => {
    const files = [{ name: renamed(file.name, kind), text: file.text }, ...includes];
    const request = { ...toRequest({ ...program, files, varyings }), emit: [] };
    return (await compiler.call({}, "compile", request)).ok;
  };
  // A vertex shader that only feeds transform feedback needs no name of its stage. The list of varyings tells.
  if (words(program.varyings).length > 0 && (await linksAs("vert", program.varyings))) return "vert";
  if (likeliest === "frag" || (await linksAs("frag", ""))) return "frag";
  for (const kind of kinds) if (await linksAs(kind, "")) return kind;
  return likeliest;
}

export interface Recognition {
  /** The program's files as the code alone names them, which is known at once. */
  likely: SourceFile[];
  /** The same, once the compiler has been asked. It never rejects. */
  confirmed: Promise<SourceFile[]>;
}

/** Gives the chosen files of a program the extensions that their code calls for. */
export function recognise(program: Program, chosen: SourceFile[]): Recognition {
  const withKind = (file: SourceFile, kind: Kind): SourceFile => {
    const name = renamed(file.name, kind);
    const isTaken = program.files.some((other) => other !== file && other.name === name);
    return { name: isTaken ? `${file.name}.${kind}` : name, text: file.text };
  };
  const likely = program.files.map((file) =>
    chosen.includes(file) ? withKind(file, candidates(file.text)[0] ?? "frag") : file,
  );
  const confirmed = program.files.map(async (file) =>
    chosen.includes(file) ? withKind(file, await confirmedKind(program, file)) : file,
  );
  // If the compiler cannot be reached, the compile that follows says so.
  return { likely, confirmed: Promise.all(confirmed).catch(() => likely) };
}

/** Whether a text that replaces a file's whole text decides its stage. Among several stages, the names decide. */
export function bringsItsStage(files: SourceFile[], index: number, text: string): boolean {
  const hasOtherShader = files.some((file, at) => at !== index && isShader(file));
  return !hasOtherShader && hasEntryPoint(text);
}
