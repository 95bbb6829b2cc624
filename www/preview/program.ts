// One pass as a WebGL program, and the setting of its uniforms.

import type { Datum, Layout, Member, Opaque } from "../../pkg/shaderlens.js";
import { elementsOf, lengthOf, scalarOffsets } from "../layout/elements.ts";
import { numeric, write } from "../layout/scalars.ts";
import type { Uniform } from "../values/uniforms.ts";
import { flatNames, respelled } from "./names.ts";
import type { Pass } from "./scene.ts";
import type { Shaders } from "./shaders.ts";

type Values = (uniform: Uniform) => Datum[];

/** Where the uniforms of a pass are in its program. Those that the shaders do not use are left out. */
interface Locations {
  pass: Pass;
  loose: Map<Uniform, WebGLUniformLocation>;
  /** By the index of their block. */
  inBlocks: Map<number, Uniform[]>;
  /** By texture unit. */
  samplers: Opaque[];
}

export class Program {
  readonly handle: WebGLProgram;
  #gl: WebGL2RenderingContext;
  #shaders: Shaders;
  #locations: Locations | undefined;
  #buffers: WebGLBuffer[] = [];

  /** Throws a message for the user. */
  constructor(gl: WebGL2RenderingContext, shaders: Shaders) {
    if (/^layout\(location = 0\) out (?!vec4)/m.test(shaders.fragment))
      throw new Error("its first output is not a `vec4`");
    this.#gl = gl;
    this.#shaders = shaders;
    this.handle = gl.createProgram();
    const log = this.#attach(gl.VERTEX_SHADER, shaders.vertex) + this.#attach(gl.FRAGMENT_SHADER, shaders.fragment);
    gl.linkProgram(this.handle);
    if (gl.isContextLost()) throw new Error("the browser has taken WebGL away, perhaps because a shader ran too long");
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS))
      throw new Error(`WebGL says: ${log || gl.getProgramInfoLog(this.handle)}`);
  }

  isOf({ vertex, fragment }: Shaders): boolean {
    return vertex === this.#shaders.vertex && fragment === this.#shaders.fragment;
  }

  release(): void {
    this.#gl.deleteProgram(this.handle);
    for (const buffer of this.#buffers) this.#gl.deleteBuffer(buffer ?? null);
  }

  /** Sets every uniform, and gives the samplers by texture unit. The pass must have this program's shaders. */
  use(pass: Pass, valuesOf: Values, height: number): Opaque[] {
    this.#gl.useProgram(this.handle);
    if (this.#locations?.pass !== pass) this.#locations = this.#locate(pass);
    const { loose, inBlocks, samplers } = this.#locations;
    for (const [uniform, location] of loose) this.#setUniform(location, uniform.member, valuesOf(uniform));
    for (const [index, uniforms] of inBlocks) this.#setBlock(index, uniforms, valuesOf);
    this.#setHeight(pass.layout, height);
    return samplers;
  }

  /** Gives the compiler's log. */
  #attach(type: GLenum, text: string): string {
    const gl = this.#gl;
    const shader = gl.createShader(type) as WebGLShader;
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(this.handle, shader);
    const log = gl.getShaderInfoLog(shader);
    gl.deleteShader(shader);
    return log ?? "";
  }

  #respelled(name: string): string {
    return respelled(name, this.#shaders.vertex + this.#shaders.fragment);
  }

  #assignTextureUnits({ opaque }: Layout): Opaque[] {
    const gl = this.#gl;
    const samplers: Opaque[] = [];
    const count = gl.getProgramParameter(this.handle, gl.ACTIVE_UNIFORMS);
    for (let index = 0; index < count; index++) {
      const active = gl.getActiveUniform(this.handle, index) as WebGLActiveInfo;
      const name = active.name.replace(/\[0\]$/, "").replace(/\[\d+\]/g, "[]");
      const sampler = opaque.find((each) => this.#respelled(each.name) === name);
      if (!sampler) continue;
      gl.uniform1iv(gl.getUniformLocation(this.handle, active.name), Array(active.size).fill(samplers.length));
      samplers.push(sampler);
    }
    return samplers;
  }

  #locate(pass: Pass): Locations {
    const gl = this.#gl;
    const names = flatNames(pass.uniforms.filter(({ block }) => block.kind === "default").map(({ member }) => member));
    const samplers = this.#assignTextureUnits(pass.layout);
    const locations: Locations = { pass, loose: new Map(), inBlocks: new Map(), samplers };
    for (const uniform of pass.uniforms) {
      const { block, instance, member } = uniform;
      if (block.kind === "default") {
        const location = gl.getUniformLocation(this.handle, this.#respelled(names.get(member) ?? ""));
        if (location) locations.loose.set(uniform, location);
        continue;
      }
      // The layout does not tell an array of one block from a block.
      const index = [`${block.name}[${instance}]`, block.name]
        .map((name) => gl.getUniformBlockIndex(this.handle, this.#respelled(name)))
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
    gl.uniformBlockBinding(this.handle, index, index);
  }

  /** A shader for an API whose y points down is turned over by the height. */
  #setHeight({ requirements }: Layout, height: number): void {
    const gl = this.#gl;
    const needed = requirements.find(({ kind, outputs }) => kind === "framebuffer_height" && outputs.includes("glsl"));
    if (needed?.uniform) gl.uniform1f(gl.getUniformLocation(this.handle, needed.uniform.name), height);
  }
}
