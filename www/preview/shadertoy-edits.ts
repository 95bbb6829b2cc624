// What Shadertoy keeps beside the code is written into the code here, so that a pass compiles anywhere as it stands.

import type { SourceFile } from "../workspace/format.ts";
import { bufferOf, isPass } from "../workspace/shadertoy.ts";

export const COMMON = "common.glsl";
export const BUFFERS = ["A", "B", "C", "D"];
export const CHANNEL_TYPES = { sampler2D: "2D", samplerCube: "Cube", sampler3D: "Volume" };

const INCLUDE_COMMON = `#include "${COMMON}"\n`;
const EMPTY_BUFFER = `void mainImage(out vec4 colour, in vec2 pixel) {
    // Choose this buffer for iChannel0 in Preview, and this is the frame before.
    vec4 before = texelFetch(iChannel0, ivec2(pixel), 0);
    colour = before;
}
`;

export const bufferFileName = (letter: string): string => `buffer-${letter.toLowerCase()}.frag`;

/** Nothing but comments may come before `#version`. */
function withLineAtTop(text: string, line: string): string {
  const version = /^\s*#\s*version.*\n/m.exec(text);
  const start = version ? version.index + version[0].length : 0;
  return text.slice(0, start) + line + text.slice(start);
}

export const withCommon = (text: string): string =>
  text.includes(INCLUDE_COMMON) ? text : withLineAtTop(text, INCLUDE_COMMON);

const declarationOf = (channel: string): RegExp => new RegExp(`uniform\\s+(?:\\w+p\\s+)?(\\w+)\\s+${channel}\\s*;\\n?`);

export const channelsIn = (text: string): string[] => [...new Set(text.match(/\biChannel[0-3]\b/g))].sort();

export const channelType = (text: string, channel: string): string =>
  declarationOf(channel).exec(text)?.[1] ?? "sampler2D";

/** A channel that is not declared is a `sampler2D`. */
export function withChannelType(text: string, channel: string, type: string): string {
  const undeclared = text.replace(declarationOf(channel), "");
  return type === "sampler2D" ? undeclared : withLineAtTop(undeclared, `uniform highp ${type} ${channel};\n`);
}

/** By their names in Shadertoy, the tabs that can still be added, each with the files that the workspace then has. */
export function tabsToAdd(files: SourceFile[]): Map<string, SourceFile[]> {
  const tabs = new Map<string, SourceFile[]>();
  if (!files.some(isPass)) return tabs;
  const hasCommon = files.some(({ name }) => name === COMMON);
  if (!hasCommon) {
    const including = files.map((file) => (isPass(file) ? { ...file, text: withCommon(file.text) } : file));
    tabs.set("Common", [...including, { name: COMMON, text: "// Every pass includes this file.\n" }]);
  }
  for (const letter of BUFFERS) {
    if (files.some((file) => bufferOf(file) === letter)) continue;
    const text = hasCommon ? withCommon(EMPTY_BUFFER) : EMPTY_BUFFER;
    tabs.set(`Buffer ${letter}`, [...files, { name: bufferFileName(letter), text }]);
  }
  return tabs;
}
