// Every target at once, and permutations. The command line is the reference for the figures.

import { execFileSync } from "node:child_process";
import { expect } from "@playwright/test";
import { test } from "./playground.js";

function stats(example, ...flags) {
  const printed = execFileSync(process.env.SHADERLENS, ["stats", "--json", `www/examples/${example}`, ...flags]);
  return String(printed)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const column = (table, number) => table.locator(`tbody td:not(.reason):nth-of-type(${number})`);

test("two targets stand side by side, and one table prices a change on all", async ({ lens, page }) => {
  await lens.press(lens.button("Second target"));
  const second = lens.pane("Second target");
  await second.getByRole("combobox", { name: "Second target" }).selectOption("sm86");
  await expect(second).toContainText("warps");
  await lens.source.locator(".cm-line", { hasText: "nextSeed >> 8" }).click();
  await expect(second.locator(".cm-linked", { hasText: "I2F" })).toBeInViewport();
  await expect(lens.assembly.locator(".cm-linked", { hasText: "v_cvt_f32_u32" })).toBeInViewport();
  await second.locator(".cm-linked", { hasText: "I2F" }).hover();
  await expect(lens.source.locator(".cm-linked")).toContainText("nextSeed >> 8");

  await lens.show("Compare");
  await lens.press(lens.tab("Pinned result"), "ArrowRight");
  const pane = lens.pane("All targets");
  const table = pane.getByRole("table");
  const before = stats("particles.vert", "--target", "all");
  await expect(column(table, 2)).toHaveText(before.map(({ instructions }) => String(instructions)));
  await expect(column(table, 1)).toHaveText(before.map(({ cost }) => String(cost)));

  await lens.press(lens.button("Pin this result"));
  await lens.source.press("ControlOrMeta+End");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.insertText("nextPosition = sin(nextPosition) / position;");
  await expect(column(table, 1)).toHaveText(before.map(() => /^hurt \d/));
  await lens.press(lens.button("Swap"));
  await expect(column(table, 1)).toHaveText(before.map(() => /^helped \d/));
  await lens.press(lens.button("Show beside: dg2"));
  await expect(second).toContainText("lanes");
  await lens.checkAccessibility(pane);
  await lens.checkAccessibility(second);

  await lens.pick("Preset", "v3d");
  await expect(page.getByRole("banner")).toContainText("No v3d target: the code is gfx1100's");
  await lens.press(lens.button("Show IR"));
  await expect(lens.ir).toBeVisible();
});

test("permutations are merged and sorted, and one can be shown", async ({ lens }) => {
  await lens.open("Every combination");
  const pane = lens.pane("Permutations");
  const defines = pane.getByLabel("Vary defines");
  await defines.fill("FOG FOG=2");
  await expect(pane).toContainText("FOG has two lists of values");
  await defines.fill(Array.from({ length: 70 }, (_, number) => `A${number}`).join(" "));
  await expect(pane).toContainText("4096");
  await defines.fill("FOG, DENSE = , 1");
  await lens.enter(pane.getByLabel("Vary constants"), "LIGHTS=4, 1,yes");
  // Without FOG, DENSE changes nothing. A value that does not fit is one error, whatever the defines are.
  await expect(pane.getByRole("status")).toHaveText("12 variants on gfx1100, 7 distinct");
  const table = pane.getByRole("table");
  await expect(table.getByRole("rowheader").first()).toHaveText(/unset, LIGHTS=4\s*FOG unset, DENSE=1, LIGHTS=4/);

  const lines = stats("variants.frag", "--vary", "FOG", "--vary", "DENSE", "--vary-spec", "0=4,1");
  const distinct = [...new Map(lines.map((line) => [line.code_hash, line.cost])).values()];
  await lens.press(lens.button("Cycles"));
  await expect(column(table, 1)).toHaveText(distinct.sort((a, b) => a - b).map(String));
  await lens.page.keyboard.press("Enter");
  await expect(column(table, 1)).toHaveText(distinct.toReversed().map(String));
  await expect(table.getByRole("row").last()).toContainText("yes does not fit");
  await lens.checkAccessibility(pane);

  const instructions = await column(table, 2).first().textContent();
  await lens.press(lens.button(/^Show/, table).first());
  await expect(lens.assembly.locator(".caption")).toContainText(`${instructions} instr.`);
});
