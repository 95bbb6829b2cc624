// What the preview draws: the program, compiled for WebGL 2.

import type { Diagnostic, EntryPoint, Env, Job, Layout, Request, Source, Stage } from "../../pkg/shaderlens.js";
import { background } from "../compiler/client.ts";
import { type Uniform, uniformsOf } from "../values/uniforms.ts";
import { kindOf } from "../workspace/files.ts";
import { bufferOf, passesOf } from "../workspace/shadertoy.ts";
import type { ClipSpace } from "./camera.ts";
import { MESHES } from "./meshes.ts";
import { completed, type Shaders } from "./shaders.ts";

export interface Pass {
  /** The letter of the Shadertoy buffer that it draws into. The image has none. */
  buffer: string | undefined;
  /** There are none if GLSL ES cannot express it. */
  shaders: Shaders | undefined;
  layout: Layout;
  uniforms: Uniform[];
  /** The compiler's sample job for the fragment shader, if there is one. */
  sample: Job | undefined;
  /** It is the pass that the listings show. */
  isShown: boolean;
}

export interface Scene {
  /** In the order that they are drawn. There are none if the program has no stage to draw. */
  passes: Pass[];
  /** Without one, the fragment shader covers the frame. */
  mesh: string | undefined;
  /** The stages that the program has. */
  stages: Stage[];
  clipSpace: ClipSpace;
  /** Why it cannot be drawn. */
  errors: Diagnostic[];
}

export interface CompiledProgram {
  request: Request;
  /** The dialect of the whole program, which one stage alone may not show. WGSL has none. */
  env: Env | null;
  entryPoints: EntryPoint[];
  stages: Stage[];
}

/** The part of a request that chooses these stages. */
function choosing(stages: Stage[], { request, entryPoints }: CompiledProgram): Partial<Request> {
  const { sources = [], entry_point } = request;
  if (!sources.some((source) => "bytes" in source))
    return { sources: sources.filter(({ name }) => [...stages, "wgsl"].includes(kindOf(name))) };
  const entries = stages.flatMap((wanted) => {
    const fitting = entryPoints.filter(({ stage }) => stage === wanted);
    return fitting.find(({ name }) => name === entry_point) ?? fitting[0] ?? [];
  });
  const modules = sources.filter(({ name }) => entries.some(({ source }) => source === name));
  const [only] = entries;
  if (entries.length > 1 || !only) return { sources: modules, entry_point: undefined };
  return { sources: modules.map((module) => ({ ...module, stage: only.stage })), entry_point: only.name };
}

/** A uniform that both stages declare is set once, by the field of a stage that has a value for it. */
function uniformsOfStages(layout: Layout, samples: Job[]): Uniform[] {
  const uniforms = new Map<string, Uniform>();
  for (const uniform of samples.flatMap((sample) => uniformsOf(layout, sample))) {
    const place = `${uniform.block.name} ${uniform.instance} ${uniform.member.name}`;
    if (!uniforms.get(place)?.field.sample) uniforms.set(place, uniform);
  }
  return [...uniforms.values()];
}

interface PassRequest extends Pick<Pass, "buffer" | "isShown"> {
  request: Request;
}

/** Adds the pass, and its errors, to the scene. */
async function compilePass(
  caller: object,
  { request, ...identity }: PassRequest,
  drawn: Stage[],
  scene: Scene,
): Promise<void> {
  const { stages, layout, diagnostics } = await background.call(caller, "compile", request);
  scene.errors.push(...diagnostics.filter(({ severity }) => severity === "error"));
  if (!layout) return;
  const samples: Job[] = [];
  for (const stage of drawn) {
    const sample = await background.call(caller, "sampleJob", request, stage);
    if (sample) samples.push(sample);
  }
  const textOf = (wanted: Stage): string | undefined =>
    (drawn.includes(wanted) && stages.find(({ stage }) => stage === wanted)?.glsl) || undefined;
  scene.passes.push({
    ...identity,
    shaders: completed({ vertex: textOf("vert"), fragment: textOf("frag") }),
    layout,
    uniforms: uniformsOfStages(layout, samples),
    sample: samples.find(({ stage }) => stage === "frag"),
  });
}

function passRequests(request: Request): PassRequest[] {
  const texts = [...(request.sources ?? []), ...(request.includes ?? [])].filter(
    (source): source is Source => "text" in source,
  );
  const passes = passesOf(texts);
  if (passes.length === 0) return [{ request, buffer: undefined, isShown: true }];
  return passes.map((file) => ({
    request: { ...request, sources: [file], includes: texts.filter((other) => other !== file) },
    buffer: bufferOf(file),
    isShown: file === request.sources?.[0],
  }));
}

/** `caller` is as for the compiler's `call`. A vertex shader alone is drawn on a sphere unless another mesh is chosen. */
export async function compileScene(caller: object, program: CompiledProgram, chosenMesh: string): Promise<Scene> {
  const { env, entryPoints } = program;
  // A module has stages besides that of the entry point that is compiled.
  const stages = [...program.stages, ...(env ? entryPoints.map(({ stage }) => stage) : [])];
  const usualMesh = stages.includes("frag") ? undefined : "sphere";
  const wantedMesh = Object.hasOwn(MESHES, chosenMesh) ? chosenMesh : usualMesh;
  const mesh = stages.includes("vert") ? wantedMesh : undefined;
  const scene: Scene = { passes: [], mesh, stages, clipSpace: env ?? "webgpu", errors: [] };
  const wanted: Stage[] = mesh ? ["frag", "vert"] : ["frag"];
  const drawn = wanted.filter((stage) => stages.includes(stage));
  if (drawn.length === 0) return scene;

  const request: Request = {
    ...program.request,
    ...(env && { env }),
    ...choosing(drawn, program),
    preset: "webgl2",
    xfb_varyings: [],
    emit: ["glsl"],
  };
  for (const pass of passRequests(request)) await compilePass(caller, pass, drawn, scene);
  return scene;
}
