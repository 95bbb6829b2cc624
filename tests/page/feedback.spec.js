// Transform feedback over time.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

test("captured buffers are fed back, shown by their types and plotted", async ({ lens, page }) => {
  await lens.open("WebGL 2 feedback");
  const pane = lens.xfb;
  await pane
    .getByLabel("Varyings")
    .fill(`gl.transformFeedbackVaryings(program, ["nextPosition", 'nextVelocity', "nextAge"], mode)`);
  await lens.press(pane.getByLabel("Run vertices"), "Space");
  const fields = { position: "0 100 0", velocity: "2 0 0", age: "10 20 30", gravity: "0 -4 0", timeStep: "0.5" };
  for (const [name, text] of Object.entries(fields)) await pane.getByLabel(name, { exact: true }).fill(text);
  await lens.enter(pane.getByLabel("steps"), "4");

  // Each step takes 2 from the upward speed, and then moves by half of the speed.
  const vertex = pane.getByRole("group", { name: "Captured values" }).getByRole("row").nth(2).getByRole("cell");
  await expect(vertex).toHaveText(["1", "4 90 0", "2 -8 0", "22"]);
  const plot = pane.getByRole("img", { name: "3 particles: nextPosition.y against nextPosition.x" });
  await expect(plot.locator("text")).toHaveText(["99", "90", "1", "4"]);
  const dots = await plot.locator(".dots").getAttribute("d");
  await lens.press(pane.getByRole("slider", { name: "Step" }), "ArrowLeft");
  await expect(vertex).toHaveText(["1", "3 94 0", "2 -6 0", "21.5"]);
  await expect(plot.locator(".dots")).not.toHaveAttribute("d", dots);

  await expect(pane.getByRole("combobox", { name: "velocity from" })).toHaveValue("nextVelocity");
  await lens.press(pane.getByRole("combobox", { name: "velocity from" }), "Home");
  await expect(vertex).toHaveText(["1", "3 97 0", "2 -2 0", "21.5"]);
  await lens.checkAccessibility(pane);

  await lens.press(lens.button("Scatter 128 vertices"));
  await page.reload();
  await expect(pane.getByRole("img", { name: /^128 particles/ })).toBeVisible();
});
