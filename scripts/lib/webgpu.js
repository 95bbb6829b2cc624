// Chromium's WebGPU, on its software adapter.

import { launchOptions } from "./site.js";

const FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-angle=swiftshader",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

/** WebGPU is only for secure pages. Playwright answers for this one, so there is no server. */
const ADDRESS = "http://localhost/";

export async function openWebGpu() {
  const { chromium } = await import("@playwright/test");
  const options = launchOptions();
  const browser = await chromium.launch({ ...options, args: [...options.args, ...FLAGS] });
  const page = await browser.newPage();
  await page.route(ADDRESS, (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(ADDRESS);
  const device = await page.evaluateHandle(async () => {
    const adapter = await navigator.gpu.requestAdapter();
    if (!adapter) throw new Error("Chromium has no WebGPU adapter");
    return adapter.requestDevice({ requiredFeatures: /** @type {GPUFeatureName[]} */ ([...adapter.features]) });
  });
  return {
    close: () => browser.close(),

    /** Runs a function in the page, and gives it the device and one argument. */
    evaluate: device.evaluate.bind(device),

    /**
     * The first error in a module, if it has any.
     * @param {string} code
     */
    firstError: (code) =>
      device.evaluate(async (device, code) => {
        const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
        const error = messages.find(({ type }) => type === "error");
        return error && `line ${error.lineNum}: ${error.message}`;
      }, code),

    /**
     * Runs one workgroup of a compute shader whose only resource is a storage buffer, and gives what that then holds.
     * @param {string} code
     * @param {number[]} words
     */
    dispatch: (code, words) =>
      device.evaluate(
        async (device, { code, words }) => {
          const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];
          const compute = { module: device.createShaderModule({ code }) };
          const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
          const size = 4 * words.length;
          const buffer = device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST });
          const result = device.createBuffer({ size, usage: MAP_READ | COPY_DST });
          device.queue.writeBuffer(buffer, 0, new Uint32Array(words));
          const encoder = device.createCommandEncoder();
          const pass = encoder.beginComputePass();
          const entries = [{ binding: 0, resource: { buffer } }];
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
          pass.dispatchWorkgroups(1);
          pass.end();
          encoder.copyBufferToBuffer(buffer, 0, result, 0, size);
          device.queue.submit([encoder.finish()]);
          await result.mapAsync(MAP_READ);
          return [...new Uint32Array(result.getMappedRange())];
        },
        { code, words },
      ),
  };
}
