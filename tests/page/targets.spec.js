// The page shows whatever targets the compiler describes. A made-up one stands in for a second vendor.

import { expect } from "@playwright/test";
import { createWorkspace } from "../../www/workspace/format.ts";
import { encodeLink } from "../../www/workspace/link.ts";
import { test as base } from "./playground.js";

const metric = (name, label) => ({ name, label, summary: "", more_is_better: false, is_headline: true });

const TOY = {
  name: "toy9",
  vendor: "Toys",
  description: "A chip that does not exist",
  default_preset: "nak",
  wave_sizes: [16, 32],
  metrics: [metric("instructions", "ops"), metric("beads", "beads")],
  register_files: ["beads"],
  syntax: [
    { pattern: "#.*", role: "comment" },
    { pattern: "b\\d+", role: "vector" },
  ],
  passes: [{ name: "toy_polish", summary: "Polishes the beads." }],
};

/** In the page: the workers answer as if the compiler had the target. Its listing quotes the request. */
function addTarget(toy) {
  const toyStage = (stage, { preset = toy.default_preset, wave = toy.wave_sizes[0] }) => ({
    ...stage,
    asm: `# ${preset} ${wave}\nthread b1, b${wave}\n`,
    asm_lines: [null, null],
    asm_instructions: [{ line: 1, offset: 0 }],
    pressure: [{ file: "beads", live: [7] }],
    metrics: [
      { name: "instructions", value: 2 },
      { name: "beads", value: wave },
    ],
    stats: null,
  });
  const realRequest = (arg) =>
    arg?.target === toy.name ? { ...arg, target: undefined, wave: undefined, skip: [] } : arg;
  const withoutUndefined = (value) => JSON.parse(JSON.stringify(value));

  window.Worker = class extends Worker {
    #call;

    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data: { result } }) => {
        const { method, args } = this.#call;
        if (method === "catalogue") result.targets.push(toy);
        const compiled = { timedCompile: result?.compiled, compile: result }[method];
        if (compiled && args[0].target === toy.name)
          compiled.stages = compiled.stages.map((stage) => toyStage(stage, args[0]));
      });
    }

    postMessage(call) {
      this.#call = call;
      super.postMessage({ ...call, args: withoutUndefined(call.args.map(realRequest)) });
    }
  };
}

const test = base.extend({
  page: async ({ page }, use) => {
    await page.addInitScript(addTarget, TOY);
    await use(page);
  },
});

const picker = (page, name) => page.getByRole("combobox", { name, exact: true });

test("figures, colours, passes, engines and commands follow the target", async ({ lens, page }) => {
  await lens.show("Compare");
  await lens.button("Pin this result").click();
  await lens.pick("Target", "toy9");
  await expect(lens.assembly.locator(".caption")).toContainText(/toy9\s+2 ops · 16 beads/);
  await expect(lens.assembly.getByTitle("Live after it: 7 beads.")).toHaveText("7");
  await expect(lens.assembly.locator(".cm-line span")).toHaveText(["# nak 16", "b1", "b16"]);

  const compare = lens.pane("Compare");
  await expect(compare.getByRole("row")).toHaveText([/^Figure/, /^ops\d+2−/]);
  await expect(compare).toContainText("Changed: the target, the preset, the wave size.");
  await lens.button("Pin this result").click();
  await lens.pick("Wave", "32");
  await expect(compare.getByRole("row", { name: "beads 16 32 +16" })).toBeVisible();
  await expect(compare).toContainText("Only the numbering differs");

  await lens.show("Passes");
  await lens.pick("Skip a pass", "toy_polish");
  // No module emulates it.
  await lens.show("Run");
  await expect(picker(page, "Engine").getByRole("option")).toHaveText(["Interpreter"]);
  await expect(lens.button("Step")).toBeDisabled();
  await lens.show("Export");
  await expect(page.getByTestId("command")).toContainText("--target toy9 --wave 32 --skip toy_polish");
  await lens.button("Copy embed code").click();
  await expect.poll(() => lens.clipboard()).toContain('<shader-lens target="toy9" wave="32" skip="toy_polish">');
});

test("the preset follows the target unless it was chosen, and the wave size if it must", async ({ lens, page }) => {
  const expectSettings = async (preset, wave) => {
    await expect(picker(page, "Preset")).toHaveValue(preset);
    await expect(picker(page, "Wave")).toHaveValue(wave);
  };
  await lens.pick("Wave", "64");
  await lens.pick("Target", "toy9");
  await expectSettings("nak", "16");
  await expect(picker(page, "Wave").getByRole("option")).toHaveText(["16", "32"]);

  await lens.pick("Preset", "radv");
  await lens.pick("Wave", "32");
  await lens.pick("Target", "gfx1100");
  await lens.pick("Target", "toy9");
  await expectSettings("radv", "32");
  await page.reload();
  await expect(picker(page, "Target")).toHaveValue("toy9");
  await expectSettings("radv", "32");
});

test("the defaults that a link spells out are no choice", async ({ lens, page, site }) => {
  const files = [{ name: "old.vert", text: "void main() {}" }];
  await page.goto(site + (await encodeLink(createWorkspace({ files, preset: "radv", wave: 32 }))));
  await expect(page.getByRole("tab", { name: "old.vert" })).toBeVisible();
  await lens.pick("Target", "toy9");
  expect(await lens.text(lens.assembly)).toContain("# nak 16");
});

test("the element takes a target, and offers the others", async ({ page, site }) => {
  const link = await encodeLink(createWorkspace({ files: [{ name: "a.vert", text: "void main() {}" }] }));
  await page.goto(`${site}embed.html?target=toy9&panes=asm${link}`);
  await expect(page.getByText("2 ops · 16 beads")).toBeVisible();
  await picker(page, "Target").selectOption("gfx1100");
  await expect(page.getByText(/\d+ VGPR.*SGPR/).last()).toBeVisible();
});

base("a link to a target that this site lacks can be put right", async ({ lens, page, site }) => {
  const files = [{ name: "new.vert", text: "void main() {}" }];
  await page.goto(site + (await encodeLink(createWorkspace({ files, target: "toy9" }))));
  await expect(lens.diagnostics).toContainText("toy9");
  await lens.pick("Target", "gfx1100");
  await expect(lens.status).toContainText("Compiled in");
});
