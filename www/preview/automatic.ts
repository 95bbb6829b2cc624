// The uniforms that the preview fills by itself: Shadertoy's, and the other usual names for size, time and pointer.

import type { Member } from "../../pkg/shaderlens.js";
import { cameraUniform } from "./camera.ts";
import type { Scene } from "./scene.ts";

export interface Frame {
  width: number;
  height: number;
  seconds: number;
  delta: number;
  number: number;
  /** As Shadertoy's `iMouse`. */
  pointer: [number, number, number, number];
}

function date(): number[] {
  const now = new Date();
  return [
    now.getFullYear(),
    now.getMonth(),
    now.getDate(),
    (now.getTime() - new Date(now).setHours(0, 0, 0, 0)) / 1000,
  ];
}

export interface AutomaticUniform {
  /** It changes with time, so the picture must be drawn again and again. */
  isAnimated: boolean;
  value(frame: Frame): number[];
}

const AUTOMATIC: (AutomaticUniform & { name: RegExp })[] = [
  { name: /^(i|u_?)?resolution$/i, isAnimated: false, value: ({ width, height }) => [width, height, 1] },
  { name: /^(i|u_?)?mouse$/i, isAnimated: false, value: ({ pointer }) => pointer },
  { name: /^(i|u_?)?time$/i, isAnimated: true, value: ({ seconds }) => [seconds] },
  { name: /^iTimeDelta$/, isAnimated: true, value: ({ delta }) => [delta] },
  { name: /^iFrameRate$/, isAnimated: true, value: ({ delta }) => [delta > 0 ? 1 / delta : 60] },
  { name: /^iFrame$/, isAnimated: true, value: ({ number }) => [number] },
  { name: /^iChannelTime$/, isAnimated: true, value: ({ seconds }) => Array(4).fill(seconds) },
  { name: /^iDate$/, isAnimated: true, value: date },
  { name: /^iSampleRate$/, isAnimated: false, value: () => [44100] },
];

export function automatic(member: Member, { mesh, clipSpace }: Scene): AutomaticUniform | undefined {
  const usual = AUTOMATIC.find((uniform) => uniform.name.test(member.name));
  return usual ?? (mesh ? cameraUniform(member, clipSpace) : undefined);
}
