// The uniforms that the preview fills by itself: Shadertoy's, and the other usual names for size, time and pointer.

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

const AUTOMATIC: [name: RegExp, moves: boolean, value: (frame: Frame) => number[]][] = [
  [/^(i|u_?)?resolution$/i, false, ({ width, height }) => [width, height, 1]],
  [/^(i|u_?)?mouse$/i, false, ({ pointer }) => pointer],
  [/^(i|u_?)?time$/i, true, ({ seconds }) => [seconds]],
  [/^iTimeDelta$/, true, ({ delta }) => [delta]],
  [/^iFrameRate$/, true, ({ delta }) => [delta > 0 ? 1 / delta : 60]],
  [/^iFrame$/, true, ({ number }) => [number]],
  [/^iChannelTime$/, true, ({ seconds }) => Array(4).fill(seconds)],
  [/^iDate$/, true, date],
  [/^iSampleRate$/, false, () => [44100]],
];

export function automatic(name: string): { moves: boolean; value: (frame: Frame) => number[] } | undefined {
  const [, moves = false, value] = AUTOMATIC.find(([pattern]) => pattern.test(name)) ?? [];
  return value && { moves, value };
}
