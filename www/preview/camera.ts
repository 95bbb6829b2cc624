// The matrices that a vertex shader gets on a mesh, by the words in their names.

import type { Member } from "../../pkg/shaderlens.js";
import type { AutomaticUniform, Frame } from "./automatic.ts";

/** Whose conventions the shader's positions follow. */
export type ClipSpace = "gl" | "vulkan" | "webgpu";

const DISTANCE = 3.4;
const FOCAL_LENGTH = 2.6;
const NEAR = 0.1;
const FAR = 100;
const DEGREES_A_SECOND = 25;

const model = ({ seconds }: Frame): DOMMatrix =>
  new DOMMatrix().rotateAxisAngle(1, 0, 0, 35).rotateAxisAngle(0, 1, 0, 30 + DEGREES_A_SECOND * seconds);

const view = (): DOMMatrix => new DOMMatrix().translate(0, 0, -DISTANCE);

function projection({ width, height }: Frame, clipSpace: ClipSpace): DOMMatrix {
  const nearDepth = clipSpace === "gl" ? -1 : 0;
  const matrix = new DOMMatrix();
  matrix.m11 = (FOCAL_LENGTH * height) / width;
  matrix.m22 = clipSpace === "vulkan" ? -FOCAL_LENGTH : FOCAL_LENGTH;
  matrix.m33 = (FAR - nearDepth * NEAR) / (NEAR - FAR);
  matrix.m43 = ((1 - nearDepth) * FAR * NEAR) / (NEAR - FAR);
  matrix.m34 = -1;
  matrix.m44 = 0;
  return matrix;
}

export function cameraUniform({ name, glsl_type }: Member, clipSpace: ClipSpace): AutomaticUniform | undefined {
  const word = name.replace(/.*\./, "").toLowerCase();
  if (glsl_type === "vec3" && /eye|(cam|camera|view)_?pos/.test(word))
    return { isAnimated: false, value: () => [0, 0, DISTANCE] };
  // A light has matrices of the same names.
  if (!/^mat[34]$/.test(glsl_type) || /light|shadow|inv|prev/.test(word)) return undefined;
  const isWhole = /mvp|wvp|clip|^(u_?)?(transform|matrix)$/.test(word);
  // The model only turns, so its normals take the same matrix.
  const hasModel = isWhole || /model|world|normal|mv/.test(word);
  const hasView = isWhole || /view|mv/.test(word);
  const hasProjection = isWhole || /proj/.test(word);
  if (!hasModel && !hasView && !hasProjection) return undefined;
  const value = (frame: Frame): number[] => {
    const matrix = hasProjection ? projection(frame, clipSpace) : new DOMMatrix();
    if (hasView) matrix.multiplySelf(view());
    if (hasModel) matrix.multiplySelf(model(frame));
    const scalars = [...matrix.toFloat32Array()];
    return glsl_type === "mat4" ? scalars : scalars.filter((_, at) => at < 12 && at % 4 < 3);
  };
  return { isAnimated: hasModel, value };
}
