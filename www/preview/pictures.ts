// The pictures that a preview's samplers read: the built-in patterns, and the user's files.

import { fromBase64, toBase64 } from "../workspace/base64.ts";

const PATTERN_SIZE = 64;
const LONGEST_SIDE = 1024;
/** A workspace is stored at every keystroke and must fit a link, so a larger file is compressed again. */
const MOST_BYTES_KEPT = 256 * 1024;

/** One image, or the six faces of a cube. The first row of each is the lowest, as OpenGL has it. */
export type Picture = [ImageData, ...ImageData[]];

type Rgb = [number, number, number];

function hash(x: number, y: number, channel: number): number {
  let state = Math.imul(x + PATTERN_SIZE * (y + PATTERN_SIZE * channel) + 1, 0x9e3779b9);
  state = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
  return (state ^ (state >>> 13)) & 0xff;
}

/** Blue above the horizon and brown below, in whichever direction a texel of a cube's face lies. */
function sky(x: number, y: number, face: number): Rgb {
  const across = (2 * x + 1) / PATTERN_SIZE - 1;
  const down = (2 * y + 1) / PATTERN_SIZE - 1;
  const up = [-down, -down, 1, -1, -down, -down][face] ?? 0;
  const height = up / Math.hypot(across, down, 1);
  if (height < 0) return [120 + 60 * height, 100 + 55 * height, 80 + 45 * height];
  return [225 - 175 * height, 235 - 125 * height, 245 - 35 * height];
}

const PATTERNS: Record<string, (x: number, y: number, face: number) => Rgb> = {
  Checks: (x, y) => ((x ^ y) & 8 ? [235, 228, 210] : [40, 90, 150]),
  Noise: (x, y) => [hash(x, y, 0), hash(x, y, 1), hash(x, y, 2)],
  Gradient: (x, y) => [4 * x, 4 * y, 160],
  White: () => [255, 255, 255],
  Black: () => [0, 0, 0],
  Sky: sky,
};

export const isCube = (glslType: string): boolean => glslType.includes("Cube");

/** The usual one comes first. */
export function patternsFor(glslType: string): string[] {
  const flat = Object.keys(PATTERNS).filter((name) => name !== "Sky");
  return isCube(glslType) ? ["Sky", ...flat] : flat;
}

const drawnPatterns = new Map<string, Picture>();

export function pattern(name: string): Picture {
  const drawFace = (face: number): ImageData => {
    const image = new ImageData(PATTERN_SIZE, PATTERN_SIZE);
    for (let at = 0; at < PATTERN_SIZE ** 2; at++) {
      const colour = PATTERNS[name]?.(at % PATTERN_SIZE, Math.floor(at / PATTERN_SIZE), face) ?? [0, 0, 0];
      image.data.set([...colour, 255], 4 * at);
    }
    return image;
  };
  const otherFaces = name === "Sky" ? [1, 2, 3, 4, 5] : [];
  const picture = drawnPatterns.get(name) ?? [drawFace(0), ...otherFaces.map(drawFace)];
  drawnPatterns.set(name, picture);
  return picture;
}

/** The faces of a cube are square. A single image is cut to that, and is every face. */
export function cubeFaces(picture: Picture): ImageData[] {
  if (picture.length === 6) return picture;
  const [{ width, height, data }] = picture;
  const side = Math.min(width, height);
  const face = new ImageData(side, side);
  for (let row = 0; row < side; row++)
    face.data.set(data.subarray(4 * row * width, 4 * (row * width + side)), 4 * row * side);
  return Array(6).fill(face);
}

/** A large picture is scaled down. */
function drawn(bitmap: ImageBitmap): OffscreenCanvasRenderingContext2D {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return context;
}

/** A file as the workspace keeps it, in base64. Rejects if it is no picture. */
export async function storePicture(file: Blob): Promise<string> {
  const { canvas } = drawn(await createImageBitmap(file));
  let kept = file;
  if (kept.size > MOST_BYTES_KEPT) kept = await canvas.convertToBlob({ type: "image/png" });
  // A browser that cannot write one of these gives PNG again.
  for (const type of ["image/webp", "image/jpeg"]) {
    if (kept.type === "image/png" && kept.size > MOST_BYTES_KEPT)
      kept = await canvas.convertToBlob({ type, quality: 0.85 });
  }
  return toBase64(new Uint8Array(await kept.arrayBuffer()));
}

/** There is none if the bytes are no picture that this browser can read. */
export async function loadPicture(base64: string): Promise<Picture | undefined> {
  try {
    const context = drawn(await createImageBitmap(new Blob([fromBase64(base64)]), { imageOrientation: "flipY" }));
    return [context.getImageData(0, 0, context.canvas.width, context.canvas.height)];
  } catch {
    return undefined;
  }
}
