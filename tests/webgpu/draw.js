// Draws nine vertices with a depth test, in the browser. Each function gives RGBA bytes, with the top row first.

/** A row is then the 256 bytes that WebGPU copies by. */
export const SIZE = 64;

/** `height` names a uniform that is to hold the framebuffer's height. */
export function drawWithWebGl(_device, { vertex, fragment, size, height }) {
  const gl = new OffscreenCanvas(size, size).getContext("webgl2", { antialias: false, premultipliedAlpha: false });
  const program = gl.createProgram();
  for (const [kind, text] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  gl.useProgram(program);
  if (height) gl.uniform1f(gl.getUniformLocation(program, height), size);
  gl.enable(gl.DEPTH_TEST);
  gl.drawArrays(gl.TRIANGLES, 0, 9);
  const bytes = new Uint8Array(4 * size * size);
  gl.readPixels(0, 0, size, size, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  const rows = Array.from({ length: size }, (_, row) => [...bytes.subarray(4 * size * row, 4 * size * (row + 1))]);
  return rows.reverse().flat();
}

/** `uniforms` are those of a layout's requirements, each with a value. */
export async function drawWithWebGpu(device, { vertex, fragment, uniforms, size, firstInstance }) {
  const pipeline = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: { module: device.createShaderModule({ code: vertex }) },
    fragment: { module: device.createShaderModule({ code: fragment }), targets: [{ format: "rgba8unorm" }] },
    depthStencil: { format: "depth32float", depthWriteEnabled: true, depthCompare: "less" },
  });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const colour = device.createTexture({ size: [size, size], format: "rgba8unorm", usage });
  const depth = device.createTexture({ size: [size, size], format: "depth32float", usage });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: colour.createView(), loadOp: "clear", storeOp: "store" }],
    depthStencilAttachment: {
      view: depth.createView(),
      depthClearValue: 1,
      depthLoadOp: "clear",
      depthStoreOp: "store",
    },
  });
  pass.setPipeline(pipeline);
  if (uniforms.length > 0) {
    const buffer = device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    for (const { glsl_type, offset, value } of uniforms) {
      device.queue.writeBuffer(buffer, offset, (glsl_type === "float" ? Float32Array : Int32Array).of(value));
    }
    const { set, descriptor } = uniforms[0].slot;
    const entries = [{ binding: descriptor, resource: { buffer } }];
    pass.setBindGroup(set, device.createBindGroup({ layout: pipeline.getBindGroupLayout(set), entries }));
  }
  pass.draw(9, 1, 0, firstInstance);
  pass.end();
  const result = device.createBuffer({
    size: 4 * size * size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  encoder.copyTextureToBuffer({ texture: colour }, { buffer: result, bytesPerRow: 4 * size }, [size, size]);
  device.queue.submit([encoder.finish()]);
  await result.mapAsync(GPUMapMode.READ);
  return [...new Uint8Array(result.getMappedRange())];
}
