// The shaders that the playground offers. It opens on the first.

import captureList from "./examples/capture-list.vert?raw";
import lighting from "./examples/lighting.frag?raw";
import padding from "./examples/padding.vert?raw";
import particles from "./examples/particles.vert?raw";
import raymarch from "./examples/raymarch.frag?raw";
import type { Workspace } from "./workspace.ts";

type Example = Pick<Workspace, "text" | "stage" | "varyings" | "separate">;

const example = (text: string, stage: Example["stage"], varyings = ""): Example => ({
  text,
  stage,
  varyings,
  separate: false,
});

export const OPENING = example(particles, "vert");

export const EXAMPLES: Record<string, Example> = {
  "Integer lowering": OPENING,
  "Feedback padding": example(padding, "vert"),
  "WebGL 2 feedback": example(captureList, "vert", "nextPosition, nextAge, nextVelocity"),
  "Lights and shadows": example(lighting, "frag"),
  "Ray marching": example(raymarch, "frag"),
};
