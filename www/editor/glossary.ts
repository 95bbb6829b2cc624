// What the compiler's own tables say about ops, opcodes and built-ins. It is fetched when first pointed at.

import type { Extension } from "@codemirror/state";
import { hoverTooltip, type TooltipView } from "@codemirror/view";

interface Glossary {
  ir: Map<string, string>;
  assembly: Map<string, string>;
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
      glossary.assembly = new Map(Object.entries(assembly));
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

export function explain(language: string, word: string): string | undefined {
  if (language === "ir") return glossary.ir.get(word) ?? glossary.ir.get(word.replace(/\d+$/, ""));
  if (language === "glsl") return overloads(glossary.glsl.get(word) ?? []) || undefined;
  if (language !== "assembly") return undefined;
  const meaning = glossary.assembly.get(word.replace("v_dual_", "v_").replace(/_(e32|e64)?(_?dpp)?$/, ""));
  return meaning && word.startsWith("v_dual_") ? `${meaning} It is half of a pair that issues as one.` : meaning;
}

export function note(text: string, isCode: boolean): TooltipView {
  const dom = document.createElement("div");
  dom.className = isCode ? "cm-note cm-note-code" : "cm-note";
  dom.textContent = text;
  return { dom };
}

export function explainOnHover(language: string): Extension {
  return hoverTooltip(async ({ state }, position) => {
    await loadGlossary();
    const word = state.wordAt(position);
    const text = word && explain(language, state.sliceDoc(word.from, word.to));
    return text ? { pos: word.from, end: word.to, create: () => note(text, language === "glsl") } : null;
  });
}
