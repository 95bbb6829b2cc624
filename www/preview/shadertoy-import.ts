// Reads the JSON that Shadertoy exports, or that its API gives.

import * as v from "valibot";
import { createWorkspace, type SourceFile, type Workspace } from "../workspace/format.ts";
import { channelKey, FILTERS, WRAPS } from "./channels.ts";
import { BUFFERS, bufferFileName, COMMON, withChannelType, withCommon } from "./shadertoy-edits.ts";

const id = v.pipe(v.union([v.string(), v.number()]), v.transform(String));

const inputSchema = v.object({
  id: v.optional(id),
  channel: v.number(),
  /** The site's export says `type`, and its API `ctype`. */
  type: v.optional(v.string()),
  ctype: v.optional(v.string()),
  sampler: v.optional(v.object({ filter: v.optional(v.string()), wrap: v.optional(v.string()) })),
});

const passSchema = v.object({
  type: v.string(),
  name: v.optional(v.string(), ""),
  code: v.string(),
  inputs: v.optional(v.array(inputSchema), []),
  outputs: v.optional(v.array(v.object({ id })), []),
});

const shaderSchema = v.object({ renderpass: v.array(passSchema) });

type Pass = v.InferOutput<typeof passSchema>;

/** The site's own media are not in the file. This is what stands in for each kind. */
const STAND_INS: Record<string, { picture: string; type?: string }> = {
  texture: { picture: "Noise" },
  cubemap: { picture: "Sky", type: "samplerCube" },
  volume: { picture: "Noise", type: "sampler3D" },
  video: { picture: "Checks" },
  webcam: { picture: "Checks" },
};

export interface Imported {
  workspace: Workspace;
  /** What could not be carried over, in words. It is empty if all was. */
  remark: string;
}

function passesIn(json: unknown): { passes: Pass[]; shaders: number } | undefined {
  const { Shader, shaders } = Object(json);
  const all = [Shader ?? shaders ?? json].flat();
  const parsed = v.safeParse(shaderSchema, all[0]);
  return parsed.success ? { passes: parsed.output.renderpass, shaders: all.length } : undefined;
}

/** A buffer's name ends in its letter. One that has none gets the first that is free. */
function bufferLetters(passes: Pass[]): Map<Pass, string> {
  const letters = new Map<Pass, string>();
  for (const pass of passes.filter(({ type }) => type === "buffer")) {
    const free = BUFFERS.filter((letter) => ![...letters.values()].includes(letter));
    const letter = free.find((letter) => pass.name.endsWith(` ${letter}`)) ?? free[0];
    if (letter) letters.set(pass, letter);
  }
  return letters;
}

/** There is none if the JSON is no Shadertoy with an image. */
export function importShadertoy(json: unknown): Imported | undefined {
  const { passes = [], shaders = 0 } = passesIn(json) ?? {};
  const image = passes.find(({ type }) => type === "image");
  if (!image) return undefined;
  const common = passes.find(({ type }) => type === "common");
  const letters = bufferLetters(passes);
  const values: Record<string, string> = {};
  const replaced = new Set<string>();

  const fileOf = (pass: Pass): SourceFile => {
    const buffer = letters.get(pass);
    let text = common ? withCommon(pass.code) : pass.code;
    for (const input of pass.inputs) {
      const channel = `iChannel${input.channel}`;
      const key = channelKey(buffer, channel);
      const kind = input.type ?? input.ctype ?? "";
      const writer = [...letters].find(([{ outputs }]) => outputs.some(({ id }) => id === input.id));
      const standIn = Object.hasOwn(STAND_INS, kind) ? STAND_INS[kind] : undefined;
      if (kind === "buffer" && writer) {
        values[key] = `Buffer ${writer[1]}`;
      } else {
        values[key] = standIn?.picture ?? "Black";
        replaced.add(kind);
      }
      if (standIn?.type) text = withChannelType(text, channel, standIn.type);
      const { filter = "", wrap = "" } = input.sampler ?? {};
      if (Object.hasOwn(FILTERS, filter)) values[`${key} filter`] = filter;
      if (Object.hasOwn(WRAPS, wrap)) values[`${key} wrap`] = wrap;
    }
    return { name: buffer ? bufferFileName(buffer) : "image.frag", text };
  };

  const files = [image, ...letters.keys()].map(fileOf);
  if (common) files.push({ name: COMMON, text: common.code });
  const leftOut = passes.filter((pass) => pass !== image && pass !== common && !letters.has(pass));
  const remarks = [
    shaders > 1 && `Opened the first of ${shaders} shaders.`,
    replaced.size > 0 && `Patterns stand in for the inputs that are not in the file: ${[...replaced].join(", ")}.`,
    leftOut.length > 0 && `Left out: ${leftOut.map(({ name, type }) => name || type).join(", ")}.`,
  ];
  return { workspace: createWorkspace({ files, values, pane: "preview" }), remark: remarks.filter(Boolean).join(" ") };
}
