// What the compiler's own tables say about ops, opcodes and built-ins. It is fetched when first pointed at.

import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip, type TooltipView } from "@codemirror/view";
import type { TargetInfo } from "../../pkg/shaderlens.js";
import type { Language } from "../languages/listings.ts";

interface Glossary {
  ir: Map<string, string>;
  /** By target, and then by opcode. */
  assembly: Map<string, Map<string, string>>;
  /** The declarations of each built-in. */
  glsl: Map<string, string[]>;
}

const MOST_OVERLOADS = 6;

export const glossary: Glossary = { ir: new Map(), assembly: new Map(), glsl: new Map() };

/** Three overloads that differ only in the size of their vectors become one. */
function folded(declarations: string[]): string[] {
  const fold = (declaration: string): string => {
    const general = declaration.replace(/vec[234]/g, "vecN");
    return ["2", "3", "4"].every((size) => declarations.includes(general.replaceAll("vecN", `vec${size}`)))
      ? general
      : declaration;
  };
  return [...new Set(declarations.map(fold))];
}

let loading: Promise<void> | undefined;

/** Never rejects: without the glossary there are only no explanations. */
export function loadGlossary(): Promise<void> {
  loading ??= import("../../pkg/glossary.json").then(
    ({ default: { ir, assembly, glsl } }) => {
      glossary.ir = new Map(Object.entries(ir));
      for (const [target, opcodes] of Object.entries(assembly))
        glossary.assembly.set(target, new Map(Object.entries(opcodes)));
      glossary.glsl = new Map(Object.entries(glsl).map(([name, declarations]) => [name, folded(declarations)]));
    },
    () => {
      loading = undefined;
    },
  );
  return loading;
}

export function overloads(declarations: string[]): string {
  const more = declarations.length - MOST_OVERLOADS;
  return [...declarations.slice(0, MOST_OVERLOADS), ...(more > 0 ? [`and ${more} more`] : [])].join("\n");
}

/**
 * The opcodes that a mnemonic may stand for, the likeliest first. A listing can add parts to an opcode's name for its
 * encoding: any number at the end, or one inside.
 */
function opcodesOf(mnemonic: string): string[] {
  const parts = mnemonic.split("_");
  const prefixes = parts.map((_, dropped) => parts.slice(0, parts.length - dropped));
  const withoutOne = parts.map((_, index) => parts.toSpliced(index, 1)).slice(1);
  return [...prefixes, ...withoutOne].map((kept) => kept.join("_"));
}

export function explain(word: string, language: Language, target: TargetInfo | undefined): string | undefined {
  if (language === "ir") return glossary.ir.get(word) ?? glossary.ir.get(word.replace(/\d+$/, ""));
  if (language === "glsl") return overloads(glossary.glsl.get(word) ?? []) || undefined;
  if (language !== "assembly" || !target) return undefined;
  const meanings = glossary.assembly.get(target.name);
  // `IMAD.WIDE.U32` is an `IMAD.WIDE` before it is an `IMAD`.
  const [first = word, second] = word.split(".");
  return [word, `${first}.${second}`, ...opcodesOf(first)].map((opcode) => meanings?.get(opcode)).find(Boolean);
}

/** The compiler quotes code between backticks. */
export function withCode(text: string): HTMLElement {
  const dom = document.createElement("span");
  for (const [at, part] of text.split("`").entries())
    dom.append(at % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part);
  return dom;
}

export function note(text: string, isCode: boolean): TooltipView {
  const dom = document.createElement("div");
  dom.className = isCode ? "cm-note cm-note-code" : "cm-note";
  dom.append(withCode(text));
  return { dom };
}

/** Some vendors put dots in a mnemonic, as in `math.inv`. */
function dottedWordAt(state: EditorState, position: number): { from: number; to: number } | undefined {
  const line = state.doc.lineAt(position);
  const words = Array.from(line.text.matchAll(/\w+(\.\w+)*/g), ({ 0: word, index }) => ({
    from: line.from + index,
    to: line.from + index + word.length,
  }));
  return words.find(({ from, to }) => from <= position && position <= to);
}

export function explainOnHover(language: Language, target: TargetInfo | undefined): Extension {
  return hoverTooltip(async ({ state }, position) => {
    await loadGlossary();
    const word = language === "assembly" ? dottedWordAt(state, position) : state.wordAt(position);
    const text = word && explain(state.sliceDoc(word.from, word.to), language, target);
    return text ? { pos: word.from, end: word.to, create: () => note(text, language === "glsl") } : null;
  });
}
