// Draws a fragment shader in GLSL ES 3.00 over a whole canvas.

import type { Block, Datum, Layout, Member } from "../../pkg/shaderlens.js";
import { numeric, write } from "../layout/scalars.ts";
import { upload } from "./textures.ts";

export type Values = (block: Block, member: Member) => Datum[];

/** One triangle that covers the canvas. Each input of the fragment shader gets the position, from 0 to 1. */
function vertexShader(fragment: string): string {
  const inputs = [...fragment.matchAll(/^(.*)\bin ((?:[iu]?vec|mat)[\dx]+|float|u?int) (\w+)(\[\d+\])?;$/gm)];
  const declarations = inputs.map(
    ([, qualifiers, type, name, size = ""]) => `${qualifiers}out ${type} ${name}${size};`,
  );
  const stores = inputs.map(([, , type = "", name, size]) => {
    const value = type.startsWith("mat") ? `${type}(1)` : `${type}(vec4(at_, 1, 1))`;
    return size ? `for (int i_ = 0; i_ < ${name}.length(); i_++) ${name}[i_] = ${value};` : `${name} = ${value};`;
  });
  return `#version 300 es
    ${declarations.join("\n")}
    void main() {
      vec2 at_ = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
      gl_Position = vec4(at_ * 2.0 - 1.0, 0, 1);
      ${stores.join("\n")}
    }`;
}

export class Renderer {
  #gl: WebGL2RenderingContext;
  #program: WebGLProgram | undefined;
  #layout: Layout | undefined;
  #buffers: WebGLBuffer[] = [];
  #textures: WebGLTexture[] = [];

  /** This and the methods throw a message for the user. */
  constructor(canvas: HTMLCanvasElement) {
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, preserveDrawingBuffer: true });
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.#gl = gl;
  }

  release(): void {
    this.#gl.getExtension("WEBGL_lose_context")?.loseContext();
  }

  load(fragment: string, layout: Layout): void {
    const gl = this.#gl;
    if (/^layout\(location = 0\) out (?!vec4)/m.test(fragment)) throw new Error("its first output is not a `vec4`");
    gl.deleteProgram(this.#program ?? null);
    const program = gl.createProgram();
    const logs = [vertexShader(fragment), fragment].map((text, at) => {
      const shader = gl.createShader(at ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER) as WebGLShader;
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      const log = gl.getShaderInfoLog(shader);
      gl.deleteShader(shader);
      return log;
    });
    gl.linkProgram(program);
    [this.#program, this.#layout] = [program, layout];
    if (gl.isContextLost()) throw new Error("the browser has taken WebGL away, perhaps because a shader ran too long");
    if (!gl.getProgramParameter(program, gl.LINK_STATUS))
      throw new Error(`WebGL says: ${logs.join("") || gl.getProgramInfoLog(program)}`);
    gl.useProgram(program);
  }

  setTextures(pictureOf: (name: string) => ImageData): void {
    const [gl, program] = [this.#gl, this.#program as WebGLProgram];
    for (const texture of this.#textures.splice(0)) gl.deleteTexture(texture);
    const count = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS);
    for (const active of Array.from(
      { length: count },
      (_, at) => gl.getActiveUniform(program, at) as WebGLActiveInfo,
    )) {
      const name = active.name.replace(/\[0\]$/, "").replace(/\[\d+\]/g, "[]");
      const sampler = this.#layout?.opaque.find((opaque) => opaque.name === name);
      if (!sampler) continue;
      gl.activeTexture(gl.TEXTURE0 + this.#textures.length);
      gl.uniform1iv(gl.getUniformLocation(program, active.name), Array(active.size).fill(this.#textures.length));
      this.#textures.push(upload(gl, sampler.glsl_type, pictureOf(name)));
    }
  }

  #setUniform(member: Member, values: Datum[]): void {
    const gl = this.#gl;
    const location = gl.getUniformLocation(this.#program as WebGLProgram, member.name);
    if (!location) return;
    const scalar = numeric(member.glsl_type);
    const { rows, columns, bytes } = scalar;
    const elements = member.array_stride ? Math.ceil(member.size / member.array_stride) : 1;
    const all = Array.from({ length: elements * rows * columns }, (_, at) => values[at] ?? 0);
    if (bytes === 8) {
      const view = new DataView(new ArrayBuffer(8 * all.length));
      for (const [at, value] of all.entries()) write(view, scalar, 8 * at, value);
      gl.uniform2uiv(location, new Uint32Array(view.buffer));
    } else if (columns > 1) {
      Reflect.get(gl, `uniformMatrix${columns === rows ? rows : `${columns}x${rows}`}fv`).call(
        gl,
        location,
        false,
        all.map(Number),
      );
    } else {
      const kind = scalar.js.startsWith("Float") ? "f" : scalar.js.startsWith("Int") ? "i" : "ui";
      Reflect.get(gl, `uniform${rows}${kind}v`).call(gl, location, all.map(Number));
    }
  }

  #setBlock(block: Block, binding: number, valuesOf: Values): void {
    const [gl, program, view] = [this.#gl, this.#program as WebGLProgram, new DataView(new ArrayBuffer(block.size))];
    for (const member of block.members) {
      const scalar = numeric(member.glsl_type);
      const { rows, columns, bytes } = scalar;
      const [across, down] = member.row_major ? [bytes, member.matrix_stride ?? 0] : [member.matrix_stride ?? 0, bytes];
      for (const [at, value] of valuesOf(block, member).entries()) {
        const [element, column] = [Math.floor(at / rows / columns), Math.floor(at / rows) % columns];
        const within = element * (member.array_stride ?? member.size) + column * across + (at % rows) * down;
        if (within < member.size) write(view, scalar, member.offset + within, value);
      }
    }
    this.#buffers[binding] ??= gl.createBuffer();
    gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, this.#buffers[binding]);
    gl.bufferData(gl.UNIFORM_BUFFER, view, gl.DYNAMIC_DRAW);
    for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORM_BLOCKS); index++) {
      if (gl.getActiveUniformBlockName(program, index)?.replace(/\[.*/, "") === block.name)
        gl.uniformBlockBinding(program, index, binding);
    }
  }

  draw(valuesOf: Values): void {
    for (const [binding, block] of this.#layout?.blocks.entries() ?? []) {
      if (block.kind !== "default") this.#setBlock(block, binding, valuesOf);
      else for (const member of block.members) this.#setUniform(member, valuesOf(block, member));
    }
    this.#gl.clear(this.#gl.COLOR_BUFFER_BIT);
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, 3);
  }
}
