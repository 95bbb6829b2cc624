import { expect } from "@playwright/test";
import { test } from "./playground.js";

const TYPED = `#version 450
#extension GL_INTEL_shader_integer_functions2 : require
in uvec2 a; layout(xfb_offset = 8) out uvec3 typed;
void main() {
typed.x = average(a.x, a.y);
umulExtended(a.x, a.y, typed.y, typed.z);
}`;

async function flipNamedToggles(lens) {
  for (const [name, op] of [
    ["lower_hadd", "uhadd"],
    ["lower_mul_2x32_64", "umul_2x32_64"],
  ]) {
    const assembly = await lens.text(lens.assembly);
    expect(await lens.text(lens.ir)).not.toContain(op);
    await lens.page.getByLabel(name).uncheck();
    expect(await lens.text(lens.ir)).toContain(op);
    expect(await lens.text(lens.assembly)).not.toBe(assembly);
    await lens.page.getByLabel(name).check();
    expect(await lens.text(lens.assembly)).toBe(assembly);
  }
}

test("opens on an example that both named toggles change", async ({ lens }) => {
  await expect(lens.xfb.getByRole("row", { name: /16 8 nextHeat uvec2/ })).toBeVisible();
  await expect(lens.assembly).toContainText(/\d+ VGPR/);
  await flipNamedToggles(lens);
});

test("compiles a shader as it is typed", async ({ lens }) => {
  await lens.type(TYPED);
  await expect(lens.status).toContainText("Compiled in");
  await expect(lens.ir).toContainText("uvec3 typed");
  await expect(lens.xfb).toContainText("stride 20");
  await flipNamedToggles(lens);
});

test("each kind of option can be found, shown and changed", async ({ lens, page }) => {
  await page.getByRole("button", { name: "All options" }).click();
  const dialog = page.getByRole("dialog", { name: "Options" });
  const changes = {
    lower_tg4_broadcom_swizzle: (entry) => entry.getByRole("checkbox").check(),
    lower_doubles_options: (entry) => entry.getByLabel("ddiv").uncheck(),
    ballot_bit_size: (entry) => entry.getByRole("combobox").selectOption("32"),
    max_unroll_iterations: (entry) =>
      entry
        .getByRole("spinbutton")
        .fill("0")
        .then(() => page.keyboard.press("Tab")),
  };
  // What is behind the dialog has no role while that is open.
  const ir = async () => {
    await expect(page.locator("main")).toHaveAttribute("aria-busy", "false");
    return page.locator('lens-listing[label="IR"]').evaluate((listing) => listing.view.state.doc.toString());
  };
  for (const [name, change] of Object.entries(changes)) {
    await dialog.getByRole("searchbox").fill(name);
    const entry = dialog.getByRole("group", { name: `About ${name}`, exact: true });
    await entry.getByRole("button", { name: "Show me" }).click();
    const before = await ir();
    await change(entry);
    expect(await ir(), name).not.toBe(before);
  }
  await dialog.getByRole("button", { name: "Close" }).click();
  await expect(page.getByLabel("max_unroll_iterations")).toHaveValue("0");
  await expect(lens.status).toContainText("Compiled in");
});

test("the preset and wave pickers reach the compiler", async ({ lens, page }) => {
  await lens.pick("Preset", "lower-none");
  await expect(page.getByLabel("lower_hadd")).not.toBeChecked();
  expect(await lens.text(lens.ir)).toContain("uhadd");
  await lens.pick("Example", "Ray marching");
  const wave32 = await lens.text(lens.assembly);
  await lens.pick("Wave", "64");
  expect(await lens.text(lens.assembly)).not.toBe(wave32);
});

test("every example compiles, and undo brings back what it replaced", async ({ lens, page }) => {
  const examples = await page.getByRole("combobox", { name: "Example" }).getByRole("option").allTextContents();
  expect(examples.length).toBeGreaterThan(2);
  for (const example of examples) {
    await lens.paste("// mine");
    await lens.pick("Example", example);
    await expect(lens.diagnostics, example).toBeHidden();
    expect(await lens.text(lens.assembly), example).toContain("s_endpgm");
    await lens.source.press("ControlOrMeta+z");
    await expect(lens.source).toHaveText("// mine");
  }
});

