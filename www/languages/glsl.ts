// Highlighting for GLSL and WGSL.

import { StreamLanguage, type StringStream } from "@codemirror/language";

export const KEYWORDS =
  `attribute break buffer case centroid coherent const continue default demote discard do else flat for
  highp if in inout invariant layout lowp mediump noperspective out patch precise precision readonly restrict return
  sample shared smooth struct subroutine switch uniform varying volatile while writeonly`.split(/\s+/);

const WGSL_KEYWORDS =
  `alias break case const continue continuing default discard else enable fn for if let loop override
  return struct switch var while`.split(/\s+/);

const WGSL_TYPE = /^(bool|[fiu](16|32)|vec[234][fiuh]?|mat[234]x[234][fh]?|array|atomic|ptr|sampler\w*|texture_\w+)$/;

export const TYPE = new RegExp(
  `^(${[
    "void|bool|atomic_uint|double|(u?int|float)(\\d+_t)?",
    "([biud]|[iuf]\\d+)?(vec[234]|mat[234](x[234])?)",
    "[iu]?(sampler|image|texture)([123]D|Cube|Buffer)(Rect|MS)?(Array)?(Shadow)?",
    "sampler(Shadow)?|[iu]?subpassInput(MS)?",
  ].join("|")})$`,
);

interface State {
  inComment: boolean;
}

export function cLikeLanguage(name: string, keywords: string[], type: RegExp): StreamLanguage<State> {
  const word = (stream: StringStream): string | null => {
    const text = stream.current();
    if (keywords.includes(text)) return "keyword";
    if (type.test(text)) return "typeName";
    if (/^(gl_|true$|false$)/.test(text)) return "atom";
    return stream.match(/^\s*\(/, false) ? "variableName.function" : null;
  };
  return StreamLanguage.define<State>({
    name,
    startState: () => ({ inComment: false }),
    token(stream, state) {
      if (state.inComment || stream.match("/*")) {
        state.inComment = !stream.match(/^.*?\*\//);
        if (state.inComment) stream.skipToEnd();
        return "comment";
      }
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match(/^[#@]\s*\w*/)) return "meta";
      if (stream.match(/^\.?\d([eE][+-]|[\w.])*/)) return "number";
      if (stream.match(/^\w+/)) return word(stream);
      stream.next();
      return null;
    },
    languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } } },
  });
}

export const glsl = cLikeLanguage("glsl", KEYWORDS, TYPE);
export const wgsl = cLikeLanguage("wgsl", WGSL_KEYWORDS, WGSL_TYPE);
