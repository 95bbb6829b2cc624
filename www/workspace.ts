// Everything that the user has entered, as plain data.

import type { OptionValue, Preset, Request, Stage } from "../pkg/shaderlens.js";

export interface Workspace {
  text: string;
  stage: Stage;
  preset: Preset;
  /** Only the values that were set over the preset's. */
  options: Record<string, OptionValue>;
  wave: number;
  /** The names for `glTransformFeedbackVaryings`, between commas or spaces. */
  varyings: string;
  separate: boolean;
}

export const STAGES: Record<Stage, string> = {
  vert: "Vertex",
  tesc: "Tess. control",
  tese: "Tess. evaluation",
  geom: "Geometry",
  frag: "Fragment",
  comp: "Compute",
};

export function toRequest({ text, stage, preset, options, wave, varyings, separate }: Workspace): Request {
  return {
    sources: [{ name: `shader.${stage}`, text }],
    preset,
    options,
    wave,
    xfb_varyings: varyings.split(/[\s,]+/).filter(Boolean),
    xfb_separate: separate,
  };
}
