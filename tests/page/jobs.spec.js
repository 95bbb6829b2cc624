// The five jobs that the page is for. Each is done by keyboard.

import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import { test } from "./playground.js";

const near = (colours) => colours.map((colour) => colour.map((channel) => expect.closeTo(channel, -0.7)));

test("price an option", async ({ lens, page }) => {
  const pane = await lens.showByKeyboard("Compare");
  await lens.press(lens.button("Pin this result"));
  await lens.press(lens.button("All options…"));
  await lens.enter(page.getByRole("searchbox", { name: "Search options" }), "16-bit multiplies");
  await lens.press(page.getByRole("dialog").getByLabel("lower_mul_high", { exact: true }), "Space");
  await lens.enter(page.getByRole("searchbox", { name: "Search options" }), "lower_fpow");
  await expect(page.getByRole("dialog")).toContainText("changed nothing");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");

  await expect(pane.getByRole("status")).toContainText("Same results");
  const [, before, after, change] = await pane
    .getByRole("row", { name: /^instr\./ })
    .getByRole("cell")
    .allTextContents();
  expect(Number(change)).toBe(after - before);
  expect(Number(change)).toBeGreaterThan(3);
  await expect(lens.assembly).toContainText(`${after} instr.`);
  await lens.press(pane.getByRole("combobox", { name: "Compare" }), "ArrowDown");
  await expect(pane.locator(".cm-removed", { hasText: "umul_high" })).toBeVisible();

  await lens.press(lens.source, "ControlOrMeta+End");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.type("nextSeed++;");
  await expect(pane.getByRole("status")).toContainText(/Results differ.*nextSeed/);
});

test("debug a transform-feedback buffer", async ({ lens, page }) => {
  await lens.openByKeyboard("WebGL 2 feedback");
  await lens.enter(lens.xfb.getByLabel("Varyings"), "nextAge gl_SkipComponents2 nextVelocity");
  await lens.press(lens.xfb.getByLabel("Run vertices"), "Space");
  await lens.enter(lens.xfb.getByLabel("age", { exact: true }), "10 20 30");
  await lens.enter(lens.xfb.getByLabel("velocity", { exact: true }), "1 2 3");
  await lens.enter(lens.xfb.getByLabel("gravity"), "0 4 0");
  const vertex = lens.xfb.getByRole("group", { name: "Captured values" }).getByRole("row").nth(2);
  await expect(vertex.getByRole("cell")).toHaveText(["1", "20.5", "1 4 3"]);

  await lens.press(lens.button("Copy Buffer0 as C"));
  await expect(lens.notice).toContainText("Copied");
  const check = '\n_Static_assert(__builtin_offsetof(Buffer0, nextVelocity) == 12, "");';
  execFileSync("cc", ["-xc", "-fsyntax-only", "-"], { input: (await lens.clipboard()) + check });
  await lens.press(lens.button("Copy Buffer0 as JavaScript"));
  await expect(lens.notice).toContainText("JavaScript");
  const layout = new Function(`${await lens.clipboard()}; return Buffer0`)();
  expect(layout).toMatchObject({ size: 24, fields: { nextVelocity: { offset: 12, type: Float32Array, length: 3 } } });

  await lens.press(lens.button("nextVelocity", lens.xfb.getByRole("table")));
  await expect(lens.source).toBeFocused();
  await expect(lens.source.locator(".cm-linked")).toHaveText("out vec3 nextVelocity;");

  await lens.open("Lights and shadows");
  await lens.press(lens.button("Copy Scene as Rust"));
  await expect(lens.notice).toContainText("Rust");
  const input = `${await lens.clipboard()}const _: () = assert!(std::mem::offset_of!(Scene, lights_1_reach) == 124);`;
  execFileSync("rustc", ["--crate-type=lib", "--emit=metadata", "--out-dir", test.info().outputDir, "-"], { input });
  await expect(page.getByTitle("Gap, bytes 108 to 111: std140 padding")).toBeVisible();
});

test("slim down a shader", async ({ lens, page }) => {
  await lens.paste(`#version 450
uniform vec2 resolution; uniform float gain = 0.25; uniform sampler2D picture;
layout(std140) uniform Tint { mat2 turn; vec3 tint; };
out vec4 colour;
void main() {
    vec2 at = turn * gl_FragCoord.xy / resolution;
    colour = vec4(at.x * gain, texture(picture, at).g, sqrt(tint.z), 1.0);
}`);
  await lens.press(lens.source, "ControlOrMeta+End");
  await page.keyboard.press("ArrowUp");
  const explanation = page.locator(".explanation");
  await expect(explanation).toContainText(/Line 7 costs \d+ instructions/);
  const cost = (await explanation.textContent()).match(/costs (\d+)/)[1];
  await expect(lens.pane("Source").getByTitle("Line 7 costs")).toHaveText(cost);
  await expect(lens.ir.locator(".cm-linked", { hasText: "fsqrt" })).toBeVisible();

  await lens.press(lens.assembly.getByRole("textbox"), "ControlOrMeta+Home");
  const line = (await lens.text(lens.assembly)).split("\n").findIndex((text) => text.includes("v_sqrt_f32"));
  for (let at = 0; at < line; at++) await page.keyboard.press("ArrowDown");
  await expect(explanation).toContainText(/v_sqrt_f32 Approximates the square root.*Live after it: \d+ VGPR/);
  await expect(lens.source.locator(".cm-linked")).toContainText("sqrt(tint.z)");
  await lens.ir.getByText("fsqrt").hover();
  await expect(page.locator(".cm-note")).toHaveText("Gives the square root.");

  const pane = await lens.showByKeyboard("Preview");
  const places = [
    [30, 16],
    [450, 16],
  ];
  await expect
    .poll(() => lens.pixels(places))
    .toEqual(
      near([
        [4, 90, 221],
        [60, 228, 221],
      ]),
    );
  await lens.enter(pane.getByLabel("gain", { exact: true }), "1");
  await lens.enter(pane.getByLabel("tint"), "0 0 0.25");
  await lens.press(pane.getByRole("combobox", { name: "picture", exact: true }), "w");
  await expect
    .poll(() => lens.pixels(places))
    .toEqual(
      near([
        [16, 255, 128],
        [239, 255, 128],
      ]),
    );
});

