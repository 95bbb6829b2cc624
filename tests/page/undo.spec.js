// No action loses the user's text or settings.

import { expect } from "@playwright/test";
import { createWorkspace } from "../../www/workspace/format.ts";
import { encodeLink } from "../../www/workspace/link.ts";
import { test } from "./playground.js";

const shader = (name) => `#version 450\nvoid main() { float ${name}; gl_Position = vec4(1); }`;

const savedTexts = (page) => page.evaluate(() => Object.values(localStorage).join());

async function removeFile(lens) {
  await lens.button("Rename or remove the file").click();
  await lens.button("Remove the file").click();
}

test("an Undo belongs to the workspace that made it", async ({ lens, page }) => {
  await lens.paste(shader("second"));
  await lens.open("Two stages and an include");
  await removeFile(lens);
  await lens.open("particles.vert");
  const tabs = page.getByRole("tablist", { name: "Files" }).getByRole("tab");
  await lens.button("Undo").click();
  await expect(tabs).toHaveText(["particles.vert"]);
  await expect(lens.source).toContainText("umulExtended");
  await lens.button("Redo").click();
  await expect(lens.source).toContainText("second");
  expect(await savedTexts(page)).toContain("second");

  await lens.open("clouds.vert, noise.glsl");
  await lens.button("Undo").click();
  await expect(tabs).toHaveText(["clouds.frag", "clouds.vert", "noise.glsl"]);
});

test("the editor's undo brings no removed file's text into another", async ({ lens }) => {
  await lens.open("Two stages and an include");
  await removeFile(lens);
  const before = await lens.workspace();
  await lens.source.press("ControlOrMeta+z");
  expect((await lens.workspace()).files).toEqual(before.files);
});

test("the editor's undo takes back a paste, with its language and its stage", async ({ lens, page }) => {
  await lens.paste("@compute @workgroup_size(1) fn main() {}");
  await expect(page.getByRole("tab", { name: "particles.wgsl" })).toBeVisible();
  await lens.source.press("ControlOrMeta+z");
  await expect(lens.source).toContainText("umulExtended");
  await expect(page.getByRole("tab", { name: "particles.vert" })).toBeVisible();
});

test("Unpin and Pin can be undone", async ({ lens }) => {
  await lens.show("Compare");
  await lens.button("Pin this result").click();
  await lens.paste(shader("pasted"));
  await lens.button("Swap").click();
  for (const action of ["Unpin", "Pin this result"]) {
    await lens.button(action).click();
    await expect(lens.notice).toContainText("the pinned program");
    await lens.button("Undo").click();
  }
  await lens.button("Swap").click();
  await expect(lens.source).toContainText("pasted");
});

test("what replaces the lab's text can be undone", async ({ lens, page }) => {
  const editor = page.getByRole("textbox", { name: "IR to rewrite" });
  await lens.show("IR lab");
  await editor.pressSequentially("my own text");
  for (const [pane, action] of [
    ["Passes", "Edit this IR"],
    ["IR lab", "Load the shader's IR"],
  ]) {
    await lens.show(pane);
    await lens.button(action).click();
    await expect(editor).toContainText("shaderlens_ir");
    await lens.button("Undo").click();
    await expect(editor).toHaveText("my own text");
  }
});

test("IR that comes late does not overwrite what is being typed", async ({ lens, page }) => {
  const editor = page.getByRole("textbox", { name: "IR to rewrite" });
  await lens.show("IR lab");
  const release = await lens.holdCompiler();
  await lens.button("Load the shader's IR").click();
  await editor.pressSequentially("typed meanwhile");
  await release();
  // The lab's own answer is in line behind the load.
  await expect(lens.pane("IR lab").getByRole("list", { name: "Diagnostics" })).toBeVisible();
  await expect(editor).toHaveText("typed meanwhile");
  await expect(lens.notice).toContainText("not loaded");
});

test("the lab's undo stays in its workspace", async ({ lens, page, site }) => {
  const editor = page.getByRole("textbox", { name: "IR to rewrite" });
  await lens.show("IR lab");
  await editor.pressSequentially("first");
  const lab = { ir: "second", command: "lower", passes: "" };
  const files = [{ name: "b.vert", text: shader("b") }];
  await page.goto(site + (await encodeLink(createWorkspace({ files, pane: "lab", lab }))));
  await expect(editor).toHaveText("second");
  await editor.press("ControlOrMeta+z");
  expect((await lens.workspace()).lab.ir).toBe("second");
});

test("another preset keeps the options that were set", async ({ lens }) => {
  await lens.option("lower_hadd").uncheck();
  await lens.pick("Preset", "v3d");
  await expect(lens.option("lower_hadd")).not.toBeChecked();
  expect(await lens.text(lens.ir)).toContain("uhadd");
});

test("Reset, the sample values and a dropped include can be undone, by key too", async ({ lens, page }) => {
  await lens.open("Two stages and an include");
  await lens.option("lower_hadd").uncheck();
  const pane = await lens.show("Run");
  await pane.getByLabel("cover", { exact: true }).fill("0.9");
  const before = await lens.workspace();

  await lens.button("Use sample values").click();
  await lens.drop(lens.source, [{ name: "noise.glsl", buffer: Buffer.from("// nothing") }]);
  await expect(lens.source).toHaveText("// nothing");
  await lens.button("All options…").click();
  await lens.button("Reset").click();
  await lens.button("Close").click();
  await expect(lens.option("lower_hadd")).toBeChecked();

  for (const _ of ["reset", "drop", "samples"]) await page.keyboard.press("ControlOrMeta+z");
  expect(await lens.workspace()).toEqual(before);
});

test("saved work that is deleted can be restored", async ({ lens, page }) => {
  await lens.paste(shader("precious"));
  await lens.open("Feedback padding");
  await lens.button("Open…").click();
  await lens.button("Delete").click();
  expect(await savedTexts(page)).not.toContain("precious");
  await lens.button("Restore").click();
  expect(await savedTexts(page)).toContain("precious");
});

test("a link that was only looked at is kept, once", async ({ lens, page, site }) => {
  const link = await encodeLink(createWorkspace({ files: [{ name: "gift.vert", text: shader("gift") }] }));
  for (const _ of ["first", "again"]) {
    await page.goto(site + link);
    await expect(lens.source).toContainText("gift");
    await lens.open("Feedback padding");
  }
  await page.reload();
  await lens.button("Open…").click();
  await expect(lens.button(/gift\.vert/)).toHaveCount(1);
});

test("work that storage has no room for survives an example and a reload", async ({ lens, page }) => {
  await page.evaluate(() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // The next piece is smaller.
      }
    }
  });
  await lens.paste(shader("homeless"));
  await expect(lens.notice).toContainText("storage is full");
  await page.reload();
  await lens.open("Feedback padding");
  await lens.button("Open…").click();
  await expect(lens.button(/^particles\.vert/)).toBeVisible();
  await lens.button(/^particles\.vert/).click();
  await expect(lens.source).toContainText("homeless");
});