test("an error is underlined and listed, as text, over the last good output", async ({ lens, page }) => {
  const ir = await lens.text(lens.ir);
  await lens.paste("#version 450\nvoid main() { gl_Position = missing; }");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("missing");
  await expect(lens.status).toContainText("last good output");
  expect(await lens.text(lens.ir)).toBe(ir);

  await lens.diagnostics.getByRole("button", { name: /error 2:29/ }).click();
  await page.keyboard.type("vec4(1)");
  await expect(lens.diagnostics).toBeHidden();

  await page.getByRole("textbox", { name: "Varyings" }).fill("<img/src=x>");
  await expect(lens.diagnostics).toContainText("<img/src=x>");
  await expect(page.locator("lens-diagnostics img")).toHaveCount(0);
});

test("source, IR and assembly light one another up", async ({ lens }) => {
  await lens.page.getByLabel("lower_hadd").uncheck();
  await lens.settle();
  await lens.source.locator(".cm-line", { hasText: "umulExtended" }).click();
  await expect(lens.ir.locator(".cm-linked", { hasText: "umul_high" })).toBeInViewport();
  await expect(lens.assembly.locator(".cm-linked", { hasText: "v_mul_hi_u32" })).toBeInViewport();
  await lens.ir.locator(".cm-line", { hasText: "uhadd" }).hover();
  await expect(lens.source.locator(".cm-linked")).toContainText("average(");
});

test("the byte map is to scale and follows the list of varyings", async ({ lens, page }) => {
  await lens.pick("Example", "WebGL 2 feedback");
  await page.getByRole("textbox", { name: "Varyings" }).fill("nextAge gl_SkipComponents2 nextVelocity");
  await lens.settle();
  const age = await lens.xfb.getByTitle("nextAge, bytes 0 to 3").boundingBox();
  const velocity = await lens.xfb.getByTitle("nextVelocity, bytes 12 to 23").boundingBox();
  expect(velocity.width / age.width).toBeCloseTo(3, 0);
  expect((velocity.x - age.x) / age.width).toBeCloseTo(3, 0);
  await expect(lens.xfb.getByTitle("Gap, bytes 4 to 11: skipped")).toBeVisible();

  await page.getByRole("button", { name: "Resources" }).click();
  await expect(page.getByRole("row", { name: /12 4 timeStep float/ })).toBeVisible();
});

test("the result of an earlier edit is never shown", async ({ lens, page }) => {
  const seen = await page.locator("lens-source").evaluate(async (editor) => {
    const seen = new Set();
    const listing = editor.getRootNode().querySelector("lens-listing");
    const before = listing.text;
    listing.addController({ hostUpdate: () => listing.text === before || seen.add(/\w+Output/.exec(listing.text)[0]) });
    for (const name of ["firstOutput", "secondOutput", "lastOutput"]) {
      const insert = `#version 450\nout float ${name};\nvoid main() { ${name} = 1.0; }`;
      editor.view.dispatch({ changes: { from: 0, to: editor.view.state.doc.length, insert } });
    }
    while (!seen.has("lastOutput")) await new Promise(requestAnimationFrame);
    return [...seen];
  });
  expect(seen).toEqual(["lastOutput"]);
  await expect(lens.ir).toContainText("lastOutput");
});

test("a crash is a diagnostic, and the next edit has a new worker", async ({ lens, page }) => {
  // Makes the module throw part-way through a compile, as its panic hook does.
  await page.workers()[0].evaluate(() => {
    TextDecoder.prototype.decode = () => {
      throw new Error("broken on purpose");
    };
  });
  await page.getByLabel("lower_hadd").uncheck();
  await expect(lens.diagnostics).toContainText("the compiler crashed: broken on purpose");
  await page.getByLabel("lower_mul_2x32_64").uncheck();
  await expect(lens.diagnostics).toBeHidden();
  expect(await lens.text(lens.ir)).toContain("uhadd");
});

test("only the lines in sight of a long listing are drawn", async ({ lens }) => {
  const steps = Array.from({ length: 3000 }, (_, step) => `    v = v.yzwx * v + ${step}.5; // step`);
  await lens.paste(`#version 450\nin vec4 p;\nvoid main() {\nvec4 v = p;\n${steps.join("\n")}\ngl_Position = v;\n}`);
  expect((await lens.text(lens.ir)).split("\n").length).toBeGreaterThan(10_000);
  await lens.source.press("ArrowUp");
  await expect(lens.ir.locator(".cm-linked", { hasText: "store" })).toBeInViewport();
  expect(await lens.page.locator(".cm-line").count()).toBeLessThan(1000);
});

test("a phone shows one pane at a time, and nothing overflows", async ({ lens, page }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await expect(lens.assembly).toBeHidden();
  await expect(lens.ir).toBeVisible();
  await page.getByRole("button", { name: "Assembly" }).click();
  await expect(lens.assembly).toContainText("VGPR");
  await expect(lens.ir).toBeHidden();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});
