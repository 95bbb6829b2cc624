// A scene with all that its shaders read.

import type { Datum } from "../../pkg/shaderlens.js";
import type { Uniform } from "../values/uniforms.ts";
import { automatic, type Frame } from "./automatic.ts";
import { type Channel, channelKey } from "./channels.ts";
import type { Picture } from "./pictures.ts";
import type { Pass, Scene } from "./scene.ts";

const CHANNEL_SIZES = "iChannelResolution";

/** It has a picture unless it reads a buffer. */
export type FilledChannel = Channel & { picture: Picture | undefined };

export interface Inputs {
  scene: Scene;
  /** Of the uniforms that the user sets, by the keys of their fields. */
  values: Map<string, Datum[]>;
  /** By `channelKey`. */
  channels: Map<string, FilledChannel>;
}

/** Those that the user sets. Passes share a uniform that they both declare. */
export function ownUniforms(scene: Scene): Uniform[] {
  const own = scene.passes
    .flatMap(({ uniforms }) => uniforms)
    .filter(({ member }) => !automatic(member, scene) && member.name !== CHANNEL_SIZES);
  return [...new Map(own.map((uniform) => [uniform.field.key, uniform])).values()];
}

/** The picture changes from frame to frame. */
export function isAnimated(scene: Scene): boolean {
  const moves = ({ member }: Uniform): boolean => !!automatic(member, scene)?.isAnimated;
  return scene.passes.some(({ buffer, uniforms }) => buffer || uniforms.some(moves));
}

export const channelOf = ({ channels }: Inputs, pass: Pass, sampler: string): FilledChannel | undefined =>
  channels.get(channelKey(pass.buffer, sampler));

export function dataOf({ member, field }: Uniform, pass: Pass, inputs: Inputs, frame: Frame): Datum[] {
  if (member.name !== CHANNEL_SIZES)
    return automatic(member, inputs.scene)?.value(frame) ?? inputs.values.get(field.key) ?? [];
  return [0, 1, 2, 3].flatMap((number) => {
    const channel = channelOf(inputs, pass, `iChannel${number}`);
    const { width, height } = channel?.picture?.[0] ?? frame;
    return channel ? [width, height, 1] : [0, 0, 1];
  });
}
