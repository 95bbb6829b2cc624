// Draws a scene's passes in WebGL 2: each of Shadertoy's buffers into a texture of floats, and the image onto the canvas.

import type { Opaque } from "../../pkg/shaderlens.js";
import type { Frame } from "./automatic.ts";
import { channelOf, dataOf, type Inputs } from "./inputs.ts";
import { MeshBuffers } from "./mesh-buffers.ts";
import type { Picture } from "./pictures.ts";
import { Program } from "./program.ts";
import type { Pass } from "./scene.ts";
import { configureSampler, targetOf, upload } from "./textures.ts";

/** A frame writes only `current`, so drawing it again, as after an edit, does not move a simulation on. */
interface FeedbackBuffer {
  previous: WebGLTexture;
  current: WebGLTexture;
}

/** The constructor and `draw` throw a message for the user. */
export class Renderer {
  #gl: WebGL2RenderingContext;
  #framebuffer: WebGLFramebuffer;
  /** By the letter of the pass's buffer. */
  #programs = new Map<string | undefined, Program>();
  #buffers = new Map<string, FeedbackBuffer>();
  #meshes = new Map<string, MeshBuffers>();
  /** By picture, and then by the type of its sampler. */
  #textures = new Map<Picture, Map<string, WebGLTexture>>();
  /** By texture unit. */
  #samplers: WebGLSampler[] = [];

  constructor(canvas: HTMLCanvasElement) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, preserveDrawingBuffer: true });
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.#gl = gl;
    this.#framebuffer = gl.createFramebuffer();
  }

  release(): void {
    this.#gl.getExtension("WEBGL_lose_context")?.loseContext();
  }

  /** They are zero again, and get the size of the next frame. */
  clearBuffers(): void {
    for (const { previous, current } of this.#buffers.values()) {
      this.#gl.deleteTexture(previous);
      this.#gl.deleteTexture(current);
    }
    this.#buffers.clear();
  }

  /** What the buffers hold becomes the frame before. */
  advance(): void {
    for (const [letter, { previous, current }] of this.#buffers)
      this.#buffers.set(letter, { previous: current, current: previous });
  }

  draw(inputs: Inputs, frame: Frame): void {
    const gl = this.#gl;
    if (gl.drawingBufferWidth < frame.width || gl.drawingBufferHeight < frame.height)
      throw new Error(`this browser draws no frame of ${frame.width} × ${frame.height}`);
    gl.viewport(0, 0, frame.width, frame.height);
    this.#dropUnusedTextures(inputs);
    for (const pass of inputs.scene.passes) {
      const program = this.#programOf(pass);
      const samplers = program.use(pass, (uniform) => dataOf(uniform, pass, inputs, frame), frame.height);
      for (const [unit, sampler] of samplers.entries()) this.#bind(unit, sampler, pass, inputs, frame);
      this.#aimAt(pass.buffer ? this.#buffer(pass.buffer, frame).current : undefined);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      if (inputs.scene.mesh) this.#mesh(inputs.scene.mesh).draw(program.handle);
      else gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  }

  /** The red, green and blue of a pixel of the image, counted from its lower left corner. */
  colourAt(x: number, y: number): number[] {
    const colour = new Uint8Array(4);
    this.#aimAt(undefined);
    this.#gl.readPixels(x, y, 1, 1, this.#gl.RGBA, this.#gl.UNSIGNED_BYTE, colour);
    return [...colour.subarray(0, 3)];
  }

  /** What a pass has read from a buffer in the frame that was drawn last. */
  texelsOf(letter: string, reader: Pass, frame: Frame): Float32Array {
    const texels = new Float32Array(4 * frame.width * frame.height);
    this.#aimAt(this.#textureOfBuffer(letter, reader, frame));
    this.#gl.readPixels(0, 0, frame.width, frame.height, this.#gl.RGBA, this.#gl.FLOAT, texels);
    return texels;
  }

  /** Without a texture, at the canvas. */
  #aimAt(texture: WebGLTexture | undefined): void {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, texture ? this.#framebuffer : null);
    if (texture) gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  }

  #programOf({ buffer, shaders }: Pass): Program {
    if (!shaders) throw new Error("it has no GLSL ES");
    const known = this.#programs.get(buffer);
    if (known?.isOf(shaders)) return known;
    const program = new Program(this.#gl, shaders);
    known?.release();
    this.#programs.set(buffer, program);
    return program;
  }

  #mesh(name: string): MeshBuffers {
    const mesh = this.#meshes.get(name) ?? new MeshBuffers(this.#gl, name);
    this.#meshes.set(name, mesh);
    return mesh;
  }

  #buffer(letter: string, { width, height }: Frame): FeedbackBuffer {
    const gl = this.#gl;
    const blank = (): WebGLTexture => {
      if (!gl.getExtension("EXT_color_buffer_float")) throw new Error("this browser cannot draw into floats");
      const format = gl.getExtension("OES_texture_float_linear") ? gl.RGBA32F : gl.RGBA16F;
      const bound = gl.getParameter(gl.TEXTURE_BINDING_2D);
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, format, width, height, 0, gl.RGBA, gl.FLOAT, null);
      gl.bindTexture(gl.TEXTURE_2D, bound);
      return texture;
    };
    const buffer = this.#buffers.get(letter) ?? { previous: blank(), current: blank() };
    this.#buffers.set(letter, buffer);
    return buffer;
  }

  /** A pass sees this frame of the buffers before it, and the frame before of itself and the later ones. */
  #textureOfBuffer(letter: string, reader: Pass, frame: Frame): WebGLTexture {
    const { previous, current } = this.#buffer(letter, frame);
    return reader.buffer && reader.buffer <= letter ? previous : current;
  }

  #textureOfPicture(picture: Picture, glslType: string): WebGLTexture {
    const byType = this.#textures.get(picture) ?? new Map<string, WebGLTexture>();
    const texture = byType.get(glslType) ?? upload(this.#gl, glslType, picture);
    this.#textures.set(picture, byType.set(glslType, texture));
    return texture;
  }

  #dropUnusedTextures({ channels }: Inputs): void {
    const used = new Set(Array.from(channels.values(), ({ picture }) => picture));
    for (const [picture, byType] of this.#textures) {
      if (used.has(picture)) continue;
      for (const texture of byType.values()) this.#gl.deleteTexture(texture);
      this.#textures.delete(picture);
    }
  }

  #bind(unit: number, { name, glsl_type }: Opaque, pass: Pass, inputs: Inputs, frame: Frame): void {
    const gl = this.#gl;
    const channel = channelOf(inputs, pass, name);
    gl.activeTexture(gl.TEXTURE0 + unit);
    if (channel?.picture) {
      gl.bindTexture(targetOf(gl, glsl_type), this.#textureOfPicture(channel.picture, glsl_type));
    } else if (channel?.buffer) {
      gl.bindTexture(gl.TEXTURE_2D, this.#textureOfBuffer(channel.buffer, pass, frame));
      if (channel.filter === "mipmap") gl.generateMipmap(gl.TEXTURE_2D);
    }
    this.#samplers[unit] ??= gl.createSampler();
    gl.bindSampler(unit, this.#samplers[unit]);
    if (channel) configureSampler(gl, this.#samplers[unit], glsl_type, channel);
  }
}
