// The gallery. The playground opens on the first example.

import { OPENING } from "./opening.ts";
import type { SourceFile, WorkspaceInit } from "./workspace/format.ts";

export interface Example {
  title: string;
  summary: string;
  init: WorkspaceInit;
}

const TEXTS = import.meta.glob<string>("./examples/*", { query: "?raw", import: "default", eager: true });

const files = (names: string): SourceFile[] =>
  names.split(" ").map((name) => ({ name, text: TEXTS[`./examples/${name}`] ?? "" }));

function example(title: string, summary: string, names: string, rest: Omit<WorkspaceInit, "files"> = {}): Example {
  return { title, summary, init: { files: files(names), ...rest } };
}

/** It opens with the preset's own result pinned, to compare these options with. */
function comparison(title: string, summary: string, names: string, options: WorkspaceInit["options"]): Example {
  return example(title, summary, names, { options, pinned: { files: files(names) }, pane: "compare" });
}

/** A vertex shader's fields, each with its declaration and its text. */
function fields(filled: Record<string, [string, string]>): Pick<WorkspaceInit, "values" | "declarations"> {
  const column = (index: 0 | 1): Record<string, string> =>
    Object.fromEntries(Object.entries(filled).map(([key, field]) => [`vert ${key}`, field[index]]));
  return { declarations: column(0), values: column(1) };
}

/** It opens on Transform feedback, on a narrow screen too. */
const FEEDBACK = { pane: "xfb", listing: "" } as const;

export const EXAMPLES: Record<string, Example[]> = {
  "Price an option": [
    {
      title: "Integer lowering",
      summary: "lower_hadd and lower_mul_2x32_64, in a captured vertex shader",
      init: OPENING,
    },
    comparison("Bit tricks", "What a chip without bit-field instructions pays", "bit-fields.comp", {
      lower_bitfield_extract: true,
      lower_bitfield_reverse: true,
      lower_bit_count: true,
    }),
    comparison("64-bit hash", "Wide integers from 32-bit halves", "wide-hash.comp", { lower_int64_options: 0xfffffff }),
    comparison("Half precision", "What mediump saves when it is 16 bits", "tone-map.frag", { lower_mediump: true }),
    comparison("Texture gradients", "textureGrad as a level worked out in the shader", "gradients.frag", {
      lower_txd: true,
    }),
    comparison("Subgroup compaction", "Votes and ballots from simpler operations", "compaction.comp", {
      lower_subgroups: true,
    }),
    comparison("Unrolling", "A blur as a loop, and as straight-line code", "blur.frag", { max_unroll_iterations: 0 }),
    example("Every target", "Two vendors side by side, and the price on all chips", "raymarch.frag", {
      beside: "sm86",
      pane: "targets",
    }),
    example("Permutations", "Every combination of some defines and a constant", "variants.frag", {
      pane: "permutations",
      variedDefines: "FOG DENSE",
      variedConstants: "LIGHTS=1,4",
    }),
    example("Doubles on Intel Arc", "What software fp64 costs, beside a chip that has doubles", "deep-zoom.frag", {
      target: "dg2",
      pinned: { files: files("deep-zoom.frag") },
      pane: "compare",
    }),
    example("SASS for an RTX 30", "NVIDIA's machine code, beside AMD's for the same shader", "lighting.frag", {
      target: "sm86",
      pinned: { files: files("lighting.frag") },
      pane: "compare",
    }),
  ],
  Layouts: [
    example("Feedback padding", "Every kind of gap that xfb qualifiers can leave", "padding.vert", FEEDBACK),
    example("WebGL 2 feedback", "A list of varyings, as an application gives it", "capture-list.vert", {
      ...FEEDBACK,
      varyings: "nextPosition, nextAge, nextVelocity",
    }),
    example("Geometry streams", "Two streams into two buffers", "streams.geom", FEEDBACK),
    example("Particles over time", "Captured buffers fed back, step by step", "fountain.vert", {
      ...FEEDBACK,
      ...fields({
        "job vertices": ["", "48"],
        "job steps": ["", "60"],
        "inputs position": ["vec2", "0"],
        "inputs age": ["int", "0"],
      }),
    }),
    example("Lights and shadows", "A std140 block, and uniform work on the scalar unit", "lighting.frag", {
      pane: "resources",
    }),
    example("Vulkan skinning", "Sets, push constants and a specialisation constant", "skinning.vert", {
      pane: "resources",
      spec: "BONES=2",
    }),
  ],
  Pictures: [
    example("Ray marching", "A loop that each pixel leaves in its own time", "raymarch.frag", { pane: "preview" }),
    example("Shadertoy tunnel", "A bare mainImage, with a texture", "tunnel.frag", { pane: "preview" }),
    example(
      "Shadertoy buffers",
      "A Common tab, and a buffer that reads its last frame",
      "trails.frag buffer-a.frag common.glsl",
      {
        pane: "preview",
        values: { "preview iChannel0": "Buffer A", "preview Buffer A iChannel0": "Buffer A" },
      },
    ),
    example("Ripples on a mesh", "A vertex shader that moves a torus", "ripple.vert ripple.frag", {
      pane: "preview",
      mesh: "torus",
    }),
    example("Mandelbrot in doubles", "Software fp64, in a browser that has no doubles", "deep-zoom.frag", {
      pane: "preview",
      preset: "webgl2",
    }),
    example(
      "Two stages and an include",
      "A linked program whose unused varying goes",
      "clouds.frag clouds.vert noise.glsl",
      { pane: "preview" },
    ),
  ],
  "Inside the compiler": [
    example("Vectors and registers", "The IR of a vec4 machine, pass by pass", "palette.frag", {
      pane: "passes",
      options: { lower_alu_to_scalar: false, lower_locals_to_regs: true, lower_vec_to_movs: true },
    }),
    example("Interface lowering", "Inputs, outputs and uniforms as a driver sees them", "sprite.vert", {
      pane: "passes",
      options: { lower_io_to_scalar: true, lower_uniforms_to_ubo: true },
    }),
    example("Divergence", "Step through a loop and watch the exec mask", "collatz.comp", { pane: "run" }),
    example("Shared-memory scan", "LDS and barriers", "prefix-sum.comp", { pane: "run" }),
    example("Tessellated terrain", "Vertex, control and evaluation stages", "terrain.tese terrain.tesc terrain.vert", {
      pane: "run",
    }),
    example("WGSL", "The same IR and back end, from another language", "saxpy.wgsl", { pane: "run" }),
  ],
};
