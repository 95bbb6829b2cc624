import { readFileSync } from "node:fs";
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
    await lens.option(name).uncheck();
    expect(await lens.text(lens.ir)).toContain(op);
    expect(await lens.text(lens.assembly)).not.toBe(assembly);
    await lens.option(name).check();
    expect(await lens.text(lens.assembly)).toBe(assembly);
  }
}

test("the named toggles change the first example, and a shader that is typed", async ({ lens }) => {
  await test.step("opens on an example that both named toggles change", async () => {
    await expect(lens.xfb.getByRole("row", { name: /16 8 nextHeat uvec2/ })).toBeVisible();
    await expect(lens.assembly).toContainText(/\d+ VGPR/);
    await flipNamedToggles(lens);
  });

  await test.step("compiles a shader as it is typed", async () => {
    await lens.paste(TYPED.slice(0, -12));
    await lens.page.keyboard.type(TYPED.slice(-12));
    await lens.settle();
    await expect(lens.status).toContainText("Compiled in");
    await expect(lens.ir).toContainText("uvec3 typed");
    await expect(lens.xfb).toContainText("stride 20");
    await flipNamedToggles(lens);
  });
});

test("each kind of option can be found, shown and changed", async ({ lens, page }) => {
  const dialog = page.getByRole("dialog", { name: "Options" });
  const changes = {
    lower_tg4_broadcom_swizzle: (entry) => entry.getByRole("checkbox").uncheck(),
    lower_doubles_options: (entry) => entry.getByLabel("ddiv").check(),
    ballot_bit_size: (entry) => entry.getByRole("combobox").selectOption("64"),
    max_unroll_iterations: (entry) =>
      entry
        .getByRole("spinbutton")
        .fill("8")
        .then(() => page.keyboard.press("Tab")),
  };
  for (const [name, change] of Object.entries(changes)) {
    const entry = dialog.getByRole("group", { name: `About ${name}`, exact: true });
    await lens.button("All options…").click();
    await dialog.getByRole("searchbox").fill(name);
    await lens.button("Show me", entry).click();
    await expect(lens.pane("Compare")).toContainText(`Changed: ${name}.`);
    const before = await lens.text(lens.ir);
    await lens.button("All options…").click();
    await change(entry);
    await lens.button("Close", dialog).click();
    expect(await lens.text(lens.ir), name).not.toBe(before);
  }
  await expect(lens.option("max_unroll_iterations")).toHaveValue("8");
});

test("a number that is being typed outlasts an answer from the compiler", async ({ lens, page }) => {
  const dialog = page.getByRole("dialog", { name: "Options" });
  const field = dialog.getByRole("spinbutton", { name: "max_unroll_iterations", exact: true });
  const remarks = dialog.getByText("changed nothing");
  const release = await lens.holdCompiler("idleOptions");
  await lens.button("All options…").click();
  await field.fill("8");
  await expect(remarks).toHaveCount(0);
  await release();
  await expect(remarks).not.toHaveCount(0);
  await expect(field).toHaveValue("8");
  await field.press("Tab");
  expect((await lens.workspace()).options).toEqual({ max_unroll_iterations: 8 });
});

test("a refused number stays to be corrected, and then gives way to the one that holds", async ({ lens, page }) => {
  const dialog = page.getByRole("dialog", { name: "Options" });
  const field = dialog.getByRole("spinbutton", { name: "max_unroll_iterations", exact: true });
  await lens.button("All options…").click();
  const held = await field.inputValue();
  await field.fill("-1");
  await field.press("Tab");
  await expect(field).toBeFocused();
  await expect(field).toHaveValue("-1");
  await field.press("Tab");
  await expect(field).toHaveValue(held);
  expect((await lens.workspace()).options).toEqual({});
});

test("the preset and wave pickers reach the compiler", async ({ lens }) => {
  await expect(lens.page.getByRole("combobox", { name: "Preset" })).toHaveValue("radv");
  await lens.pick("Preset", "lower-none");
  await expect(lens.option("lower_hadd")).not.toBeChecked();
  expect(await lens.text(lens.ir)).toContain("uhadd");
  await lens.open("Ray marching");
  const wave32 = await lens.text(lens.assembly);
  await lens.pick("Wave", "64");
  expect(await lens.text(lens.assembly)).not.toBe(wave32);
});

test("every example compiles, and fills the pane that it opens on", { tag: "@release" }, async ({ lens, page }) => {
  await lens.button("Open…").click();
  await expect(page.getByRole("dialog")).toBeVisible();
  const titles = await page.locator(".choice span:first-child").allTextContents();
  await page.keyboard.press("Escape");
  expect(titles.length).toBeGreaterThanOrEqual(20);
  for (const title of titles) {
    await lens.button("Open…").click();
    await page.locator(".choice", { has: page.getByText(title, { exact: true }) }).click();
    expect(await lens.text(lens.assembly), title).toMatch(/s_endpgm|\bEOT\b|\bEXIT\b/);
    await expect(page.locator(".docked").locator("table, canvas, ol").first(), title).toBeVisible();
    await expect(page.getByRole("list", { name: "Diagnostics" }), title).toBeHidden();
    await expect(page.getByText("No line differs"), title).toBeHidden();
  }
});

