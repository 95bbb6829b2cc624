// Shrinking a shader that the compiler gets wrong. No such shader is known, so the worker's answers are falsified.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

const SHADER = `#version 450
in vec4 v; out vec4 colour;
float unused(float x) { return x * 2.0; }
void main() { if (v.x > 0.0) { colour = vec4(tan(v.y) + cos(v.z)); } else { discard; } }`;

/** From now on a call of `method` on a text with `tan(` in it gets `reply`. */
function falsify(page, method, reply) {
  return page.evaluate(
    ({ method, reply }) => {
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (call) {
        const isHit = call.method.toLowerCase().endsWith(method) && call.args[0].sources[0].text.includes("tan(");
        if (isHit) setTimeout(() => this.onmessage({ data: reply }));
        else post.call(this, call);
      };
    },
    { method, reply },
  );
}

test("a difference that Verify finds is reduced, and a crash can be", async ({ lens, page }) => {
  const differs = { stage: "frag", verdict: "differs", detail: "made up", pass: "opt_algebraic", job: null };
  await falsify(page, "verify", { result: { ok: false, diagnostics: [], stages: [differs] } });
  await lens.load({ files: [{ name: "a.frag", text: SHADER }], pane: "passes" });
  await lens.button("Verify each pass").click();
  await lens.press(lens.button("Reduce"));
  await expect(page.getByText("This is the smallest shader")).toBeVisible();
  const reduced = await page.getByRole("group", { name: "Reduced shader" }).textContent();
  expect(reduced).toContain("tan(");
  expect(reduced).not.toMatch(/unused|cos|discard/);
  await lens.checkAccessibility(lens.pane("Passes"));

  await falsify(page, "compile", { crash: "made up" });
  await lens.paste(`${SHADER}\n`);
  await expect(lens.diagnostics).toContainText("the compiler crashed: made up");
  await expect(lens.button("Reduce", lens.pane("Source"))).toBeVisible();
});
