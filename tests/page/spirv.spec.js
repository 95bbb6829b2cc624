// SPIR-V modules in the page and the element.
//
// modules/glow.spv is the output of slangc 2026.14 for the command at the top of modules/glow.slang. The folders in its
// strings were then changed to /shaders and /slang/bin, by way of spirv-dis and spirv-as.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "@playwright/test";
import { test } from "./playground.js";

const GLOW = { name: "glow.spv", buffer: readFileSync("tests/page/modules/glow.spv") };
const GLOW_SOURCE = readFileSync("tests/page/modules/glow.slang", "utf8");

const textOf = (view) => view.evaluate((element) => element.view.state.doc.toString());
const line = (within, hasText) => within.locator(".cm-line", { hasText });

/** Runs the built command in the test's own folder. */
function shaderlens(args, input) {
  const cwd = test.info().outputDir;
  mkdirSync(cwd, { recursive: true });
  return execFileSync(resolve(process.env.SHADERLENS), args, { cwd, input, encoding: "utf8" });
}

/** A module that embeds no source. */
function plainModule(name, stage, body) {
  const glsl = `#version 450\nlayout(location = 0) in vec4 x;\nlayout(location = 0) out vec4 y;\nvoid main() { ${body} }`;
  shaderlens(["compile", "-", "--stdin-name", `a.${stage}`, "--emit", "spirv", "-o", "."], glsl);
  return { name, buffer: readFileSync(join(test.info().outputDir, `${stage}.spv`)) };
}

test("a slangc module shows its source, and a line leads to its assembly", async ({ lens, page }) => {
  await lens.drop(lens.source, [GLOW]);
  const source = page.getByRole("textbox", { name: "Slang" });
  await line(source, "sin(radius").hover();
  await expect(lens.assembly.locator(".cm-linked", { hasText: "v_sin_f32" })).toBeVisible();
  await expect(lens.assembly.locator(".cm-linked", { hasText: "v_sqrt_f32" })).toHaveCount(0);
  await line(source, "sqrt(dot").click();
  await expect(page.getByRole("status").getByText(/Line 19 costs [1-9]/)).toBeVisible();
  await page.keyboard.type("typed");
  expect(await textOf(page.locator("lens-source"))).toBe(GLOW_SOURCE);
  await line(lens.ir, "fsin").hover();
  await expect(source.locator(".cm-linked")).toContainText("sin(radius");

  // At the lower left corner the radius is nearly zero, and at the upper right it is over one.
  await lens.tab("Preview").click();
  const corners = [
    [0, 0],
    [479, 269],
  ];
  await expect
    .poll(async () => (await lens.pixels(corners)).map(([, green, blue]) => [green > 5, blue]))
    .toEqual([
      [false, 255],
      [true, 255],
    ]);

  await lens.pick("Entry point", "spread");
  expect(await lens.text(lens.ir)).toContain("shader vert");
  await lens.button("Share").click();
  const link = await page.getByLabel("Share link").inputValue();
  const assembly = await lens.text(lens.assembly);
  await page.evaluate(() => [localStorage, sessionStorage].map((storage) => storage.clear()));
  await page.goto("about:blank");
  await page.goto(link);
  expect(await lens.text(lens.assembly)).toBe(assembly);
  await page.reload();
  expect(await lens.text(lens.assembly)).toBe(assembly);

  await lens.tab("Export").click();
  await lens.pick("Output", "asm");
  const [download] = await Promise.all([page.waitForEvent("download"), lens.button("Download glow.spv").click()]);
  writeFileSync(test.info().outputPath("glow.spv"), readFileSync(await download.path()));
  const [, ...args] = (await page.getByTestId("command").textContent()).split(" ");
  expect(shaderlens(args)).toBe(assembly);
});