test("built-ins are completed, with their signatures", async ({ lens, page }) => {
  // With the clock stopped, Tab comes in the very instant that the list opens.
  await page.clock.setFixedTime(Date.now());
  await lens.paste("#version 450\nin float x; out float y;\nvoid main() { y = ");
  await page.keyboard.type("smoo");
  await expect(page.getByRole("option", { name: /^smoothstep/ })).toBeVisible();
  await page.keyboard.type("ths");
  await expect(page.getByRole("option", { name: /^smooth$/ })).toBeHidden();
  await page.keyboard.press("Tab");
  await expect(lens.source).toContainText("y = smoothstep");
  await page.keyboard.type("(0.0, ");
  await expect(page.locator(".cm-note")).toContainText("vecN smoothstep(float, float, vecN)");
  await page.keyboard.type("1.0, x); }");
  await expect(lens.diagnostics).toBeHidden();
});

test("Escape and Tab leave the editor while text is selected", async ({ lens, page }) => {
  const before = await lens.source.textContent();
  for (const key of ["ControlOrMeta+Home", "Shift+End", "Escape"]) await lens.source.press(key);
  await page.keyboard.press("Tab");
  await expect(lens.source).not.toBeFocused();
  expect(await lens.source.textContent()).toBe(before);
});

test("no press of Step is lost while the first is being answered", async ({ lens }) => {
  await lens.open("Divergence");
  await lens.button("Step").evaluate(async (button) => {
    for (const _ of [0, 1, 2]) {
      button.click();
      await button.getRootNode().host.updateComplete;
    }
  });
  await expect(lens.pane("Run").getByRole("status")).toContainText("after 2;");
});

test("Passes goes on to the machine code, and the back end's passes can be skipped", async ({ lens }) => {
  const pane = await lens.show("Passes");
  const backEnd = pane.getByRole("list", { name: "Back end" });
  const common = pane.getByRole("list", { name: "Optimisation and lowering" });
  const diff = pane.locator("lens-diff");
  await common.getByRole("button").last().click();
  const endOfCommon = await diff.evaluate(({ afterText }) => afterText);
  await backEnd.getByRole("button").first().click();
  expect(await diff.evaluate(({ beforeText }) => beforeText)).toBe(endOfCommon);

  await lens.button(/^amd_select/, backEnd).click();
  await expect(lens.button("Skip this pass")).toBeHidden();
  await expect(lens.button("Edit this IR")).toBeHidden();
  await lens.button(/^amd_insert_hints/, backEnd).click();
  await expect(pane.locator(".cm-added span", { hasText: /^s_delay_alu$/ }).first()).toBeVisible();
  await lens.button("Skip this pass").click();
  await expect.poll(() => lens.text(lens.assembly)).not.toContain("s_delay_alu");
});

test("an opcode is explained under the name that the listing gives it", async ({ lens, page }) => {
  await lens.open("Ray marching");
  const position = (await lens.text(lens.assembly)).indexOf("v_dual_mul_f32");
  expect(position).toBeGreaterThan(0);
  await lens.assembly
    .locator("lens-listing")
    .evaluate(({ view }, at) => view.dispatch({ selection: { anchor: at }, userEvent: "select" }), position);
  await expect(page.locator(".explanation")).toContainText(/^v_dual_\w+ [A-Z].*Vector unit/);
});

test("pasted code is compiled as what it is", async ({ lens, page }) => {
  await test.step("a pasted shader brings its stage", async () => {
    await lens.paste("void mainImage(out vec4 c, vec2 p) { c = vec4(p, iTime, 1); }");
    await expect(page.getByRole("tab", { name: "particles.frag" })).toBeVisible();
    await expect(lens.status).toContainText("Compiled in");
  });

  await test.step("a WGSL module offers its entry points", async () => {
    await lens.paste(`@group(0) @binding(0) var<storage, read_write> x: f32;
    @compute @workgroup_size(1) fn sine() { x = sin(x); }
    @compute @workgroup_size(1) fn root() { x = sqrt(x); }`);
    await lens.pick("Entry point", "root");
    expect(await lens.text(lens.assembly)).toContain("v_sqrt_f32");
    await lens.pick("Entry point", "sine");
    expect(await lens.text(lens.assembly)).toContain("v_sin_f32");
  });
});

test("a pane can be resized by pointer and by keyboard", async ({ lens, page }) => {
  const edge = page.getByRole("separator", { name: "Size of the source" });
  const width = async () => (await lens.pane("Source").boundingBox()).width;
  await edge.dragTo(page.locator("main"), { targetPosition: { x: 720, y: 300 } });
  expect(await width()).toBeCloseTo(720, -1);
  await lens.press(edge, "ArrowLeft");
  await page.reload();
  expect(await width()).toBeCloseTo(720 - 0.03 * 1440, -1);
});

