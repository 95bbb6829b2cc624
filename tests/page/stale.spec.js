// Nothing that describes an earlier input passes for current.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

async function breakSource(lens) {
  await lens.source.press("ControlOrMeta+End");
  await lens.page.keyboard.type("@");
}

test("no verdict is given on source that does not compile", async ({ lens }) => {
  const pane = await lens.show("Compare");
  await lens.button("Pin this result").click();
  await expect(pane).toContainText("Same results");
  await breakSource(lens);
  await expect(lens.status).toContainText("error");
  await expect(pane).not.toContainText("Same results");
  await expect(pane).toContainText("does not compile");
});

test("no verdict is given on source that is still being compiled", async ({ lens }) => {
  const pane = await lens.show("Passes");
  await lens.button("Verify each pass").click();
  await expect(pane).toContainText("Same results");
  await lens.holdCompiler();
  await breakSource(lens);
  await expect(pane).not.toContainText("Same results");
});

test("a line's cost goes with the text that it describes", async ({ lens, page }) => {
  await lens.source.locator(".cm-line", { hasText: "umulExtended" }).click();
  await expect(page.locator(".explanation")).toContainText("costs");
  const figure = lens.pane("Source").getByTitle("costs").first();
  await expect(figure).toBeVisible();
  await lens.holdCompiler();
  await page.keyboard.press("ControlOrMeta+/");
  await expect(page.locator(".explanation")).not.toContainText("costs");
  await expect(figure).toBeHidden();
});

test("the Share link goes with the workspace that it holds", async ({ lens, page }) => {
  for (const change of [() => lens.option("lower_hadd").uncheck(), () => lens.open("Feedback padding")]) {
    await lens.button("Share").click();
    await expect(page.getByLabel("Share link")).toBeVisible();
    await change();
    await expect(page.getByLabel("Share link")).toBeHidden();
  }
});

test("a job's error goes with the job and the source that made it", async ({ lens }) => {
  await lens.paste("#version 450\nin int count;\nvoid main() { gl_Position = vec4(count); }");
  const pane = await lens.show("Run");
  const errors = pane.getByRole("list", { name: "Diagnostics" });
  await pane.getByLabel("count").fill("1.5");
  await expect(errors).toContainText("1.5");
  await breakSource(lens);
  await expect(lens.status).toContainText("error");
  await expect(errors).toBeHidden();

  await lens.page.keyboard.press("Backspace");
  await expect(errors).toContainText("1.5");
  await lens.holdCompiler();
  await pane.getByLabel("count").fill("2");
  await expect(errors).toBeHidden();
});

test("a run that gives no answer leaves its fields in reach", async ({ lens, page }) => {
  await lens.open("Divergence");
  const pane = lens.pane("Run");
  await expect(pane.getByRole("table")).toBeVisible();
  await page.clock.install();
  const release = await lens.holdCompiler("run");
  await pane.getByLabel("Numbers").fill("5");
  await page.waitForFunction(() => window.heldCalls.length > 0);
  await page.clock.fastForward(31_000);
  await expect(pane).toContainText("gave no answer");
  await release();
  await expect(pane.getByLabel("Numbers")).toBeVisible();
  await pane.getByLabel("Numbers").fill("1 2 3 6 7 27 8 4");
  await expect(pane.getByRole("cell", { name: "0 1 7 8 16 111 3 2" })).toBeVisible();
});

test("an earlier program's output cannot be exported as this one's", async ({ lens }) => {
  await lens.show("Export");
  await expect(lens.button("Download")).toBeEnabled();
  await breakSource(lens);
  await expect(lens.status).toContainText("error");
  await expect(lens.button("Download")).toBeDisabled();
});
