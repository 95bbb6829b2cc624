// The frame that the preview shows, as a job for the interpreter or an emulator.

import type { Datum, Job, Opaque, TextureData } from "../../pkg/shaderlens.js";
import { lengthOf } from "../layout/elements.ts";
import { numeric } from "../layout/scalars.ts";
import type { Frame } from "./automatic.ts";
import { channelOf, dataOf, type Inputs } from "./inputs.ts";
import { cubeFaces, isCube, type Picture } from "./pictures.ts";
import type { Pass } from "./scene.ts";
import { isFiltered } from "./textures.ts";

/** There is nothing if the buffer has not been drawn. */
type ReadBuffer = (letter: string, reader: Pass) => Float32Array | undefined;

/** Each input is `(x, y, 1, 1)`, with y upwards on the screen. A job gives it at the origin and the ends of two edges. */
function varyings({ layout, sample }: Pass, isTopDown: boolean): Job["inputs"] {
  const first = Number(isTopDown);
  const corners = [
    [0, first, 1, 1],
    [1, first, 1, 1],
    [0, 1 - first, 1, 1],
  ];
  const inputs = { ...sample?.inputs };
  for (const { stage, name, glsl_type } of layout.inputs) {
    const { kind, rows, columns } = numeric(glsl_type);
    if (stage === "frag" && name in inputs && kind === "float" && columns === 1)
      inputs[name] = corners.flatMap((corner) => corner.slice(0, rows));
  }
  return inputs;
}

function uniforms(pass: Pass, inputs: Inputs, frame: Frame): Job["uniforms"] {
  const values: Record<string, Datum[]> = { ...pass.sample?.uniforms };
  for (const uniform of pass.uniforms) {
    const { member, field } = uniform;
    // The sample leaves out long arrays, and on a mesh the vertex shader's uniforms.
    if (inputs.scene.mesh && !(field.name in values)) continue;
    const { kind, rows, columns } = numeric(member.glsl_type);
    const data = dataOf(uniform, pass, inputs, frame).slice(0, lengthOf(member) * rows * columns);
    const isWhole = kind === "int" || kind === "uint";
    values[field.name] = data.map((datum) => (isWhole && typeof datum === "number" ? Math.trunc(datum) : datum));
  }
  return values;
}

/** A job is asked for after every keystroke, and a photograph has millions of channels. */
const texelsOfPictures = new WeakMap<Picture, Map<string, TextureData>>();

function pictureTexels(picture: Picture, glslType: string): TextureData {
  const byType = texelsOfPictures.get(picture) ?? new Map<string, TextureData>();
  const known = byType.get(glslType);
  if (known) return known;
  const faces = isCube(glslType) ? cubeFaces(picture) : [picture[0]];
  const { width, height } = faces[0] as ImageData;
  const full = /^[iu]/.test(glslType) ? 1 : 255;
  const texels: number[] = [];
  for (const { data } of faces) for (const byte of data) texels.push(byte / full);
  const texture = { size: [width, height, 1], texels };
  texelsOfPictures.set(picture, byType.set(glslType, texture));
  return texture;
}

/** `Array.from` takes several times as long as this loop. */
function bufferTexels(floats: ArrayLike<number>): Datum[] {
  const texels = new Array<Datum>(floats.length);
  for (let at = 0; at < floats.length; at++) {
    const value = floats[at] as number;
    texels[at] = Number.isFinite(value) ? value : String(value);
  }
  return texels;
}

function texture(
  { name, glsl_type }: Opaque,
  pass: Pass,
  inputs: Inputs,
  frame: Frame,
  readBuffer: ReadBuffer,
): TextureData {
  const channel = channelOf(inputs, pass, name);
  const sampling = {
    nearest: channel?.filter === "nearest" || !isFiltered(glsl_type),
    clamp: channel?.wrap === "clamp",
  };
  if (channel?.picture) return { ...pictureTexels(channel.picture, glsl_type), ...sampling };
  const floats = (channel?.buffer && readBuffer(channel.buffer, pass)) || [];
  return { size: [frame.width, frame.height], texels: bufferTexels(floats), ...sampling };
}

function areSameTexels(a: Datum[] = [], b: Datum[] = []): boolean {
  return a === b || (a.length === b.length && a.every((texel, at) => texel === b[at]));
}

/** The texels are compared in place, since they are too many to print. */
export function isSameJob(a: Job, b: Job): boolean {
  const outline = ({ textures = {}, ...rest }: Job): string =>
    JSON.stringify([rest, Object.entries(textures).map(([name, texture]) => [name, { ...texture, texels: [] }])]);
  const textures = Object.entries(a.textures ?? {});
  return (
    outline(a) === outline(b) &&
    textures.every(([name, { texels }]) => areSameTexels(texels, b.textures?.[name]?.texels))
  );
}

/** It is for the pass that the listings show. There is none without a fragment shader. Textures have only one level. */
export function jobOf(inputs: Inputs, frame: Frame, readBuffer: ReadBuffer): Job | undefined {
  const pass = inputs.scene.passes.find(({ isShown }) => isShown);
  if (!pass?.sample) return undefined;
  const textures = { ...pass.sample.textures };
  for (const name of Object.keys(textures)) {
    const sampler = pass.layout.opaque.find((opaque) => opaque.name === name.replace(/(\[\d+\])+$/, ""));
    if (sampler?.glsl_type.includes("sampler")) textures[name] = texture(sampler, pass, inputs, frame, readBuffer);
  }
  return {
    ...pass.sample,
    size: [frame.width, frame.height],
    inputs: varyings(pass, inputs.scene.clipSpace !== "gl"),
    uniforms: uniforms(pass, inputs, frame),
    textures,
  };
}
