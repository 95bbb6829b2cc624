// What the editor shows of a SPIR-V module: a source that it embeds, or else its disassembly.

import { html, type TemplateResult } from "lit";
import type { Compiled, ShownFile, StageOutput } from "../../pkg/shaderlens.js";
import { disassembly, hlsl } from "../languages/modules.ts";
import { withPlainBreaks } from "../workspace/format.ts";
import { select } from "./controls.ts";
import type { EditorContent } from "./workbench.ts";

interface ModuleView {
  /** The name of the module's file. */
  module: string;
  compiled: Compiled | undefined;
  output: StageOutput | undefined;
  /** The embedded file that the user has asked for, which may be another module's. */
  chosen: string | undefined;
  choose(name: string): void;
  editor(content: EditorContent): TemplateResult;
}

type Look = Pick<EditorContent, "label" | "language" | "syntax">;

const LOOKS = {
  glsl: { label: "GLSL", language: "glsl" },
  hlsl: { label: "HLSL", language: "plain", syntax: hlsl },
  slang: { label: "Slang", language: "plain", syntax: hlsl },
  disassembly: { label: "SPIR-V", language: "plain", syntax: disassembly },
} satisfies Record<string, Look>;

function lookOf({ name, text, module }: ShownFile): Look {
  if (name === `${module}asm`) return LOOKS.disassembly;
  if (/\.slang\b/i.test(name)) return LOOKS.slang;
  if (/\.hlsli?\b/i.test(name)) return LOOKS.hlsl;
  // HLSL is often kept under a stage's extension, as GLSL is.
  const usesHlslTypes = /\bfloat[234]\b|\bSV_/.test(text) && !/^\s*#\s*version\b/m.test(text);
  return usesHlslTypes ? LOOKS.hlsl : LOOKS.glsl;
}

/** A module lists its files in no useful order, so this is the one that the stage has the most code from. */
function mainFile(files: ShownFile[], output: StageOutput | undefined): ShownFile | undefined {
  const counts = new Map<string, number>();
  for (const { file } of output?.locations ?? []) counts.set(file, (counts.get(file) ?? 0) + 1);
  const countOf = ({ name }: ShownFile): number => counts.get(name) ?? 0;
  return files.toSorted((a, b) => countOf(b) - countOf(a))[0];
}

const baseName = (path: string): string => path.replace(/.*[/\\]/, "");

/** Compilers embed whole paths. Those are shown only where they tell two files apart. */
function labels(files: ShownFile[]): Record<string, string> {
  const isAmbiguous = (path: string): boolean =>
    files.some(({ name }) => name !== path && baseName(name) === baseName(path));
  return Object.fromEntries(files.map(({ name }) => [name, isAmbiguous(name) ? name : baseName(name)]));
}

function caption(files: ShownFile[], shown: ShownFile, choose: ModuleView["choose"]): TemplateResult {
  const look = lookOf(shown);
  if (look === LOOKS.disassembly) return html`Disassembly <span class="figures">The module embeds no source</span>`;
  const choices = labels(files);
  const name =
    Object.keys(choices).length > 1
      ? select("Embedded file", choices, shown.name, choose)
      : html`<span title=${shown.name}>${choices[shown.name]}</span>`;
  return html`${name} <span class="figures">Embedded ${look.label}, read-only</span>`;
}

export function moduleSource({ module, compiled, output, chosen, choose, editor }: ModuleView): TemplateResult {
  const files = compiled?.files.filter((file) => file.module === module) ?? [];
  const shown = files.find(({ name }) => name === chosen) ?? mainFile(files, output);
  // There is no text before the module has been read, or if it cannot be. The diagnostics then say why.
  const content: EditorContent = shown
    ? { ...withPlainBreaks(shown), ...lookOf(shown) }
    : { name: module, text: "", ...LOOKS.disassembly };
  return html`<div class="caption">${shown && caption(files, shown, choose)}</div>${editor(content)}`;
}
