// Highlighting for what the compiler prints. No token spans lines, so any part of a long listing is ready at once.

import { StreamLanguage } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import type { TargetInfo, TokenRole } from "../../pkg/shaderlens.js";
import { tokenRules } from "./assembly.ts";
import { glsl, TYPE, wgsl } from "./glsl.ts";

type Rule = [pattern: RegExp, style: string | ((text: string) => string | null)];

export function lineLanguage(name: string, rules: Rule[]): StreamLanguage<unknown> {
  return StreamLanguage.define({
    name,
    token(stream) {
      if (stream.eatSpace()) return null;
      const style = rules.find(([pattern]) => stream.match(pattern))?.[1];
      if (!style) stream.next();
      return typeof style === "function" ? style(stream.current()) : (style ?? null);
    },
  });
}

export const NUMBER: Rule = [/^-?\d([eE][+-]|[\w.])*/, "number"];
/** What a diff shows in place of unchanged lines. */
const FOLDED_LINES: Rule = [/^⋯.*/, "comment"];

const ir = lineLanguage("ir", [
  FOLDED_LINES,
  [/^(\/\/.*|\/\*.*?\*\/)/, "comment"],
  [/^(shaderlens_ir|shader|impl|decl_\w+|if|else|loop|break|continue|yield)\b/, "keyword"],
  [/^(%\d+|"[^"]*")/, "atom"],
  [/^\d+(x\d+)?(?=\s+%)/, "comment"],
  [/^= [\w@]+/, "variableName.function"],
  NUMBER,
  [/^[\w#]+/, (text) => (TYPE.test(text) ? "typeName" : /^store_|^emit_/.test(text) ? "variableName.function" : null)],
]);

const ROLE_STYLES: Record<TokenRole, string> = {
  comment: "comment",
  label: "meta",
  scalar: "typeName",
  vector: "variableName.function",
  memory: "keyword",
};

const assemblyLanguages = new Map<TargetInfo | undefined, Extension>();

function assembly(target: TargetInfo | undefined): Extension {
  const known = assemblyLanguages.get(target);
  if (known) return known;
  const own = tokenRules(target).map(({ pattern, role }): Rule => [pattern, ROLE_STYLES[role]]);
  const made = lineLanguage("assembly", [FOLDED_LINES, ...own, NUMBER, [/^\w+/, () => null]]);
  assemblyLanguages.set(target, made);
  return made;
}

const LANGUAGES = { ir, glsl, wgsl, plain: [] };

export type Language = keyof typeof LANGUAGES | "assembly";

export function highlighting(name: Language, target: TargetInfo | undefined): Extension {
  return name === "assembly" ? assembly(target) : LANGUAGES[name];
}
