// The functions of the package, on the modules that it ships.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  compile,
  debug,
  explainRegisters,
  loadFor,
  loadTools,
  lower,
  optimize,
  options,
  permute,
  profile,
  run,
  scanFrame,
  targets,
  verify,
} from "../../pkg/shaderlens.js";

await loadTools();

const sources = [{ name: "a.vert", text: readFileSync("www/examples/particles.vert", "utf8") }];

test("options have a value in each preset", () => {
  const { presets } = options().find(({ name }) => name === "lower_hadd");
  assert.deepEqual([presets["lower-all"], presets["lower-none"]], [true, false]);
});

test("a malformed request is a diagnostic", () => {
  const results = [
    compile(undefined),
    compile({ sources: 3 }),
    compile({ sources: [null] }),
    compile({ sources: [{ name: "a.vert" }] }),
    compile({ preset: "voodoo" }),
    compile({ sources, target: "voodoo" }),
    compile({ sources, emit: ["spirv", "cobol"] }),
    compile({ sources, emit: "asm" }),
    run(null, "ir", {}),
    run({ sources }, "voodoo", {}),
    verify({ sources, target: 7 }),
    lower(null),
    optimize("", { options: { lower_hadd: "yes" } }),
  ];
  for (const { ok, diagnostics } of results) {
    assert.equal(ok, false);
    assert.match(diagnostics[0].message, /^the request is malformed/);
  }
});

test("a result is plain data", () => {
  const result = compile({ sources });
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result);
  assert.deepEqual(result.diagnostics, []);
  assert.equal(result.xfb.buffers[0].stride, 32);
  assert.equal(result.xfb.varyings[1].type, "GL_UNSIGNED_INT_VEC2");
  assert.equal(result.layout.blocks[0].members[0].name, "timeStep");
  const [stage] = result.stages;
  assert.equal(stage.ir.trimEnd().split("\n").length, stage.ir_lines.length);
  assert.equal(stage.asm.trimEnd().split("\n").length, stage.asm_lines.length);
});

test("an error has its place", () => {
  const { ok, diagnostics } = compile({
    sources: [{ name: "a.frag", text: "#version 450\nvoid main() { /* 😀 */ missing; }" }],
  });
  assert.equal(ok, false);
  assert.deepEqual(diagnostics[0].location, { file: "a.frag", line: 2, column: 24, end_line: 2, end_column: 31 });
});

test("IR text can be lowered and optimised", () => {
  const kept = { options: { lower_hadd: false } };
  const { ir } = compile({ sources, ...kept }).stages[0];
  assert.match(lower(ir, kept).ir, /uhadd/);
  assert.doesNotMatch(lower(ir, { options: { lower_hadd: true } }).ir, /uhadd/);

  const optimised = optimize(ir.replace("impl main {", "impl main {\n    32 %9999 = load_const 4242"), kept).ir;
  assert.match(optimised, /uhadd/);
  assert.doesNotMatch(optimised, /4242/);
});

test("each target compiles, and gives the metrics that it lists", async () => {
  // Every target has compute shaders.
  const sources = [{ name: "a.comp", text: "#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}" }];
  for (const { name, metrics } of targets()) {
    await loadFor({ sources, target: name });
    const [stage] = compile({ sources, target: name }).stages;
    assert.deepEqual(
      stage.metrics.map((metric) => metric.name),
      metrics.map((metric) => metric.name),
    );
  }
});

test("a shader can be verified, traced and paused", () => {
  assert.equal(verify({ sources }).stages[0].verdict, "same");
  const { passes } = compile({ sources, emit: ["trace"] }).stages[0].trace;
  assert.ok(passes.some(({ name, rules }) => name === "lower_arithmetic" && rules.uhadd > 0));
  // A primitive shader's first instruction switches its lanes on.
  const { paused } = run({ sources }, "gfx1100", { pause_after: 1 });
  assert.deepEqual([paused.offset, paused.exec[0]], [4, true]);
});

test("a frame can be profiled on each vendor's module, debugged and scanned", async () => {
  const text = `#version 450
    out vec4 c;
    void main() {
      c = gl_FragCoord;
      for (int i = 0; i < 70; i++) c = sqrt(c - 1.0);
    }`;
  const sources = [{ name: "a.frag", text }];
  for (const target of ["gfx1100", "gfx1201", "dg2", "sm86"]) {
    await loadFor({ sources, target }, "run");
    const stopped = profile({ sources, target }, { size: [3840, 2160] }, { samples: 9 }, () => false);
    assert.deepEqual([stopped.sampled, stopped.loops[0].trips], [1, 70]);
    assert.ok(explainRegisters({ sources, target }).stages[0].values.some(({ name }) => name === "c"));
  }
  const debugged = debug({ sources }, { size: [3840, 2160] }, { pixel: [960, 540] });
  assert.equal(debugged.first_nan.line, 5);
  const scanned = scanFrame({ sources }, { size: [4, 2] });
  assert.equal(scanned.sources[0].pixels, 8);

  // A result has the same fields whether it fails in JavaScript or in the module.
  const broken = { sources: [{ name: "a.frag", text: "?" }] };
  assert.deepEqual(Object.keys(debug(broken, {}, { pixel: [0, 0] })).sort(), Object.keys(debugged).sort());
  assert.deepEqual(Object.keys(scanFrame(broken, {})).sort(), Object.keys(scanned).sort());
  assert.deepEqual(Object.keys(profile(broken, {})).sort(), Object.keys(profile({ sources }, {})).sort());
  assert.equal(debug({ sources }, {}, "anywhere").ok, false);
});

test("permute merges identical variants, on each target", async () => {
  const text = `#version 450
    layout(constant_id = 7) const int ROUNDS = 1;
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Data { float x; };
    void main() { for (int i = 0; i < ROUNDS; i++) x = sin(x); }`;
  const request = { sources: [{ name: "a.comp", text }], wave: 64 };
  const rows = await permute(request, { targets: "all", defines: { UNUSED: [null, 1] }, spec: { ROUNDS: [1, 9] } });
  assert.deepEqual(
    rows.map(({ target, ok, variants }) => [target, ok, variants.length]),
    targets().flatMap(({ name }) => Array(2).fill([name, true, 2])),
  );
  assert.deepEqual(rows[1].variants[0], { defines: { UNUSED: null }, spec: { ROUNDS: "9" } });
  assert.deepEqual(rows[1].stages[0].metrics, compile({ ...request, spec: { 7: "9" } }).stages[0].metrics);
  await assert.rejects(permute(request, { targets: ["voodoo"] }), /no target/);
});
