// The page on sm86, whose back end and emulator come in a module of their own.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

const PRODUCT = `#version 450
layout(local_size_x = 32) in;
buffer Pairs { uvec2 pairs[32]; };
void main() {
  uvec2 pair = pairs[gl_LocalInvocationID.x];
  umulExtended(pair.x, pair.y, pair.y, pair.x);
  pairs[gl_LocalInvocationID.x] = pair;
}`;

const picker = (page, name) => page.getByRole("combobox", { name, exact: true });

async function mnemonics(lens) {
  const found = (await lens.text(lens.assembly)).matchAll(/^\s+(?:@\S+ +)?([A-Z][\w.]*)/gm);
  return Array.from(found, ([, mnemonic]) => mnemonic);
}

async function compute(lens) {
  await lens.drop(lens.source, [{ name: "a.comp", type: "text/plain", buffer: Buffer.from(PRODUCT) }]);
  await expect(lens.tab("a.comp")).toBeVisible();
  await lens.pick("Target", "sm86");
}

test("`lower_mul_2x32_64` shows the price of `IMAD.WIDE`, and the listing is explained", async ({ lens, page }) => {
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await compute(lens);
  expect(requested.filter((url) => /nvidia.*\.wasm$/.test(url))).toHaveLength(1);
  await expect(picker(page, "Preset")).toHaveValue("nak");
  expect(await lens.text(lens.assembly)).toMatch(/in the manner of .*open driver/i);
  await expect(lens.assembly.locator(".caption")).toContainText(/sm86\s+\d+ instr.*\d+ registers.*\d+ warps/);

  await lens.option("lower_mul_2x32_64").uncheck();
  const native = await mnemonics(lens);
  expect(native).toContain("IMAD.WIDE.U32");
  await expect(lens.assembly.getByTitle(/^Live after it: \d+ registers?/).first()).toBeVisible();
  await expect(lens.pane("Source").getByTitle(/^Line 6 costs \d+ instructions?\.$/)).toBeVisible();
  // The line is indented by four characters.
  await lens.assembly
    .locator(".cm-line", { hasText: "IMAD.WIDE" })
    .first()
    .hover({ position: { x: 70, y: 8 } });
  await expect(page.locator(".cm-note")).toContainText("Multiplies two words to 64 bits");

  await lens.option("lower_mul_2x32_64").check();
  const lowered = await mnemonics(lens);
  expect(lowered).not.toContain("IMAD.WIDE.U32");
  expect(lowered.length).toBeGreaterThan(native.length);
});

test("the emulator runs, steps and verifies the code", async ({ lens, page }) => {
  await compute(lens);
  const pane = await lens.show("Run");
  const results = pane.getByLabel("Results");
  await expect(results).toContainText("pairs");
  const interpreted = await results.innerText();

  await lens.button("Step").click();
  await expect(picker(page, "Engine")).toHaveValue("sm86");
  await expect(pane.getByRole("table", { name: "Lanes" }).getByRole("row", { name: /^active( 1){32}$/ })).toBeVisible();
  await expect(lens.assembly.locator(".cm-current")).toBeVisible();
  await lens.button("Finish").click();
  await expect.poll(() => results.innerText()).toBe(interpreted);

  const passes = await lens.show("Passes");
  await lens.button("Verify each pass").click();
  await expect(passes).toContainText("4 of 4 jobs agree");
});
