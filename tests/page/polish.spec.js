// What a new user meets first: a page that holds still, keeps its place and says where things are.

import { expect } from "@playwright/test";
import { test } from "./playground.js";

const PHONE = { width: 390, height: 780 };

test("the source holds still while errors come and go, and opens unscrolled", async ({ lens, page }) => {
  const place = async () => {
    const { x, y } = await lens.source.boundingBox();
    return { x, y };
  };
  await lens.source.press("ControlOrMeta+Home");
  for (const size of [page.viewportSize(), PHONE]) {
    await page.setViewportSize(size);
    await expect(lens.ir).toHaveCount(size === PHONE ? 0 : 1);
    const before = await place();
    await page.keyboard.type("@");
    await expect(lens.status).toContainText("error");
    expect(await place()).toEqual(before);
    await page.keyboard.press("Backspace");
    await expect(lens.status).toContainText("Compiled in");
    expect(await place()).toEqual(before);
  }

  const scrollers = page.locator(".cm-scroller");
  await scrollers.evaluateAll((all) => all.map((scroller) => scroller.scrollTo(60, 0)));
  await lens.open("SASS for an RTX 30");
  await lens.show("Assembly");
  expect(await scrollers.evaluateAll((all) => all.map(({ scrollLeft }) => scrollLeft))).toEqual([0, 0]);
});

test("on a phone a link keeps its pane, and the selected tabs are in sight", async ({ lens, page }) => {
  await page.setViewportSize(PHONE);
  const files = ["one", "two", "three", "four"].map((name) => ({ name: `${name}-included.glsl`, text: "" }));
  await lens.load({ files: [...files, { name: "a.vert", text: "void main() {}" }], active: 4, pane: "export" });
  for (const name of ["a.vert", "Export"]) await expect(lens.tab(name)).toBeInViewport({ ratio: 0.99 });
  for (const name of ["IR", "Transform feedback"]) {
    await lens.show(name);
    await lens.load(await lens.workspace());
    await expect(lens.pane(name)).toBeVisible();
  }
});

test("Back and a notice lead to the user's own work, which its own line tells apart", async ({ lens, page }) => {
  for (const name of ["first", "second"]) {
    await lens.source.press("ControlOrMeta+End");
    await page.keyboard.insertText(`// my ${name} try`);
    await lens.open("Integer lowering");
    await expect(lens.notice).toContainText("Your particles.vert is kept in");
  }
  await lens.button("Go back").click();
  await expect(lens.source).toContainText("my second try");
  await page.goBack();
  await expect(lens.source).toContainText("my first try");
  await page.goForward();
  await expect(lens.source).toContainText("my second try");
  await lens.button("Open…").click();
  await expect(lens.button(/my second try Open now/)).toBeVisible();
  await expect(lens.button(/my first try/)).toBeVisible();
});

test("a pane is as it was left, and a slider comes back to a tiny value", async ({ lens, page }) => {
  await lens.paste(
    "#version 450\nuniform float height = 1e-9; out vec4 c; void main() { c = vec4(height * gl_FragCoord.x); }",
  );
  await lens.show("Run");
  await lens.button("Step").click();
  await expect(lens.assembly.locator(".cm-current")).toBeVisible();
  const lab = (await lens.show("IR lab")).getByRole("textbox", { name: "IR to rewrite" });
  await lab.pressSequentially("abc");

  const preview = await lens.show("Preview");
  const field = preview.getByLabel("height", { exact: true });
  await preview.getByRole("slider").press("ArrowRight");
  await expect(field).toHaveValue("1.001e-9");
  await page.keyboard.press("ArrowLeft");
  await expect(field).toHaveValue("1e-9");
  await field.fill("5");
  await lens.button("Reset height").click();
  await expect(field).toBeFocused();
  expect((await lens.workspace()).values).toEqual({});

  await expect((await lens.show("Run")).getByRole("status")).toContainText("after 0;");
  await expect(lens.assembly.locator(".cm-current")).toBeVisible();
  await lens.show("IR lab");
  await lab.press("ControlOrMeta+z");
  await expect(lab).toHaveText("");
});

async function expectDemonstration(lens, entry) {
  await lens.button("Show me", entry).click();
  const name = (await lens.workspace()).files[0].name.replace(".frag", "");
  await expect(lens.pane("Compare")).toContainText(`Changed: ${name}.`);
  await expect(lens.pane("Compare").locator(".cm-added, .cm-removed").first(), name).toBeVisible();
}

test("Show me opens on the listing that differs, and no tooltip has backticks", async ({ lens, page }) => {
  for (const name of ["lower_io_to_scalar", "translate_conventions"]) {
    await lens.button("All options…").click();
    await expect(page.getByRole("dialog")).not.toContainText("`");
    await expect(page.locator("[title*='`']")).toHaveCount(0);
    await expectDemonstration(lens, page.getByRole("group", { name: `About ${name}`, exact: true }));
  }
});

test("Show me has a diff for every option", { tag: "@release" }, async ({ lens, page }) => {
  const entries = page.getByRole("dialog").getByRole("group");
  await lens.button("All options…").click();
  await expect(entries.nth(60)).toBeAttached();
  for (const entry of await entries.all()) {
    await expectDemonstration(lens, entry);
    await lens.button("All options…").click();
  }
});
