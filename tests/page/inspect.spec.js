// The profiler, the account of the registers and the debugger.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

/** The four quarters of the frame, from the left, make 0, 10, 20 and 30 trips. */
const RAMP = `#version 300 es
precision highp float;
uniform vec2 resolution;
out vec4 colour;
float wave(float x) {
    return sin(x);
}
void main() {
    float x = gl_FragCoord.y;
    int trips = 10 * int(4.0 * gl_FragCoord.x / resolution.x);
    for (int i = 0; i < trips; i++)
        x = wave(x);
    colour = vec4(x);
}`;

const load = (lens, name, text, previewSize = "") => lens.load({ files: [{ name, text }], previewSize });

const rowsOf = (table) =>
  table
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));

/** The overlay's colour at some pixels of the frame. */
const overlay = (pane, places) =>
  pane.locator("canvas.overlay").evaluate((canvas, places) => {
    return places.map(([x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data]);
  }, places);

test("the profiler counts the preview's frame by line, loop and function, and can be cancelled", async ({
  lens,
  page,
}) => {
  await load(lens, "ramp.frag", RAMP, "32x8");
  const pane = await lens.showByKeyboard("Profile");
  await expect(lens.button("Profile again", pane)).toBeEnabled();
  await expect(pane.getByRole("status").first()).toContainText("An estimate from emulation on gfx1100");
  const functions = await rowsOf(pane.getByRole("table", { name: "Functions" }));
  expect(functions.map(([name]) => name)).toEqual(["main", "wave"]);
  // The sine and the scaling of its angle, 15 times in the average wave.
  expect(Number(functions[1][2]) % 15).toBe(0);
  const gutter = lens.pane("Source").locator(".cm-meter");
  await expect(gutter.getByTitle(/^Line 11 /)).toContainText("×15");
  await expect(gutter.getByTitle(/^Line 6 /)).toHaveText(functions[1][2]);
  const quarters = await overlay(
    pane,
    [4, 12, 20, 28].map((x) => [x, 2]),
  );
  const greens = quarters.map(([, green]) => green);
  expect(new Set(greens).size).toBe(4);
  expect(greens).toEqual(greens.toSorted((a, b) => a - b));
  await lens.checkAccessibility(pane);

  await lens.press(lens.tab("Functions"), "ArrowRight");
  await page.keyboard.press("ArrowRight");
  expect(await rowsOf(pane.getByRole("table", { name: "Loops" }))).toEqual([
    ["11", "15", "0", "30", "for (int i = 0; i < trips; i++)"],
  ]);

  // Each wave of this takes too long for all of them ever to be waited for.
  await pane.getByRole("combobox", { name: "Inputs" }).selectOption("Typed values");
  await lens.paste(RAMP.replace("10 * int(4.0 * gl_FragCoord.x / resolution.x)", "2000"));
  await pane.getByRole("textbox", { name: "size" }).fill("1920 1080");
  await pane.getByRole("combobox", { name: "Sample" }).selectOption("Finest");
  await expect(pane.getByText(/of the 64,800 waves/)).toBeVisible();
  await expect(pane.getByRole("progressbar")).toBeVisible();
  await lens.press(lens.button("Cancel", pane));
  await expect(pane.getByRole("status").first()).toContainText("It was cancelled");
  await expect(pane.getByRole("progressbar")).toHaveCount(0);

  await lens.show("Resources");
  await expect(gutter).not.toContainText("×");
});

test("the peak of the registers has its line, its variables and the number that must go", async ({ lens, page }) => {
  const numbers = Array.from({ length: 26 }, (_, number) => number);
  const text = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { int count; vec4 data[]; };
void main() {
    vec4 seed = data[gl_LocalInvocationIndex];
    ${numbers.map((n) => `vec4 v${n} = exp2(seed + ${n}.5);`).join(" ")}
    for (int i = 0; i < count; i++) {
        ${numbers.map((n) => `v${n} += sin(v${n}.yzwx);`).join(" ")}
    }
    data[gl_LocalInvocationIndex] = ${numbers.map((n) => `v${n}`).join(" + ")};
}`;
  await load(lens, "hoard.comp", text);
  expect(await lens.text(lens.ir)).toMatch(/fsin %\d+ \/\/ divergent/);
  const pane = await lens.showByKeyboard("Profile");
  await lens.press(lens.tab("Functions"), "End");
  await expect(pane).toContainText(
    /It takes \d+ VGPRs\. With \d+ fewer, it would have 16 waves per SIMD instead of 12/,
  );
  const held = await rowsOf(pane.getByRole("table", { name: "Live values" }));
  for (const n of numbers) expect(Number(held.find(([, , name]) => name === `v${n}`)[0])).toBeGreaterThanOrEqual(4);
  expect(held.map(([, , name]) => name)).not.toContain("seed");
  await lens.checkAccessibility(pane);
  await lens.press(lens.button("line 8", pane));
  await expect(lens.source).toBeFocused();
  await expect(page.locator("lens-source .cm-linked")).toContainText("v0 += sin");
});

test("the debugger follows a picked pixel to its first NaN, and marks all pixels that have one", async ({
  lens,
  page,
}) => {
  const text = `#version 450
#extension GL_EXT_debug_printf : require
layout(location = 0) out vec4 colour;
float root(float x) {
    return sqrt(x);
}
void main() {
    float left = floor(gl_FragCoord.x);
    for (int i = 0; i < 3; i++) {
        left -= 2.0;
        colour = vec4(root(left));
    }
    debugPrintfEXT("left is %.1f", left);
}`;
  await load(lens, "root.frag", text, "16x8");
  const pane = await lens.showByKeyboard("Debug");
  await expect(pane).toContainText("No NaN, infinity or undefined value arises in pixel (8, 4)");
  await expect(pane).toContainText("left is 2.0");

  await lens.press(pane.getByRole("application"), "ArrowLeft");
  for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await expect(pane.getByRole("spinbutton", { name: "Column" })).toHaveValue("3");
  await expect(pane.locator(".finding")).toHaveText(
    /First NaN,\s+line 5, iteration 1: sqrt\(x\) makes a NaN from -1.0/,
  );
  await lens.checkAccessibility(pane);
  await lens.press(lens.button("line 5, iteration 1", pane));
  await expect(page.locator("lens-source .cm-linked")).toContainText("sqrt(x)");

  await pane.getByRole("combobox", { name: "Line" }).selectOption("10: left");
  await lens.press(lens.button("Iteration +", pane));
  const history = await rowsOf(pane.getByRole("table", { name: "Line 10 by iteration" }));
  expect(history.map(([, , value]) => value)).toEqual(["1", "-1", "-3"]);
  expect(await rowsOf(pane.getByRole("table", { name: /Variables of main/ }))).toContainEqual(["10", "left", "-1"]);
  await expect(lens.source.locator(".cm-line", { hasText: "left -= 2.0" })).toHaveAttribute("data-note", "left = -1");

  await lens.press(lens.button("Mark faulty pixels", pane));
  await expect(lens.button("Clear the marks", pane)).toBeVisible();
  const [[kind, pixels, line]] = await rowsOf(pane.getByRole("table", { name: /Faulty pixels/ }));
  expect([kind, pixels, line]).toEqual(["NaN", "48", "5"]);
  const marks = await overlay(
    pane,
    [5, 6].map((x) => [x, 7]),
  );
  expect(marks.map(([, , , alpha]) => alpha)).toEqual([255, 0]);

  await load(lens, "gain.frag", "#version 450\nuniform float gain; out vec4 c; void main() { c = vec4(gain); }");
  await (await lens.show("Preview")).getByLabel("gain", { exact: true }).fill("loud");
  await expect(await lens.show("Debug")).toContainText("It runs once every field in Preview can be read");

  await load(lens, "a.vert", "#version 450\nvoid main() { gl_Position = vec4(1.0 / float(gl_VertexID - 2)); }");
  await lens.show("Debug");
  await lens.enter(pane.getByRole("spinbutton", { name: "Vertex" }), "2\n");
  await expect(pane.locator(".finding")).toContainText("First infinity");
});