test("the preview draws doubles, and says what it cannot draw", async ({ lens }) => {
  await lens.open("Mandelbrot in doubles");
  const places = Array.from({ length: 24 }, (_, at) => [20 * at + 7, (97 * at) % 270]);
  const expected = places.map(([x, y]) => {
    const c = [1e-9 * Math.fround((x + 0.5 - 240) / 270), 1 + 1e-9 * Math.fround((y + 0.5 - 135) / 270)];
    let steps = 0;
    for (let [u, v] = c; steps < 48 && u * u + v * v < 4; steps++) [u, v] = [u * u - v * v + c[0], 2 * u * v + c[1]];
    return [0, 0.7, 1.4].map((phase) => 255 * (0.5 + 0.5 * Math.cos(0.55 * steps + phase)));
  });
  expect(new Set(expected.map(String)).size).toBeGreaterThan(3);
  await expect.poll(() => lens.pixels(places), { timeout: 90_000 }).toEqual(near(expected));

  await lens.open("Ray marching");
  await lens.paste(
    "#version 450\nuniform sampler2D s; out vec4 c; void main() { c = textureGather(s, gl_FragCoord.xy); }",
  );
  await expect(lens.pane("Preview")).toContainText("GLSL ES 3.00 has no texture gathers");
});

test("learn what the compiler does", async ({ lens, page }) => {
  const pane = await lens.showByKeyboard("Passes");
  await lens.enter(pane.getByRole("searchbox"), "uhadd");
  await lens.press(lens.button(/^lower_arithmetic/, pane));
  await expect(pane).toContainText(/Rules:.*uhadd/);
  await expect(pane.locator(".about")).toContainText(/^\s*lower_arithmetic/);
  await expect(pane.locator(".cm-removed", { hasText: "uhadd" })).toBeVisible();
  await expect(pane.locator(".cm-added", { hasText: "ixor" })).toBeVisible();
  await lens.press(lens.button("Verify each pass"));
  await expect(pane.getByRole("status")).toContainText("Same results");

  await lens.press(lens.button("Skip this pass"));
  await expect.poll(() => lens.text(lens.ir)).toContain("uhadd");
  await lens.press(lens.button("Skipping lower_arithmetic ×"));
  await expect.poll(() => lens.text(lens.ir)).not.toContain("uhadd");

  const lab = await lens.showByKeyboard("IR lab");
  await lens.press(lens.button("Load the shader's IR"));
  await expect.poll(() => lens.text(lab)).toContain("uhadd");
  await lens.press(lab.getByRole("combobox", { name: "Run" }), "ArrowDown");
  await expect.poll(() => lens.text(lab)).not.toContain("uhadd");
  await lens.press(lab.getByRole("textbox", { name: "IR to rewrite" }), "ControlOrMeta+End");
  await page.keyboard.type("nonsense");
  await expect(lab.getByRole("list", { name: "Diagnostics" })).toContainText("error");
  await expect(lens.diagnostics).toBeHidden();
});

test("chase a wrong value", async ({ lens }) => {
  await lens.open("Divergence");
  const pane = lens.pane("Run");
  await lens.enter(pane.getByLabel("Numbers"), "1 2 3 6 7 27 8 4");
  const steps = pane.getByRole("cell", { name: "0 1 7 8 16 111 3 2" });
  await expect(steps).toBeVisible();

  await lens.press(lens.button("Step"));
  const row = (name) => pane.getByRole("row", { name: new RegExp(`^${name} `) }).getByRole("cell");
  const lanes = async (name) => (await row(name).allTextContents()).slice(0, 9).join("");
  await expect.poll(() => lanes("exec")).toBe("111111110");
  // Lane 0 starts at 1, so it is the first to leave the loop.
  for (let step = 1; (await lanes("exec")) !== "011111110"; step++) {
    expect(step).toBeLessThan(30);
    await lens.page.keyboard.press("Enter");
    await expect(pane.getByRole("status")).toContainText(`after ${step};`);
  }
  await expect(pane.getByRole("row", { name: /^v\d+ \d+ 2 3 6 7 27 8 4 / })).toBeVisible();
  const next = (await pane.getByRole("status").locator("code").textContent()).split(" ")[0];
  await expect(lens.assembly.locator(".cm-current")).toContainText(next);

  await lens.press(lens.button("Finish"));
  await expect(pane.getByRole("combobox", { name: "Engine" })).toHaveValue("gfx1100");
  await expect(steps).toBeVisible();
});
