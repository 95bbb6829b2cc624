// A mesh in WebGL's buffers.

import { type Attribute, attributeOf, buildMesh } from "./meshes.ts";

export class MeshBuffers {
  #gl: WebGL2RenderingContext;
  #attributes = new Map<string, WebGLBuffer>();
  #indices: WebGLBuffer;
  #indexCount: number;

  constructor(gl: WebGL2RenderingContext, name: string) {
    const filled = (target: GLenum, data: ArrayBufferView): WebGLBuffer => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, data, gl.STATIC_DRAW);
      return buffer;
    };
    const { indices, ...attributes } = buildMesh(name);
    this.#gl = gl;
    this.#indices = filled(gl.ELEMENT_ARRAY_BUFFER, Uint32Array.from(indices));
    this.#indexCount = indices.length;
    for (const [attribute, scalars] of Object.entries(attributes))
      this.#attributes.set(attribute, filled(gl.ARRAY_BUFFER, Float32Array.from(scalars)));
  }

  #feed(location: number, attribute: Attribute): void {
    const gl = this.#gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#attributes.get(attribute) ?? null);
    gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(location);
  }

  /** An input that is none of the mesh's attributes is zero, which WebGL wants in the input's own type. */
  #feedInputs(program: WebGLProgram): void {
    const gl = this.#gl;
    const signed: GLenum[] = [gl.INT, gl.INT_VEC2, gl.INT_VEC3, gl.INT_VEC4];
    const unsigned: GLenum[] = [gl.UNSIGNED_INT, gl.UNSIGNED_INT_VEC2, gl.UNSIGNED_INT_VEC3, gl.UNSIGNED_INT_VEC4];
    for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_ATTRIBUTES); index++) {
      const { name, type } = gl.getActiveAttrib(program, index) as WebGLActiveInfo;
      const location = gl.getAttribLocation(program, name);
      // A built-in has none.
      if (location < 0) continue;
      const attribute = attributeOf(name, location);
      if (signed.includes(type)) gl.vertexAttribI4i(location, 0, 0, 0, 0);
      else if (unsigned.includes(type)) gl.vertexAttribI4ui(location, 0, 0, 0, 0);
      else if (attribute) this.#feed(location, attribute);
      else gl.vertexAttrib4f(location, 0, 0, 0, 1);
    }
  }

  draw(program: WebGLProgram): void {
    const gl = this.#gl;
    const vertexArray = gl.createVertexArray();
    gl.bindVertexArray(vertexArray);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#indices);
    this.#feedInputs(program);
    gl.enable(gl.DEPTH_TEST);
    gl.drawElements(gl.TRIANGLES, this.#indexCount, gl.UNSIGNED_INT, 0);
    gl.disable(gl.DEPTH_TEST);
    gl.deleteVertexArray(vertexArray);
  }
}