test("modules without source show their disassembly, and a new build can be compared", async ({ lens, page }) => {
  const vertex = plainModule("first", "vert", "y = x; gl_Position = x;");
  await lens.drop(lens.source, [vertex, plainModule("second.spv", "frag", "y = sqrt(x);")]);
  const source = page.getByRole("textbox", { name: "SPIR-V" });
  await expect(lens.tab("first.spv")).toBeVisible();
  await expect(lens.ir).toContainText("shader vert");
  await lens.tab("second.spv").click();
  await line(lens.assembly, "v_sqrt_f32").first().click();
  await expect(source.locator(".cm-linked")).toContainText("Sqrt");
  const before = await lens.text(lens.assembly);

  await lens.tab("Compare").click();
  await lens.button("Pin this result").click();
  await lens.drop(source, [plainModule("second.spv", "frag", "y = exp2(x);")]);
  await expect(lens.notice).toContainText("Replaced second.spv.");
  await expect(lens.pane("Compare")).toContainText("Changed: the source.");
  await expect(lens.pane("Compare").getByRole("status")).toContainText(/differ/i);
  await lens.button("Undo").click();
  expect(await lens.text(lens.assembly)).toBe(before);

  await lens.button("Rename or remove the file").click();
  await page.getByLabel("Name", { exact: true }).fill("third.frag");
  await expect(lens.button("Rename")).toBeDisabled();
  await page.getByLabel("Name", { exact: true }).fill("third.spv");
  await lens.button("Rename").click();
  await expect(lens.tab("third.spv")).toBeVisible();
  expect(await lens.text(lens.assembly)).toContain("v_sqrt_f32");
});

test("HLSL, Slang and a damaged module each get one message", async ({ lens, page }) => {
  const editor = page.locator("lens-source");
  const messages = lens.diagnostics.getByRole("listitem");
  const text = (name, text) => ({ name, buffer: Buffer.from(text) });
  await lens.drop(editor, [text("common.hlsli", ""), text("a.hlsl", "[numthreads(1, 1, 1)] void main() {}")]);
  await expect(messages).toHaveText([/dxc -spirv .*-fspv-debug=source/]);
  await lens.drop(editor, [text("glow.slang", GLOW_SOURCE)]);
  await expect(messages).toHaveText([/slangc .*-g2/]);
  await lens.drop(editor, [{ name: "cut.spv", buffer: GLOW.buffer.subarray(0, 400) }]);
  await expect(messages).toHaveText([/cut short.* word \d+ of cut\.spv/]);

  // Headers that both languages can read are often shared with GLSL.
  await lens.drop(editor, [text("a.frag", '#version 450\n#include "one.hlsl"\nout float y; void main() { y = ONE; }')]);
  await expect(messages).toHaveText([/one\.hlsl/]);
  await lens.drop(editor, [text("one.hlsl", "#define ONE 1.0")]);
  await expect(lens.status).toContainText("Compiled in");
});

test("the element takes a module by address, and from the embed code and the iframe", async ({ lens, page, site }) => {
  await lens.drop(lens.source, [GLOW]);
  await expect(page.getByRole("textbox", { name: "Slang" })).toBeVisible();
  const ir = await lens.text(lens.ir);
  await lens.tab("Export").click();
  const codes = ['<shader-lens src="glow.spv"></shader-lens>', '<shader-lens data-base64="?"></shader-lens>'];
  for (const what of ["embed code", "iframe"]) {
    await lens.button(`Copy ${what}`).click();
    await expect(lens.notice).toContainText(what);
    codes.push(await lens.clipboard());
  }
  await page.route(`${site}host.html`, (route) => route.fulfill({ contentType: "text/html", body: codes.join("") }));
  await page.route(`${site}glow.spv`, (route) => route.fulfill({ body: GLOW.buffer }));
  await page.goto(`${site}host.html`);

  const [byAddress, damaged, inline] = await page.locator("shader-lens").all();
  await expect(damaged.getByRole("alert")).toContainText("not base64");
  for (const element of [byAddress, inline, page.frameLocator("iframe").locator("shader-lens")]) {
    await element.scrollIntoViewIfNeeded();
    await expect.poll(() => textOf(element.locator("lens-listing"))).toBe(ir);
    await expect.poll(() => textOf(element.locator("lens-source"))).toBe(GLOW_SOURCE);
  }
  await inline.getByRole("combobox", { name: "Entry point" }).selectOption("spread");
  await expect.poll(() => textOf(inline.locator("lens-listing"))).toContain("shader vert");
});
