// Pictures as WebGL's textures and samplers.

import type { Channel } from "./channels.ts";
import { cubeFaces, isCube, type Picture } from "./pictures.ts";

export function targetOf(gl: WebGL2RenderingContext, glslType: string): GLenum {
  if (isCube(glslType)) return gl.TEXTURE_CUBE_MAP;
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

/** Textures of integers and of depths are read at the nearest texel. */
export const isFiltered = (glslType: string): boolean => !/^[iu]|Shadow/.test(glslType);

/** Fills a new texture of any sampler type with a picture, which is its only layer. */
export function upload(gl: WebGL2RenderingContext, glslType: string, picture: Picture): WebGLTexture {
  const target = targetOf(gl, glslType);
  const texture = gl.createTexture();
  gl.bindTexture(target, texture);
  for (const [face, image] of (isCube(glslType) ? cubeFaces(picture) : [picture[0]]).entries()) {
    const { width, height } = image;
    const { internal, format, type, texels } = pixelsFor(gl, glslType, image);
    if (target === gl.TEXTURE_CUBE_MAP)
      gl.texImage2D(gl.TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, internal, width, height, 0, format, type, texels);
    else if (target === gl.TEXTURE_2D) gl.texImage2D(target, 0, internal, width, height, 0, format, type, texels);
    else gl.texImage3D(target, 0, internal, width, height, 1, 0, format, type, texels);
  }
  if (isFiltered(glslType)) gl.generateMipmap(target);
  return texture;
}

export function configureSampler(
  gl: WebGL2RenderingContext,
  sampler: WebGLSampler,
  glslType: string,
  channel: Channel,
): void {
  const filter = isFiltered(glslType) ? channel.filter : "nearest";
  const shrinking = { mipmap: gl.LINEAR_MIPMAP_LINEAR, linear: gl.LINEAR, nearest: gl.NEAREST }[filter];
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, shrinking);
  gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, filter === "nearest" ? gl.NEAREST : gl.LINEAR);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R])
    gl.samplerParameteri(sampler, axis, channel.wrap === "clamp" ? gl.CLAMP_TO_EDGE : gl.REPEAT);
  const comparison = glslType.includes("Shadow") ? gl.COMPARE_REF_TO_TEXTURE : gl.NONE;
  gl.samplerParameteri(sampler, gl.TEXTURE_COMPARE_MODE, comparison);
}
