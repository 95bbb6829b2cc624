// The stage, the language and the dialect that a text is taken for.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

const BODY = "in vec2 vUv;\nout vec4 outColor;\nvoid main() { outColor = vec4(vUv, 0.0, 1.0); }";
const PLAIN = `#version 300 es\nprecision highp float;\n${BODY}`;

const PASTED = {
  "a plain WebGL 2 fragment shader": [PLAIN, "frag"],
  "one that lacks its precision": [`#version 300 es\n${BODY}`, "frag"],
  "a comment on gl_Position": [`${PLAIN} // from gl_Position\n/* EmitVertex local_size_x */`, "frag"],
  "a comment on @vertex": [`${PLAIN} // was @vertex fn main()`, "frag"],
  "gl_Position in disabled code": [`${PLAIN}\n#if 0\nvoid f() { gl_Position = vec4(0); }\n#endif`, "frag"],
  "a variable with a telling name": [`${PLAIN}\nconst int local_size_x = 1;`, "frag"],
  "a vertex shader with an error": ["#version 450\nvoid main() { gl_Position = oops; } // discard", "vert"],
  "a compute shader": ["#version 450\nlayout(local_size_y = 4) in;\nvoid main() {}", "comp"],
  "an evaluation shader": ["#version 450\nlayout(quads) in;\nvoid main() { gl_Position = vec4(1); }", "tese"],
  "WGSL with a comment on GLSL": ["// void main()\n@fragment fn main() { discard; }", "wgsl"],
};

test("a pasted shader is taken for the stage that its code has", async ({ lens, page }) => {
  const stage = page.getByRole("combobox", { name: "Stage" });
  for (const [what, [text, kind]] of Object.entries(PASTED)) {
    await stage.selectOption("geom");
    await lens.paste(text);
    await expect(stage, what).toHaveValue(kind);
  }
});

test("the page says which stage it took, and one click changes it", async ({ lens }) => {
  await lens.paste(PLAIN);
  await expect(lens.notice).toContainText("as a GLSL fragment shader");
  expect(await lens.text(lens.ir)).toContain("shader frag");
  await lens.button("Vertex", lens.notice).click();
  expect(await lens.text(lens.ir)).toContain("shader vert");
});

test("a shader whose outputs the list of varyings names is a vertex shader", async ({ lens }) => {
  await lens.open("Ray marching");
  await lens.show("Transform feedback");
  await lens.xfb.getByLabel("Varyings").fill("outColor");
  await lens.paste(PLAIN);
  await expect(lens.xfb).toContainText("stride 16");
});

test("a file whose name tells no stage is told by its code", async ({ lens, page }) => {
  await lens.drop(lens.source, [
    { name: "plain.glsl", buffer: Buffer.from(`${PLAIN} // gl_Position`) },
    { name: "notes.glsl", buffer: Buffer.from("// Call this from void main().") },
  ]);
  await expect(page.getByRole("tablist", { name: "Files" }).getByRole("tab")).toHaveText(["plain.frag", "notes.glsl"]);
});

test("the dialect is shown, can be set, and is kept", async ({ lens, page }) => {
  const dialect = page.getByRole("combobox", { name: "Dialect" });
  await lens.paste(`#version 450
layout(binding = 3) uniform sampler2D map;
layout(location = 0) out vec4 colour;
void main() { colour = texture(map, vec2(0)); }`);
  await expect(dialect.getByRole("option", { selected: true })).toHaveText("Auto: OpenGL");
  const pane = await lens.show("Export");
  await expect(pane).toContainText("Read as OpenGL GLSL");
  await lens.pick("Output", "SPIR-V");
  await expect(pane).toContainText("Read as Vulkan GLSL");

  await lens.pick("Dialect", "gl");
  await expect(pane).toContainText("Read as OpenGL GLSL");
  await expect(pane.getByTestId("command")).toContainText("--env gl");
  await lens.button("Copy embed code").click();
  await expect.poll(() => lens.clipboard()).toContain('<shader-lens env="gl">');
  await lens.button("Share").click();
  const link = await page.getByLabel("Share link").inputValue();
  await page.reload();
  await expect(dialect).toHaveValue("gl");
  await lens.open("Vulkan skinning");
  await expect(dialect.getByRole("option", { selected: true })).toHaveText("Auto: Vulkan");
  await page.goto(link);
  await expect(dialect).toHaveValue("gl");
});
