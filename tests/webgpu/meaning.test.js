// What we export means in Chromium what its source does: the words that it computes, and the picture that it draws.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { compile, loadNaga } from "../../pkg/shaderlens.js";
import { openWebGpu } from "../../scripts/lib/webgpu.js";
import { drawWithWebGl, drawWithWebGpu, SIZE } from "./draw.js";

/** `tests/random` can fill another folder with random programs. */
const CASES = process.env.SHADERLENS_CASES
  ? pathToFileURL(`${process.env.SHADERLENS_CASES}/`)
  : new URL("../meaning/cases/", import.meta.url);
const INPUTS = new URL("../meaning/inputs/", import.meta.url);

await loadNaga();
const gpu = await openWebGpu();
after(gpu.close);

function compiled(request) {
  const result = compile(request);
  assert.ok(result.ok, JSON.stringify(result.diagnostics));
  return result;
}

const comment = (text, name) => new RegExp(`^// ${name}: (.*)`, "m").exec(text)?.[1].split(" ");

function word(text) {
  if (/^(-?\d+|0x[\da-f]+)$/.test(text)) return Number(text) >>> 0;
  const float = Number(text.replace("inf", "Infinity"));
  return new Uint32Array(Float32Array.of(float).buffer)[0];
}

for (const name of readdirSync(CASES)) {
  const text = readFileSync(new URL(name, CASES), "utf8");
  if (comment(text, "routes")?.includes("wgsl") === false) continue;
  test(name, async () => {
    const code = compiled({ sources: [{ name, text }], emit: ["wgsl"] }).stages[0].wgsl;
    assert.equal(await gpu.firstError(code), undefined);
    const left = await gpu.dispatch(code, comment(text, "in").map(word));
    const wanted = comment(text, "out").map((wanted, at) => (wanted === "_" ? left[at] : word(wanted)));
    assert.deepEqual(left, wanted);
  });
}

test("the browser accepts the WGSL of every input", async () => {
  const hasHalves = await gpu.evaluate((device) => device.features.has("shader-f16"));
  for (const name of readdirSync(INPUTS)) {
    const sources = [{ name, text: readFileSync(new URL(name, INPUTS), "utf8") }];
    const entryPoints = compile({ sources, emit: [] }).entry_points.map((entry) => entry.name);
    const code = compiled({ sources, entry_point: entryPoints[0], emit: ["wgsl"] }).stages[0].wgsl;
    // The software adapter has no halves; tests/meaning reads such WGSL back.
    if (code.includes("enable f16;") && !hasHalves) continue;
    assert.equal(await gpu.firstError(code), undefined, name);
  }
});

// Three triangles, none symmetric in y. The first two cross in depth, mostly below zero; the near plane cuts the third.
// The colour shows the pixel's place, its depth, a derivative along y, the facing and the instance.
const VERTEX = `#version 300 es
out float slope;
out float instance;
const vec4 CORNERS[9] = vec4[](
    vec4(-0.91, -0.83, -0.9, 1.0), vec4(0.77, -0.31, -0.1, 1.0), vec4(-1.13, 1.37, -1.0, 2.0),
    vec4(-0.73, -0.11, -0.2, 1.0), vec4(0.19, 0.93, 0.4, 1.0), vec4(0.87, -0.71, -0.95, 1.0),
    vec4(0.43, 0.37, -1.7, 1.0), vec4(0.97, 0.53, -0.3, 1.0), vec4(0.61, 0.95, -0.6, 1.0));
void main() {
    gl_Position = CORNERS[gl_VertexID];
    slope = gl_Position.y;
    instance = float(gl_InstanceID);
}`;
const FRAGMENT = `#version 300 es
precision highp float;
in float slope;
in float instance;
out vec4 colour;
void main() {
    float facing = gl_FrontFacing ? 1.0 : 0.5;
    colour = vec4(gl_FragCoord.y / ${SIZE}.0, gl_FragCoord.z, 0.5 + 8.0 * dFdy(slope), facing - 0.1 * instance);
}`;
const PROGRAM = [
  { name: "a.vert", text: VERTEX },
  { name: "a.frag", text: FRAGMENT },
];
const FIRST_INSTANCE = 5;

/** Our WGSL of the program, drawn with what its layout asks an application for. */
function drawTranslated(options) {
  const { stages, layout } = compiled({ sources: PROGRAM, options, emit: ["wgsl"] });
  const supplied = { framebuffer_height: SIZE, first_instance: FIRST_INSTANCE };
  const uniforms = layout.requirements
    .filter(({ outputs, uniform }) => uniform && outputs.includes("wgsl"))
    .map(({ kind, uniform }) => ({ ...uniform, value: supplied[kind] }));
  const [vertex, fragment] = stages.map((stage) => stage.wgsl);
  return gpu.evaluate(drawWithWebGpu, { vertex, fragment, uniforms, size: SIZE, firstInstance: FIRST_INSTANCE });
}

function differingPixels(one, other) {
  let count = 0;
  for (let at = 0; at < one.length; at += 4) {
    if ([0, 1, 2, 3].some((channel) => Math.abs(one[at + channel] - other[at + channel]) > 2)) count++;
  }
  return count;
}

test("an OpenGL program draws the same picture in WebGL 2 and, as our WGSL, in WebGPU", async () => {
  const original = await gpu.evaluate(drawWithWebGl, { vertex: VERTEX, fragment: FRAGMENT, size: SIZE });
  const covered = differingPixels(original, new Array(original.length).fill(0));
  assert.ok(covered > (SIZE * SIZE) / 4, `${covered} pixels are covered`);
  assert.equal(differingPixels(original, await drawTranslated({})), 0);
  assert.ok(differingPixels(original, await drawTranslated({ translate_conventions: false })) > 0.9 * covered);
});

test("that WGSL draws it again, as our GLSL ES, in WebGL 2", async () => {
  const original = await gpu.evaluate(drawWithWebGl, { vertex: VERTEX, fragment: FRAGMENT, size: SIZE });
  const fixedHeight = (text) => text.replace(/conventions\.framebuffer_height/, `${SIZE}f`);
  const fixedInstance = (text) => text.replace(/conventions\.first_instance/, "0i");
  const sources = compiled({ sources: PROGRAM, emit: ["wgsl"] }).stages.map(({ stage, wgsl }) => ({
    name: `${stage}.wgsl`,
    text: fixedInstance(fixedHeight(wgsl)),
  }));
  const { stages, layout } = compiled({ sources, preset: "webgl2", emit: ["glsl"] });
  const height = layout.requirements.find(
    ({ kind, outputs }) => kind === "framebuffer_height" && outputs.includes("glsl"),
  );
  const [vertex, fragment] = stages.map((stage) => stage.glsl);
  const again = await gpu.evaluate(drawWithWebGl, { vertex, fragment, size: SIZE, height: height.uniform.name });
  assert.equal(differingPixels(original, again), 0);
});
