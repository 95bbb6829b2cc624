// The preview: its size, Shadertoy's tabs and JSON, meshes, pictures, and what it offers other panes.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

const buffer = (letter, id, code, inputs) => ({
  type: "buffer",
  name: `Buffer ${letter}`,
  outputs: [{ id }],
  code,
  inputs,
});
const reading = (channel, id) => ({ channel, id, type: "buffer", sampler: { filter: "nearest", wrap: "clamp" } });
const image = (body) => `void mainImage(out vec4 c, vec2 p) { ${body} }`;
const read = (channel) => `texelFetch(iChannel${channel}, ivec2(p), 0).x`;

/** A counts the frames, past 1 where a picture would clamp. B sees this frame of A, and A the last frame of B. */
const SHADERTOY = {
  ver: "0.1",
  renderpass: [
    {
      type: "image",
      code: image(`c = vec4(${read(0)} / FULL, ${read(1)} / FULL, SKY(vec3(0, 1, 0)).r, 1);`),
      inputs: [reading(0, "a"), reading(1, "b"), { channel: 2, id: "sky", type: "cubemap" }],
    },
    buffer("B", "b", image(`c = vec4(10.0 * ${read(0)});`), [reading(0, "a")]),
    buffer("A", "a", image(`c = vec4(${read(0)} / 10.0 + 1.0);`), [reading(0, "b")]),
    { type: "common", name: "Common", code: "#define FULL 255.0\n#define SKY(d) texture(iChannel2, d)" },
    { type: "sound", name: "Sound", code: "" },
  ],
};

const expectPixels = (lens, places, colours) => expect.poll(() => lens.pixels(places)).toEqual(colours);
const sizeOf = (pane) => pane.getByRole("img").evaluate(({ width, height }) => [width, height]);

test("a Shadertoy's buffers feed back, at any size and in full screen", async ({ lens, page }) => {
  await lens.drop(lens.source, [{ name: "toy.json", buffer: Buffer.from(JSON.stringify(SHADERTOY)) }]);
  await expect(lens.notice).toContainText(/not in the file: cubemap.*Left out: Sound/);
  const pane = lens.pane("Preview");
  await expectPixels(lens, [[5, 5]], [[1, 10, 50]]);
  await lens.press(lens.button("Next frame"));
  await page.keyboard.press("Enter");
  await expectPixels(lens, [[5, 5]], [[3, 30, 50]]);

  await expect(pane.getByRole("combobox", { name: "Type of iChannel2", exact: true })).toHaveValue("samplerCube");

  // Neither an edit nor another pane moves the simulation on.
  await lens.tab("buffer-b.frag").click();
  await expect.poll(() => lens.text(lens.ir)).toContain("10.0");
  await lens.show("Resources");
  await lens.show("Preview");
  await lens.press(pane.getByRole("combobox", { name: "iChannel2", exact: true }), "w");
  await expectPixels(lens, [[5, 5]], [[3, 30, 255]]);
  await lens.checkAccessibility(pane);

  await lens.press(pane.getByRole("combobox", { name: "Size" }), "End");
  await lens.enter(pane.getByLabel("Width"), "33");
  await lens.enter(pane.getByLabel("Height"), "7\n");
  await expect.poll(() => sizeOf(pane)).toEqual([33, 7]);
  await expectPixels(lens, [[32, 6]], [[1, 10, 255]]);

  await lens.button("Add a file").click();
  await lens.button("Buffer C").click();
  await expect(lens.source).toContainText('#include "common.glsl"');
  await expect(pane.getByRole("combobox", { name: "iChannel0 of Buffer C", exact: true })).toBeVisible();

  await lens.pick("Size", "480 × 270");
  await lens.press(lens.button("Full screen"));
  await expect.poll(async () => (await sizeOf(pane))[0]).toBeGreaterThan(480);
  await page.evaluate(() => document.exitFullscreen());
  await expect.poll(() => sizeOf(pane)).toEqual([480, 270]);
});