test("outputs can be downloaded, and the command line follows the settings", async ({ lens, page }) => {
  await lens.option("lower_hadd").uncheck();
  await lens.settle();
  const pane = await lens.show("Export");
  await expect(pane.getByTestId("command")).toHaveText(
    "shaderlens compile particles.vert --emit glsl --set lower_hadd=false",
  );
  const starts = {
    "SPIR-V": "\x03\x02\x23\x07",
    Assembly: "; gfx1100",
    IR: "shaderlens_ir 1",
    "Feedback layout": '{\n  "buffers"',
    MSL: "// language: metal",
  };
  await expect.poll(() => lens.text(pane)).toContain("void main");
  for (const [output, start] of Object.entries(starts)) {
    const before = await lens.text(pane);
    await lens.pick("Output", output);
    await expect.poll(() => lens.text(pane)).not.toBe(before);
    const [file] = await Promise.all([page.waitForEvent("download"), lens.button("Download").click()]);
    expect(readFileSync(await file.path(), "latin1").slice(0, start.length)).toBe(start);
  }
  await lens.show("Transform feedback");
  await lens.xfb.getByLabel("Varyings").fill("it's $(x)");
  await lens.show("Export");
  await expect(pane.getByTestId("command")).toContainText(String.raw`--xfb-varyings 'it'\''s,$(x)'`);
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
  await lens.option("lower_hadd").uncheck();
  await lens.settle();
  await lens.source.locator(".cm-line", { hasText: "umulExtended" }).click();
  await expect(lens.ir.locator(".cm-linked", { hasText: "umul_high" })).toBeInViewport();
  await expect(lens.assembly.locator(".cm-linked", { hasText: "v_mul_hi_u32" })).toBeInViewport();
  await lens.ir.locator(".cm-line", { hasText: "uhadd" }).hover();
  await expect(lens.source.locator(".cm-linked")).toContainText("average(");
});

test("the byte map is to scale and follows the list of varyings", async ({ lens, page }) => {
  await lens.open("WebGL 2 feedback");
  await page.getByRole("textbox", { name: "Varyings" }).fill("nextAge gl_SkipComponents2 nextVelocity");
  await lens.settle();
  const age = await lens.xfb.getByTitle("nextAge, bytes 0 to 3").boundingBox();
  const velocity = await lens.xfb.getByTitle("nextVelocity, bytes 12 to 23").boundingBox();
  expect(velocity.width / age.width).toBeCloseTo(3, 0);
  expect((velocity.x - age.x) / age.width).toBeCloseTo(3, 0);
  await expect(lens.xfb.getByTitle("Gap, bytes 4 to 11: skipped")).toBeVisible();

  await page.getByRole("tab", { name: "Resources" }).click();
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
  await lens.option("lower_hadd").uncheck();
  await expect(lens.diagnostics).toContainText("the compiler crashed: broken on purpose");
  await lens.option("lower_mul_2x32_64").uncheck();
  await expect(lens.diagnostics).toBeHidden();
  expect(await lens.text(lens.ir)).toContain("uhadd");
});

test("a worker that hangs is replaced, with a message or by the next edit", async ({ lens, page }) => {
  const hang = async (worker) =>
    worker.evaluate(() => {
      TextDecoder.prototype.decode = () => {
        for (;;);
      };
    });
  await hang(page.workers()[0]);
  await lens.option("lower_hadd").uncheck();
  await lens.option("lower_mul_2x32_64").uncheck();
  expect(await lens.text(lens.ir)).toContain("umul_2x32_64");

  await page.clock.install();
  // The worker that was ended may still be listed.
  await Promise.allSettled(page.workers().map(hang));
  await lens.option("lower_hadd").check();
  await page.clock.fastForward(31_000);
  await expect(lens.diagnostics).toContainText("gave no answer in 30 seconds");
  await expect(lens.source).toContainText("umulExtended");
});

test("only the lines in sight of a long listing are drawn", { tag: "@release" }, async ({ lens }) => {
  const steps = Array.from({ length: 4500 }, (_, step) => `    v = v.yzwx * v + ${step}.5; // step`);
  await lens.paste(`#version 450\nin vec4 p;\nvoid main() {\nvec4 v = p;\n${steps.join("\n")}\ngl_Position = v;\n}`);
  expect((await lens.text(lens.ir)).split("\n").length).toBeGreaterThan(30_000);
  await lens.source.press("ArrowUp");
  await expect(lens.ir.locator(".cm-linked", { hasText: "store" })).toBeInViewport();
  expect(await lens.page.locator(".cm-line").count()).toBeLessThan(1000);
});

test("a phone shows one pane at a time, and nothing overflows", async ({ lens, page }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await expect(lens.assembly).toContainText("VGPR");
  await expect(lens.ir).toBeHidden();
  for (const tab of await page.getByRole("tablist", { name: "Panes" }).getByRole("tab").all()) {
    await tab.click();
    await expect(lens.pane(await tab.textContent())).toBeVisible();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  }
});
