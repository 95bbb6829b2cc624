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
  const width = Math.ceil(bitmap.width * scale);
  const height = Math.ceil(bitmap.height * scale);
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

function targetOf(gl: WebGL2RenderingContext, glslType: string): GLenum {
  if (glslType.includes("Cube")) return gl.TEXTURE_CUBE_MAP;
  if (glslType.includes("3D")) return gl.TEXTURE_3D;
  if (glslType.includes("Array")) return gl.TEXTURE_2D_ARRAY;
  return gl.TEXTURE_2D;
}

interface Pixels {
  internal: GLenum;
  format: GLenum;
  type: GLenum;
  texels: ArrayBufferView;
}

/** A picture in a format that the sampler type can read. A shadow sampler gets the red channel as its depth. */
function pixelsFor(gl: WebGL2RenderingContext, glslType: string, { width, height, data }: ImageData): Pixels {
  if (glslType.includes("Shadow")) {
    const texels = Float32Array.from({ length: width * height }, (_, at) => (data[4 * at] ?? 0) / 255);
    return { internal: gl.DEPTH_COMPONENT32F, format: gl.DEPTH_COMPONENT, type: gl.FLOAT, texels };
  }
  if (glslType.startsWith("i"))
    return { internal: gl.RGBA16I, format: gl.RGBA_INTEGER, type: gl.SHORT, texels: Int16Array.from(data) };
  if (glslType.startsWith("u"))
    return { internal: gl.RGBA8UI, format: gl.RGBA_INTEGER, type: gl.UNSIGNED_BYTE, texels: data };
  return { internal: gl.RGBA8, format: gl.RGBA, type: gl.UNSIGNED_BYTE, texels: data };
}

/** Fills a new texture of any sampler type with a picture, which is every face and the only layer. */
export function upload(gl: WebGL2RenderingContext, glslType: string, picture: ImageData): WebGLTexture {
  const { width, height } = picture;
  const { internal, format, type, texels } = pixelsFor(gl, glslType, picture);
  const target = targetOf(gl, glslType);
  const texture = gl.createTexture();
  gl.bindTexture(target, texture);
  gl.pixelStorei(gl.UNPACK_ROW_LENGTH, width);
  if (target === gl.TEXTURE_CUBE_MAP) {
    const side = Math.min(width, height);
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
