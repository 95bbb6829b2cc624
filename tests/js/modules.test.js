// A request that passes through several modules gives what the command line gives in one piece.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { bindingsOf } from "../../pkg/loading.js";
import { compile, loadFor, loadNaga, modulesFor, run, sampleJob } from "../../pkg/shaderlens.js";

const source = (name) => ({ name, text: readFileSync(name, "utf8") });
const GLSL = [source("www/examples/blur.frag")];
const WGSL = [source("www/examples/saxpy.wgsl")];

function commandLine(args, input) {
  const options = { encoding: "utf8", input, maxBuffer: 1 << 26 };
  return JSON.parse(execFileSync(process.env.SHADERLENS, args, options));
}

test("a request needs only the modules that have its parts", () => {
  assert.deepEqual(modulesFor({ sources: GLSL }), ["core"]);
  assert.deepEqual(modulesFor({ sources: GLSL, emit: ["spirv"] }), ["core", "tools"]);
  assert.deepEqual(modulesFor({ sources: GLSL, emit: ["msl"] }), ["core", "naga"]);
  assert.deepEqual(modulesFor({ sources: WGSL, emit: ["ir", "hlsl"] }), ["naga"]);
  assert.deepEqual(modulesFor({ sources: WGSL }), ["naga", "core"]);
  assert.deepEqual(modulesFor({ sources: WGSL }, "run"), ["naga", "tools"]);
  assert.deepEqual(modulesFor({ sources: GLSL, target: "dg2" }), ["core", "intel"]);
  assert.deepEqual(modulesFor({ sources: GLSL, target: "dg2" }, "run"), ["core", "intel"]);
  for (const target of ["sm86", "sm89", "sm90"]) {
    assert.deepEqual(modulesFor({ sources: GLSL, target }, "run"), ["core", "nvidia"]);
  }
});

test("loadFor loads no more than that", async () => {
  const request = { sources: WGSL, emit: ["msl"] };
  await loadFor(request);
  assert.match(compile(request).stages[0].msl, /kernel void/);
  assert.equal(compile({ sources: GLSL }).diagnostics[0].message, "GLSL input needs `await init()` first");
  const { diagnostics } = compile({ sources: WGSL, emit: ["spirv"] });
  assert.equal(diagnostics[0].message, "SPIR-V output needs `await loadTools()` first");
});

test("outputs of several modules are merged into one result", async () => {
  await loadNaga();
  const emit = ["asm", "spirv", "ir", "wgsl"];
  for (const sources of [GLSL, WGSL]) {
    // The dialect of a source that suits both depends on what is asked for.
    const request = { sources, env: sources === GLSL ? "gl" : undefined };
    const [merged] = compile({ ...request, emit }).stages;
    for (const kind of emit) assert.deepEqual(merged[kind], compile({ ...request, emit: [kind] }).stages[0][kind]);
    assert.equal(merged.asm_lines.length, merged.asm.trimEnd().split("\n").length);
  }
});

test("the gallery compiles and runs as it does natively", async () => {
  await loadNaga();
  const names = readdirSync("www/examples").filter((name) => /\.(comp|wgsl)$|^(skinning|tone-map)/.test(name));
  for (const path of names.map((name) => `www/examples/${name}`)) {
    const sources = [source(path)];
    for (const emit of ["asm", "spirv"]) {
      const native = commandLine(["compile", path, "--emit", emit, "--json"]);
      assert.deepEqual(compile({ sources, emit: [emit] }).stages, native.stages, `${path}, ${emit}`);
    }
    const job = sampleJob({ sources }, compile({ sources }).stages[0].stage);
    const native = commandLine(["run", path, "--engine", "gfx1100", "--input", "-"], JSON.stringify(job));
    assert.deepEqual(run({ sources }, "gfx1100", job).buffers, native.buffers, path);
  }
});

test("Intel's module compiles and runs as the command line does", async () => {
  const path = "www/examples/prefix-sum.comp";
  const request = { sources: [source(path)], target: "dg2", emit: ["asm"] };
  assert.equal(compile(request).diagnostics[0].message, "the target dg2 needs `await loadFor(request)` first");
  await loadFor(request);
  const { stages } = compile(request);
  assert.deepEqual(stages, commandLine(["compile", path, "--target", "dg2", "--emit", "asm", "--json"]).stages);
  assert.deepEqual([stages[0].target, stages[0].wave], ["dg2", 16]);

  const job = sampleJob(request, "comp");
  assert.deepEqual(run(request, "dg2", job).buffers, run(request, "ir", job).buffers);
});

test("NVIDIA's module compiles and runs as the command line does", async () => {
  const path = "www/examples/prefix-sum.comp";
  for (const target of ["sm86", "sm90"]) {
    const request = { sources: [source(path)], target, emit: ["asm"] };
    await loadFor(request);
    const native = commandLine(["compile", path, "--target", target, "--emit", "asm", "--json"]);
    assert.deepEqual(compile(request).stages, native.stages);
    const job = sampleJob(request, "comp");
    assert.deepEqual(run(request, target, job).buffers, run(request, "ir", job).buffers);
  }
});

test("a module that remembers parses gives the same results, and parses only what has changed", async () => {
  const text = `#version 450
    #extension GL_GOOGLE_include_directive : require
    #include "scale.glsl"
    layout(constant_id = 0) const uint BIAS = 1u;
    layout(binding = 0) buffer Data { uint a, b; };
    void main() { a = a * b + SCALE * BIAS; }`;
  const scale = (value) => [{ name: "scale.glsl", text: `#ifndef SCALE\n#define SCALE ${value}\n#endif\n` }];
  const first = { sources: [{ name: "a.comp", text }], includes: scale("3u") };
  const sameSources = [{ preset: "lower-all" }, { target: "sm86" }, { wave: 64 }, { skip: ["opt_algebraic"] }];
  const otherSources = [
    { sources: [{ name: "b.comp", text }] },
    { sources: [{ name: "a.comp", text: text.replace("a * b", "c") }] },
    { includes: scale("5u") },
    { defines: { SCALE: "7u" } },
    { spec: { BIAS: "9" } },
    { env: "gl" },
    { entry_point: "main" },
    { xfb_varyings: ["gl_Position"] },
  ];
  const changes = [...sameSources, ...otherSources];
  await loadFor({ ...first, target: "sm86" });
  const expected = changes.map((change) => compile({ ...first, ...change }));

  bindingsOf("core").rememberParses();
  for (const [index, change] of changes.entries()) {
    compile(first);
    const phases = [];
    const request = { ...first, ...change };
    assert.deepEqual(
      compile(request, (phase) => phases.push(phase)),
      expected[index],
    );
    if (expected[index].ok)
      assert.equal(phases.includes("glsl"), otherSources.includes(change), JSON.stringify(change));
  }
});
