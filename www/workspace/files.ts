// What a file is, by its name or its text.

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

const EXTENSIONS: [Kind, RegExp][] = Object.entries({
  vert: "vert|vsh?",
  tesc: "tesc|tcs",
  tese: "tese|tes",
  geom: "geom|gsh?",
  frag: "frag|fsh?",
  comp: "comp|csh?",
  wgsl: "wgsl",
}).map(([kind, names]) => [kind as Kind, new RegExp(`\\.(${names})(\\.\\w+)?$`, "i")]);

/** What only one kind of shader has, in the order to try them. */
const SIGNS: [Kind, RegExp][] = [
  ["wgsl", /@(vertex|fragment|compute)\b/],
  ["comp", /\blocal_size_x/],
  ["geom", /\bEmit(Stream)?Vertex\b/],
  ["tese", /\bgl_TessCoord\b/],
  ["tesc", /\blayout\s*\(\s*vertices\b/],
  ["vert", /\b(gl_Position|gl_Vertex\w*|xfb_offset)\b/],
  ["frag", /\b(mainImage|gl_Frag\w+|discard)\b/],
];

const LARGEST_FILE = 8 * 2 ** 20;

export function kindOf(name: string): Kind {
  return EXTENSIONS.findLast(([, pattern]) => pattern.test(name))?.[0] ?? "include";
}

export function guessKind(text: string): Kind | undefined {
  return SIGNS.find(([, sign]) => sign.test(text))?.[0];
}

export function renamed(name: string, kind: Kind): string {
  const stem = name.replace(EXTENSIONS.findLast(([, pattern]) => pattern.test(name))?.[1] ?? /\.\w+$/, "");
  return kindOf(name) === kind ? name : `${stem}.${kind === "include" ? "glsl" : kind}`;
}

/** Rejects with a message for the user. */
export function readFile(file: File): Promise<SourceFile> {
  return new Promise((resolve, reject) => {
    if (file.size > LARGEST_FILE) return reject(new Error(`${file.name} is larger than the limit of 8 MiB.`));
    // Unlike `file.text()`, this honours a UTF-16 byte order mark.
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.onload = () => {
      const text = String(reader.result);
      if (text.includes("\0")) return reject(new Error(`${file.name} is not a text file.`));
      const isUnnamedShader = kindOf(file.name) === "include" && /\bvoid\s+main(Image)?\s*\(/.test(text);
      resolve({ name: isUnnamedShader ? renamed(file.name, guessKind(text) ?? "frag") : file.name, text });
    };
    reader.readAsText(file);
  });
}