test("a dropped picture is kept, the clock and the pointer reach the shader, and a pixel gives its job", async ({
  lens,
  page,
}) => {
  await lens.paste(image("c = vec4(texture(iChannel0, p / iResolution.xy).rg, iFrame > 2 || iMouse.z > 0.0, 1);"));
  const pane = await lens.show("Preview");
  await expect(pane.getByRole("img")).toBeVisible();
  const bytes = await page.evaluate(async () => {
    const picture = new OffscreenCanvas(8, 8).getContext("2d");
    Object.assign(picture, { fillStyle: "red" }).fillRect(0, 0, 8, 4);
    Object.assign(picture, { fillStyle: "lime" }).fillRect(0, 4, 8, 4);
    return [...new Uint8Array(await (await picture.canvas.convertToBlob()).arrayBuffer())];
  });
  await lens.drop(pane.getByRole("img"), [{ name: "flag.png", type: "image/png", buffer: bytes }]);
  await expectPixels(lens, [[240, 70]], [[0, 255, 0]]);
  await page.reload();
  const upper = [[240, 200]];
  await expectPixels(lens, upper, [[255, 0, 0]]);

  await lens.button("Play").click();
  await expectPixels(lens, upper, [[255, 0, 255]]);
  await lens.button("Pause").click();
  await lens.button("Rewind").click();
  await expectPixels(lens, upper, [[255, 0, 0]]);

  await pane.getByRole("application").hover();
  await page.mouse.down();
  await expectPixels(lens, upper, [[255, 0, 255]]);
  await page.mouse.move(5, 5);
  await page.mouse.up();
  await expectPixels(lens, upper, [[255, 0, 0]]);

  const preview = pane.locator("lens-preview");
  const picked = preview.evaluate(
    (preview) => new Promise((resolve) => preview.addEventListener("lens-pixel", ({ detail }) => resolve(detail))),
  );
  await lens.press(pane.getByRole("application"), "Shift+ArrowUp");
  for (const key of ["Shift+ArrowUp", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  expect(await picked).toEqual({ x: 239, y: 155 });
  await expect(pane).toContainText("pixel 239, 155: 1.000 0.000 0.000");
  const job = await preview.evaluate((preview) => preview.job());
  expect(job).toMatchObject({ size: [480, 270], uniforms: { iResolution: [480, 270, 1], iFrame: [0] } });
  expect(job.textures.iChannel0.texels.slice(0, 4)).toEqual([0, 1, 0, 1]);

  await lens.paste(image("c = texture(iChannel1, vec3(0, -1, 0));"));
  await expect(lens.diagnostics).toBeVisible();
  await lens.pick("Type of iChannel1", "Cube");
  await expectPixels(lens, upper, [[60, 45, 35]]);
});

test("a vertex shader is drawn on a mesh, in OpenGL's conventions and in Vulkan's", async ({ lens }) => {
  const vertex = (uniform) => `#version 450
    layout(location = 0) in vec3 position; layout(location = 0) out vec3 place;
    ${uniform}
    void main() { place = position; gl_Position = mvp * vec4(position, 1); }`;
  const fragment = `#version 450
    layout(location = 0) in vec3 point; layout(location = 0) out vec4 colour;
    void main() { colour = vec4(point.y > 0.599, point.y < 0.599, 0, 1); }`;
  await lens.paste(vertex("uniform mat4 mvp;"));
  const pane = await lens.show("Preview");
  await expect(pane.getByRole("combobox", { name: "Mesh" })).toHaveValue("sphere");
  await expect.poll(async () => (await lens.pixels([[240, 135]]))[0][2]).toBeGreaterThan(100);

  for (const uniform of ["uniform mat4 mvp;", "layout(set = 0, binding = 0) uniform Draw { mat4 mvp; };"]) {
    await lens.load({
      files: [
        { name: "a.vert", text: vertex(uniform) },
        { name: "a.frag", text: uniform.includes("set") ? fragment : fragment.replaceAll("point", "place") },
      ],
      pane: "preview",
      mesh: "cube",
    });
    // The camera looks down on the cube, whose top is red.
    const places = [
      [240, 190],
      [240, 90],
      [10, 135],
    ];
    await expectPixels(lens, places, [
      [255, 0, 0],
      [0, 255, 0],
      [0, 0, 0],
    ]);
  }
  await lens.tab("a.frag").click();
  await expect(await lens.show("Debug")).toContainText("not the mesh's");
});
