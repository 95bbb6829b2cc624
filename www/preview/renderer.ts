// Draws a fragment shader in GLSL ES 3.00 over a whole canvas.

import type { Datum, Layout, Member } from "../../pkg/shaderlens.js";
import { elementsOf, lengthOf, scalarOffsets } from "../layout/elements.ts";
import { numeric, write } from "../layout/scalars.ts";
import type { Uniform } from "../values/uniforms.ts";
import { flatNames, respelled } from "./names.ts";
import { upload } from "./textures.ts";

export interface Scene {
  fragment: string;
  layout: Layout;
  uniforms: Uniform[];
}

type Values = (uniform: Uniform) => Datum[];

/** Where the uniforms of a scene are in its program. Those that the shader does not use are left out. */
interface Locations {
  scene: Scene;
  loose: Map<Uniform, WebGLUniformLocation>;
  /** By the index of their block. */
  inBlocks: Map<number, Uniform[]>;
}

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
  #locations: Locations | undefined;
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

  /** Gives the compiler's log. */
  #attach(program: WebGLProgram, type: GLenum, text: string): string {
    const gl = this.#gl;
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    const log = gl.getShaderInfoLog(shader);
    gl.deleteShader(shader);
    return log ?? "";
  }

  load(fragment: string): void {
    const gl = this.#gl;
    if (/^layout\(location = 0\) out (?!vec4)/m.test(fragment)) throw new Error("its first output is not a `vec4`");
    gl.deleteProgram(this.#program ?? null);
    const program = gl.createProgram();
    const vertexLog = this.#attach(program, gl.VERTEX_SHADER, vertexShader(fragment));
    const fragmentLog = this.#attach(program, gl.FRAGMENT_SHADER, fragment);
    gl.linkProgram(program);
    this.#program = program;
    this.#locations = undefined;
    if (gl.isContextLost()) throw new Error("the browser has taken WebGL away, perhaps because a shader ran too long");
    if (!gl.getProgramParameter(program, gl.LINK_STATUS))
      throw new Error(`WebGL says: ${vertexLog + fragmentLog || gl.getProgramInfoLog(program)}`);
    gl.useProgram(program);
  }

  setTextures({ fragment, layout }: Scene, pictureOf: (name: string) => ImageData): void {
    const gl = this.#gl;
    const program = this.#program as WebGLProgram;
    for (const texture of this.#textures.splice(0)) gl.deleteTexture(texture);
    const count = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS);
    for (let index = 0; index < count; index++) {
      const active = gl.getActiveUniform(program, index) as WebGLActiveInfo;
      const name = active.name.replace(/\[0\]$/, "").replace(/\[\d+\]/g, "[]");
      const sampler = layout.opaque.find((opaque) => respelled(opaque.name, fragment) === name);
      if (!sampler) continue;
      gl.activeTexture(gl.TEXTURE0 + this.#textures.length);
      gl.uniform1iv(gl.getUniformLocation(program, active.name), Array(active.size).fill(this.#textures.length));
      this.#textures.push(upload(gl, sampler.glsl_type, pictureOf(sampler.name)));
    }
  }

  #locate(scene: Scene): Locations {
    const gl = this.#gl;
    const program = this.#program as WebGLProgram;
    const names = flatNames(scene.uniforms.filter(({ block }) => block.kind === "default").map(({ member }) => member));
    const locations: Locations = { scene, loose: new Map(), inBlocks: new Map() };
    for (const uniform of scene.uniforms) {
      const { block, instance, member } = uniform;
      if (block.kind === "default") {
        const location = gl.getUniformLocation(program, respelled(names.get(member) ?? "", scene.fragment));
        if (location) locations.loose.set(uniform, location);
        continue;
      }
      // The layout does not tell an array of one block from a block.
      const index = [`${block.name}[${instance}]`, block.name]
        .map((name) => gl.getUniformBlockIndex(program, respelled(name, scene.fragment)))
        .find((index) => index !== gl.INVALID_INDEX);
      if (index !== undefined) locations.inBlocks.set(index, [...(locations.inBlocks.get(index) ?? []), uniform]);
    }
    return locations;
  }

  #setUniform(location: WebGLUniformLocation, member: Member, values: Datum[]): void {
    const gl = this.#gl;
    const scalar = numeric(member.glsl_type);
    const { rows, columns, bytes } = scalar;
    const all = Array.from({ length: lengthOf(member) * rows * columns }, (_, at) => values[at] ?? 0);
    if (bytes === 8) {
      const view = new DataView(new ArrayBuffer(8 * all.length));
      for (const [at, value] of all.entries()) write(view, scalar, 8 * at, value);
      gl.uniform2uiv(location, new Uint32Array(view.buffer));
    } else if (columns > 1) {
      const shape = columns === rows ? rows : `${columns}x${rows}`;
      Reflect.get(gl, `uniformMatrix${shape}fv`).call(gl, location, false, all.map(Number));
    } else {
      const kind = { float: "f", bool: "f", int: "i", uint: "ui" }[scalar.kind];
      Reflect.get(gl, `uniform${rows}${kind}v`).call(gl, location, all.map(Number));
    }
  }

  /** Each block is bound at its own index. */
  #setBlock(index: number, uniforms: Uniform[], valuesOf: Values): void {
    const gl = this.#gl;
    const view = new DataView(new ArrayBuffer(uniforms[0]?.block.size ?? 0));
    for (const uniform of uniforms) {
      const type = numeric(uniform.member.glsl_type);
      const data = valuesOf(uniform);
      let next = 0;
      for (const element of elementsOf(uniform.member)) {
        if (next >= data.length) break;
        for (const offset of scalarOffsets(element)) write(view, type, offset, data[next++] ?? 0);
      }
    }
    this.#buffers[index] ??= gl.createBuffer();
    gl.bindBufferBase(gl.UNIFORM_BUFFER, index, this.#buffers[index]);
    gl.bufferData(gl.UNIFORM_BUFFER, view, gl.DYNAMIC_DRAW);
    gl.uniformBlockBinding(this.#program as WebGLProgram, index, index);
  }

  /** A shader for an API whose y points down is turned over by the height. */
  #setHeight({ requirements }: Layout): void {
    const gl = this.#gl;
    const needed = requirements.find(({ kind, outputs }) => kind === "framebuffer_height" && outputs.includes("glsl"));
    if (!needed?.uniform) return;
    gl.uniform1f(gl.getUniformLocation(this.#program as WebGLProgram, needed.uniform.name), gl.drawingBufferHeight);
  }

  /** The scene's fragment shader must be the one that was loaded. */
  draw(scene: Scene, valuesOf: Values): void {
    if (this.#locations?.scene !== scene) this.#locations = this.#locate(scene);
    for (const [uniform, location] of this.#locations.loose)
      this.#setUniform(location, uniform.member, valuesOf(uniform));
    for (const [index, uniforms] of this.#locations.inBlocks) this.#setBlock(index, uniforms, valuesOf);
    this.#setHeight(scene.layout);
    this.#gl.clear(this.#gl.COLOR_BUFFER_BIT);
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, 3);
  }
}
