// What transform feedback has captured, by varying.

import type { Datum, Ran, Xfb } from "../../pkg/shaderlens.js";
import { numeric } from "../layout/scalars.ts";

export interface Captured {
  name: string;
  isFloat: boolean;
  /** The scalars of one vertex. */
  length: number;
  vertices: number;
  /** For each step, the scalars of one vertex after another. */
  steps: (Datum | null)[][];
}

export function capturedOf(ran: Ran, xfb: Xfb): Captured[] {
  return xfb.varyings.map(({ name, glsl_type, size }) => {
    const { kind, bytes } = numeric(glsl_type);
    const steps = ran.captured.map((step) => step[name] ?? []);
    const length = size / bytes;
    return { name, isFloat: kind === "float", length, vertices: (steps[0]?.length ?? 0) / length, steps };
  });
}

export function valuesAt({ steps, length }: Captured, step: number, vertex: number): (Datum | null)[] {
  return steps[step]?.slice(vertex * length, (vertex + 1) * length) ?? [];
}
