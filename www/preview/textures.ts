// The pictures that a preview's samplers read.

const SIZE = 64;

type Rgb = [number, number, number];

function hash(x: number, y: number, channel: number): number {
  let state = Math.imul(x + SIZE * (y + SIZE * channel) + 1, 0x9e3779b9);
  state = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
  return (state ^ (state >>> 13)) & 0xff;
}

export const PATTERNS: Record<string, (x: number, y: number) => Rgb> = {
  Checks: (x, y) => ((x ^ y) & 8 ? [235, 228, 210] : [40, 90, 150]),
  Noise: (x, y) => [hash(x, y, 0), hash(x, y, 1), hash(x, y, 2)],
  Gradient: (x, y) => [4 * x, 4 * y, 160],
  White: () => [255, 255, 255],
};

export function pattern(name: string): ImageData {
  const image = new ImageData(SIZE, SIZE);
  for (let at = 0; at < SIZE * SIZE; at++) {
    image.data.set([...(PATTERNS[name]?.(at % SIZE, Math.floor(at / SIZE)) ?? [0, 0, 0]), 255], 4 * at);
  }
  return image;
}

/** Its first row is the picture's lowest, as OpenGL has it. A large picture is scaled down. */
export async function decodePicture(file: File): Promise<ImageData> {
  const bitmap = await createImageBitmap(file, { imageOrientation: "flipY" });
  const scale = Math.min(1, 1024 / Math.max(bitmap.width, bitmap.height));
  const [width = 1, height = 1] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

/** Fills a new texture of any sampler type with a picture, which is every face and the only layer. */
export function upload(gl: WebGL2RenderingContext, glslType: string, { width, height, data }: ImageData): WebGLTexture {
  const targets: [string, GLenum][] = [
    ["Cube", gl.TEXTURE_CUBE_MAP],
    ["3D", gl.TEXTURE_3D],
    ["Array", gl.TEXTURE_2D_ARRAY],
  ];
  const target = targets.find(([word]) => glslType.includes(word))?.[1] ?? gl.TEXTURE_2D;
  const reds = (): Float32Array => Float32Array.from({ length: width * height }, (_, at) => (data[4 * at] ?? 0) / 255);
  const formats: [RegExp, GLenum, GLenum, GLenum, () => ArrayBufferView][] = [
    [/Shadow/, gl.DEPTH_COMPONENT32F, gl.DEPTH_COMPONENT, gl.FLOAT, reds],
    [/^i/, gl.RGBA16I, gl.RGBA_INTEGER, gl.SHORT, () => Int16Array.from(data)],
    [/^u/, gl.RGBA8UI, gl.RGBA_INTEGER, gl.UNSIGNED_BYTE, () => data],
  ];
  const [, internal, format, type, make] = formats.find(([sign]) => sign.test(glslType)) ?? [
    null,
    gl.RGBA8,
    gl.RGBA,
    gl.UNSIGNED_BYTE,
    () => data,
  ];
  const [texture, texels, side] = [gl.createTexture(), make(), Math.min(width, height)];
  gl.bindTexture(target, texture);
  gl.pixelStorei(gl.UNPACK_ROW_LENGTH, width);
  if (target === gl.TEXTURE_CUBE_MAP) {
    for (let face = 0; face < 6; face++)
      gl.texImage2D(gl.TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, internal, side, side, 0, format, type, texels);
  } else if (target === gl.TEXTURE_2D) {
    gl.texImage2D(target, 0, internal, width, height, 0, format, type, texels);
  } else {
    gl.texImage3D(target, 0, internal, width, height, 1, 0, format, type, texels);
  }
  const isFiltered = internal === gl.RGBA8;
  if (isFiltered) gl.generateMipmap(target);
  if (format === gl.DEPTH_COMPONENT) gl.texParameteri(target, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, isFiltered ? gl.LINEAR_MIPMAP_LINEAR : gl.NEAREST);
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, isFiltered ? gl.LINEAR : gl.NEAREST);
  return texture;
}
