// Highlighting for what a SPIR-V module can show besides GLSL: HLSL, Slang and its own disassembly.

import { cLikeLanguage } from "./glsl.ts";
import { lineLanguage, NUMBER } from "./listings.ts";

/** Slang's too, since it extends HLSL. */
const KEYWORDS =
  `associatedtype break case cbuffer centroid class column_major const continue default discard do else enum export
  extension extern for globallycoherent groupshared if import in inline inout interface let linear module namespace
  nointerpolation noperspective out packoffset precise property public register return row_major sample static struct
  switch template this typealias typedef uniform using var where while`.split(/\s+/);

const TYPE = new RegExp(
  `^(${[
    "void|vector|matrix",
    "(bool|half|double|(min16)?(u?int|float)|(u?int|float)\\d+_t)([1-4](x[1-4])?)?",
    "(RW|Append|Consume|Constant)?(Structured|ByteAddress)?Buffer",
    "((RW)?Texture|Sampler)([123]D|Cube)(MS)?(Array)?",
    "Sampler(Comparison)?State|ParameterBlock|(In|Out)putPatch|(Point|Line|Triangle)Stream",
  ].join("|")})$`,
);

export const hlsl = cLikeLanguage("hlsl", KEYWORDS, TYPE);

export const disassembly = lineLanguage("spirv", [
  [/^;.*/, "comment"],
  [/^(%\w+|"(\\.|[^"\\])*")/, "atom"],
  [/^OpType\w+/, "typeName"],
  [/^Op[A-Z]\w*/, "variableName.function"],
  NUMBER,
  [/^\w+/, () => null],
]);
