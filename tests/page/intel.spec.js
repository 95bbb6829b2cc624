// The page on dg2, whose back end and emulator come in a module of their own.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

const AVERAGE = `#version 450
#extension GL_INTEL_shader_integer_functions2 : require
layout(local_size_x = 16) in;
buffer Pairs { uvec2 pairs[16]; };
void main() {
  uvec2 pair = pairs[gl_LocalInvocationID.x];
  pairs[gl_LocalInvocationID.x].x = averageRounded(pair.x, pair.y);
}`;

const product = (type) => `#version 450
layout(local_size_x = 16) in;
buffer Values { ${type} a[16], b[16]; };
void main() { a[gl_LocalInvocationID.x] *= b[gl_LocalInvocationID.x]; }`;

const picker = (page, name) => page.getByRole("combobox", { name, exact: true });

/** Without the `sync` instructions, which only wait. */
async function mnemonics(lens) {
  const found = (await lens.text(lens.assembly)).matchAll(/^(?:\(\S+\))? +([a-z][\w.]*) \(\d+\|M\d+\)/gm);
  return Array.from(found, ([, mnemonic]) => mnemonic);
}

async function compute(lens, text) {
  await lens.drop(lens.source, [{ name: "a.comp", type: "text/plain", buffer: Buffer.from(text) }]);
  await expect(lens.tab("a.comp")).toBeVisible();
  await lens.pick("Target", "dg2");
}

test("`lower_hadd` turns one `avg` into a longer sequence, and doubles show their cost", async ({ lens, page }) => {
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await compute(lens, AVERAGE);
  expect(requested.filter((url) => /intel.*\.wasm$/.test(url))).toHaveLength(1);
  await expect(picker(page, "Preset")).toHaveValue("intel");

  const native = await mnemonics(lens);
  expect(native.filter((mnemonic) => mnemonic === "avg")).toHaveLength(1);
  await lens.option("lower_hadd").check();
  const lowered = await mnemonics(lens);
  expect(lowered).not.toContain("avg");
  expect(lowered.length).toBeGreaterThanOrEqual(native.length + 3);

  await lens.paste(product("float"));
  const single = await mnemonics(lens);
  await lens.paste(product("double"));
  const double = await mnemonics(lens);
  expect(double.length).toBeGreaterThan(single.length + 50);
  await expect(lens.assembly.locator(".caption")).toContainText(/dg2\s+\d+ instr.*\d+ sends/);
});

test("the width is the compiler's choice until one is picked, and opcodes are explained", async ({ lens, page }) => {
  await lens.pick("Preset", "intel");
  await expect(lens.assembly.locator(".caption")).toContainText("gfx1100");
  await lens.button("Show Intel's code").click();
  await expect(picker(page, "Target")).toHaveValue("dg2");

  await compute(lens, AVERAGE);
  await expect(picker(page, "Wave").getByRole("option")).toHaveText(["8", "16", "32", "Auto: 16"]);
  await lens.pick("Wave", "8");
  expect(await lens.text(lens.assembly)).toContain("avg (8|M0)");
  await lens.pick("Wave", "auto");
  expect((await lens.workspace()).wave).toBeUndefined();

  await expect(lens.assembly.getByTitle(/^Live after it: \d+ GRFs?\.$/).first()).toBeVisible();
  await expect(lens.pane("Source").getByTitle(/^Line 7 costs \d+ instructions?\.$/)).toBeVisible();
  await lens.assembly.getByText("send.ugm").first().hover();
  await expect(page.locator(".cm-note")).toContainText("Untyped global memory");
});

test("the emulator runs, steps and verifies the code", async ({ lens, page }) => {
  await compute(lens, AVERAGE);
  const pane = await lens.show("Run");
  const results = pane.getByLabel("Results");
  await expect(results).toContainText("pairs");
  const interpreted = await results.innerText();

  await lens.button("Step").click();
  await expect(picker(page, "Engine")).toHaveValue("dg2");
  await expect(
    pane.getByRole("table", { name: "Lanes" }).getByRole("row", { name: /^enabled( 1){16}$/ }),
  ).toBeVisible();
  await expect(pane.getByRole("table", { name: "Registers" }).getByRole("rowheader").first()).toHaveText("r0");
  await expect(lens.assembly.locator(".cm-current")).toBeVisible();
  await lens.button("Finish").click();
  await expect.poll(() => results.innerText()).toBe(interpreted);

  const passes = await lens.show("Passes");
  await lens.button("Verify each pass").click();
  await expect(passes).toContainText("4 of 4 jobs agree");
});
