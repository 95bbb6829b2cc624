// The page and the command line give the same results.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";
import { EXTENSIONS } from "../../pkg/manifest.js";
import { kindOf } from "../../www/workspace/files.ts";
import { test } from "./playground.js";

/** Runs a line in a shell where `shaderlens` is the command that `npm test` has built. */
function runInShell(line, cwd) {
  expect(process.env.SHADERLENS, "SHADERLENS must be the path of the built command").toBeTruthy();
  const env = { ...process.env, SHADERLENS: resolve(process.env.SHADERLENS) };
  const script = `shaderlens() { "$SHADERLENS" "$@"; }\n${line}`;
  return execFileSync("sh", ["-c", script], { cwd, env, encoding: "utf8", stdio: "pipe" });
}

const SHADER = `#version 450
#include "gain.glsl"
layout(constant_id = 3) const int ROUNDS = 1;
layout(binding = 5) uniform Scene { float power; };
layout(location = 0) in vec3 place;
layout(location = 0) out vec3 moved;
layout(location = 1) out float size;
void main() {
    moved = place;
    for (int i = 0; i < ROUNDS; i++) moved = moved * gain() + SHIFT;
    size = pow(place.x, power);
    gl_Position = vec4(moved, 1);
}`;

/** Gives the files to the page, and writes the same bytes into a folder. */
async function openInBoth(lens, files) {
  const folder = test.info().outputDir;
  mkdirSync(folder, { recursive: true });
  for (const { name, buffer } of files) writeFileSync(join(folder, name), buffer);
  await lens.drop(lens.source, files);
  await expect(lens.page.getByRole("tab", { name: files[0].name })).toBeVisible();
  return folder;
}

/** What the Export pane downloads, and what its command prints in a shell. */
async function exportBothWays(lens, folder, output) {
  await lens.pick("Output", output);
  const [file] = await Promise.all([lens.page.waitForEvent("download"), lens.button("Download").click()]);
  const command = await lens.page.getByTestId("command").textContent();
  const printed = runInShell(command, folder);
  return { downloaded: readFileSync(await file.path()), printed };
}

test("the exported command line gives the page's outputs", async ({ lens, page }) => {
  const folder = await openInBoth(lens, [
    { name: "it's mine.vert", buffer: Buffer.from(SHADER) },
    { name: "gain.glsl", buffer: Buffer.from("float gain() { return GAIN; }") },
  ]);
  await lens.button("All options…").click();
  await page.getByLabel("Defines").fill("SHIFT=vec3(1.,0.,-2.) GAIN=-0.5");
  await page.getByLabel("Constants").fill("3=2");
  await lens.button("Close").click();
  await lens.settle();
  await expect(lens.diagnostics).toBeHidden();
  await lens.pick("Preset", "v3d");
  await lens.pick("Wave", "64");
  await lens.pick("Dialect", "vulkan");
  await lens.option("lower_hadd").uncheck();
  await lens.xfb.getByLabel("Varyings").fill("size, moved");
  await lens.xfb.getByLabel("Separate").check();
  await lens.show("Passes");
  await lens.pick("Skip a pass", "opt_licm");
  await lens.show("Export");

  for (const output of ["Assembly", "IR", "GLSL", "HLSL"]) {
    const { downloaded, printed } = await exportBothWays(lens, folder, output);
    expect(printed, output).toBe(downloaded.toString());
  }
  for (const output of ["Feedback layout", "Resource layout"]) {
    const { downloaded, printed } = await exportBothWays(lens, folder, output);
    expect(JSON.parse(printed), output).toEqual(JSON.parse(downloaded));
  }
  for (const [output, name] of Object.entries({ "SPIR-V": "vert.spv", "Machine code": "vert.bin" })) {
    const { downloaded } = await exportBothWays(lens, folder, output);
    expect(readFileSync(join(folder, "out", name)), output).toEqual(downloaded);
  }
});

test("a file is UTF-8 unless its mark says UTF-16, whatever its media type says", async ({ lens }) => {
  const text = "// 色\nvoid main() {}";
  const littleEndian = Buffer.from(`\ufeff${text}`, "utf16le");
  const files = [
    { name: "marked.vert", buffer: Buffer.from(`\ufeff${text}`) },
    { name: "little.h", buffer: littleEndian },
    { name: "big.h", buffer: Buffer.from(littleEndian).swap16() },
    { name: "typed.h", type: "text/plain;charset=windows-1252", buffer: Buffer.from(text) },
    { name: "latin.h", buffer: Buffer.from("// caf\xe9\n", "latin1") },
  ];
  await openInBoth(lens, files);
  expect((await lens.workspace()).files.map(({ text }) => text)).toEqual([text, text, text, text, "// caf\ufffd\n"]);
});

test("a file's name tells the page the same stage as it tells the command line", () => {
  const mesh = "#extension GL_EXT_mesh_shader : require\n";
  const rayStages = ["rgen", "rint", "rahit", "rchit", "rmiss", "rcall"];
  const declarations = {
    tesc: "layout(vertices = 3) out;",
    tese: "layout(quads) in;",
    geom: "layout(points) in; layout(points, max_vertices = 1) out;",
    comp: "layout(local_size_x = 1) in;",
    task: `${mesh} layout(local_size_x = 1) in;`,
    mesh: `${mesh} layout(local_size_x = 1) in; layout(points, max_vertices = 1, max_primitives = 1) out;`,
    ...Object.fromEntries(rayStages.map((stage) => [stage, "#extension GL_EXT_ray_tracing : require"])),
  };
  const folder = test.info().outputDir;
  mkdirSync(folder, { recursive: true });
  const extensions = [...Object.values(EXTENSIONS).flat(), "FS", "geom.glsl", "vert.frag"];
  for (const name of extensions.map((extension) => `a.${extension}`)) {
    const stage = kindOf(name);
    writeFileSync(join(folder, name), `#version 460\n${declarations[stage] ?? ""}\nvoid main() {}`);
    expect(runInShell(`shaderlens compile ${name} --emit ir`, folder), name).toContain(`shader ${stage} `);
  }
});
