// Files, links and saved work.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { test } from "./playground.js";

const MINE = "#version 450\nlayout(xfb_offset = 0) out float mine;\nvoid main() { mine = 1.0; }";

const stored = (name) => readFileSync(new URL(`version-1/${name}`, import.meta.url), "utf8").trim();

test("work survives a reload, an example and a link", async ({ lens, page, site }) => {
  await lens.paste(MINE);
  await lens.option("lower_hadd").uncheck();
  await page.reload();
  await expect(lens.source).toContainText("mine = 1.0");
  await expect(lens.option("lower_hadd")).not.toBeChecked();

  await lens.open("Feedback padding");
  await page.reload();
  await expect(lens.source).toContainText("struct Body");
  await page.goto(site + stored("link.txt"));
  await expect(page.getByRole("tab", { name: "kept.vert" })).toBeVisible();
  await lens.open("particles.vert");
  await expect(lens.source).toContainText("mine = 1.0");
});

test("two tabs on one workspace do not overwrite each other", async ({ lens, page, context, site }) => {
  await lens.paste(MINE);
  const other = await context.newPage();
  await other.goto(site);
  await other.getByRole("textbox", { name: "GLSL" }).pressSequentially("// there\n");
  await lens.source.pressSequentially("// here");
  const saved = await page.evaluate(() => Object.values(localStorage).join());
  expect(saved).toContain("// there");
  expect(saved).toContain("// here");
});

test("a tab that was away does not overwrite what another has saved since", async ({ lens, page, context, site }) => {
  await lens.paste(MINE);
  await page.goto("about:blank");
  const other = await context.newPage();
  await other.goto(site);
  await other.getByRole("textbox", { name: "GLSL" }).pressSequentially("// there\n");
  await other.close();
  await page.goto(site);
  await lens.show("Export");
  await page.reload();
  await lens.source.pressSequentially("// here");
  const saved = await page.evaluate(() => Object.values(localStorage));
  expect(saved.map((entry) => entry.match(/\/\/ t?here/g)).sort()).toEqual([["// here"], ["// there"]]);
});

test("a share link holds the whole workspace", async ({ lens, browser }) => {
  await lens.open("Two stages and an include");
  await lens.pick("Preset", "v3d");
  await lens.pane("Preview").getByLabel("cover", { exact: true }).fill("0.9");
  await lens.button("Share").click();
  await expect(lens.notice).toContainText("Copied");
  const visitor = await browser.newPage();
  await visitor.goto(await lens.clipboard());
  await expect(visitor.getByRole("tablist", { name: "Files" }).getByRole("tab")).toHaveCount(3);
  await expect(visitor.getByRole("combobox", { name: "Preset" })).toHaveValue("v3d");
  await expect(visitor.getByLabel("cover", { exact: true })).toHaveValue("0.9");
  await visitor.close();
});

test("a link and saved work of version 1 open whole", async ({ lens, page, site }) => {
  const { workspace } = JSON.parse(stored("saved.json"));
  const opened = () => lens.workspace();
  await page.evaluate((entry) => {
    sessionStorage.clear();
    localStorage.setItem("shaderlens.workspace.1-1", entry);
  }, stored("saved.json"));
  await page.reload();
  await expect.poll(opened).toMatchObject(workspace);
  await lens.open("Feedback padding");
  await page.goto(site + stored("link.txt"));
  await expect.poll(opened).toMatchObject(workspace);
  await expect(lens.pane("Run").getByRole("cell", { name: "42", exact: true })).toBeVisible();
});

test("a damaged link gets a message and changes nothing", async ({ lens, page, site }) => {
  await lens.paste(MINE);
  await page.goto(site + stored("link.txt").slice(0, -9));
  await expect(lens.notice).toContainText("This link is damaged");
  await page.goto(`${site}#v2.AAAA`);
  await expect(lens.notice).toContainText("newer Shaderlens");
  await expect(lens.source).toContainText("mine = 1.0");
});

test("files open as people save them, and their names stay text", async ({ lens, page }) => {
  const main =
    '\ufeff#version 450\r\n#include "<img src=x>.h"\r\nout vec4 c;\r\nvoid main() { /* 色 é */ c = lacking; gl_FragDepth = TINT; }';
  await lens.drop(lens.source, [
    { name: "MAIN.FS", buffer: Buffer.from(main, "utf16le") },
    { name: "<img src=x>.h", buffer: Buffer.from("// caf\xe9\n#define TINT 0.5", "latin1") },
  ]);
  await expect(page.getByRole("tablist", { name: "Files" }).getByRole("tab")).toHaveText(["MAIN.FS", "<img src=x>.h"]);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("lacking");
  await expect(page.locator("lens-file-tabs img")).toHaveCount(0);

  await lens.button("Open…").click();
  await page
    .locator("lens-open-dialog input[type=file]")
    .setInputFiles({ name: "a.png", mimeType: "image/png", buffer: Buffer.alloc(9) });
  await expect(lens.notice).toContainText("a.png is not a text file");
});

test("files can be added, included, renamed and removed", async ({ lens, page }) => {
  await lens.paste('#version 450\n#include "gain.glsl"\nout float r;\nvoid main() { r = gain(); }');
  await lens.button("Add a file").click();
  await page.getByRole("textbox", { name: "Name" }).fill("gain.glsl");
  await page.keyboard.press("Enter");
  await lens.type("float gain() { return oops; }");
  await page.getByRole("tab", { name: "particles.frag" }).click();
  await lens.diagnostics.getByRole("button", { name: /gain.glsl:1:23/ }).click();
  await expect(lens.source).toBeFocused();
  await page.keyboard.type("1.5");
  await expect.poll(() => lens.text(lens.ir)).toContain("1.5");

  await lens.button("Rename or remove the file").click();
  await lens.button("Remove the file").click();
  await expect(lens.diagnostics).toContainText("cannot find the file");
  await lens.button("Undo").click();
  await expect(lens.diagnostics).toBeHidden();
  await lens.button("Rename or remove the file").click();
  await page.getByRole("textbox", { name: "Name" }).fill("other.glsl");
  await lens.button("Rename").click();
  await expect(lens.diagnostics).toContainText("cannot find the file");
});
