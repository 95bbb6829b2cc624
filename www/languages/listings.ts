// Highlighting for what the compiler prints. No token spans lines, so any part of a long listing is ready at once.

import { StreamLanguage } from "@codemirror/language";
import { glsl, TYPE, wgsl } from "./glsl.ts";

type Rule = [pattern: RegExp, style: string | ((text: string) => string | null)];

function language(name: string, rules: Rule[]): StreamLanguage<unknown> {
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

const NUMBER: Rule = [/^-?\d([eE][+-]|[\w.])*/, "number"];

const ir = language("ir", [
  [/^(⋯.*|\/\/.*|\/\*.*?\*\/)/, "comment"],
  [/^(shaderlens_ir|shader|impl|decl_\w+|if|else|loop|break|continue|yield)\b/, "keyword"],
  [/^(%\d+|"[^"]*")/, "atom"],
  [/^\d+(x\d+)?(?=\s+%)/, "comment"],
  [/^= [\w@]+/, "variableName.function"],
  NUMBER,
  [/^[\w#]+/, (text) => (TYPE.test(text) ? "typeName" : /^store_|^emit_/.test(text) ? "variableName.function" : null)],
]);

const assembly = language("assembly", [
  [/^[;⋯].*/, "comment"],
  [/^([\w.]+:$|\.\w+)/, "meta"],
  // The scalar unit's instructions and registers share a colour, and so do the vector unit's.
  [/^(s_\w+|s\d+\b|s\[\d+:\d+\]|(vcc|exec)(_lo|_hi)?\b|m0\b)/, "typeName"],
  [/^(v_\w+|v\d+\b|v\[\d+:\d+\])/, "variableName.function"],
  [/^((t?buffer|global|scratch|image|ds|lds)_\w+|exp\b)/, "keyword"],
  NUMBER,
  [/^\w+/, () => null],
]);

export const LANGUAGES = { ir, assembly, glsl, wgsl, plain: [] };

export type Language = keyof typeof LANGUAGES;
