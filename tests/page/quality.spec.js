// Accessibility, and another browser.

import { expect } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { which } from "../../scripts/lib/process.js";
import { firefoxPreferences } from "../../scripts/lib/site.js";
import { test } from "./playground.js";

/** Each state is checked in the part that it changes. Only colours differ between the themes. */
async function sweep(lens, rules) {
  const { page } = lens;
  const check = (part) => lens.checkAccessibility(part, rules);
  await lens.source.getByText("average", { exact: true }).click();
  await check();
  for (const [title, pane] of Object.entries({
    "Bit tricks": "Compare",
    "Lights and shadows": "Resources",
    "Vectors and registers": "Passes",
    Divergence: "Run",
  })) {
    await lens.open(title);
    await check(lens.pane(pane));
  }
  await lens.button("Step 10").click();
  await expect(page.getByRole("table", { name: "Lanes" })).toBeVisible();
  await check(lens.pane("Run"));
  await check(await lens.show("IR lab"));
  await lens.show("Export");
  await lens.button("Embed options").click();
  await check(lens.pane("Export"));

  for (const opener of ["Open…", "All options…", "Add a file"]) {
    await lens.button(opener).click();
    await expect(page.getByRole("dialog")).toBeVisible();
    // The entries of the whole list are all alike, and there are many.
    if (opener === "All options…") await page.getByRole("searchbox").fill("ballot");
    await check();
    await lens.button(/^(Close|Cancel)$/).click();
  }
  await page.setViewportSize({ width: 390, height: 780 });
  await lens.source.pressSequentially("oops ");
  await lens.button("Share").click();
  await expect(lens.diagnostics).toBeVisible();
  await expect(lens.notice).toContainText("Copied");
  await check();
}

test("axe finds no violation, and enough contrast on the dark theme's first screen", async ({ lens }) => {
  await lens.pick("Theme", "Dark");
  await lens.checkAccessibility(undefined, ["color-contrast"]);
  await lens.pick("Theme", "Light");
  await sweep(lens);
});

test("the dark theme has enough contrast everywhere", { tag: "@release" }, async ({ lens }) => {
  await lens.pick("Theme", "Dark");
  await sweep(lens, ["color-contrast"]);
  for (const title of ["Every target", "Every combination", "Particles over time", "Shadertoy buffers"]) {
    await lens.open(title);
    await lens.checkAccessibility(undefined, ["color-contrast"]);
  }
});

test("Firefox compiles, follows a toggle and runs a shader", { tag: "@release" }, async ({ site }) => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: which("firefox", "firefox-esr"),
    extraPrefsFirefox: firefoxPreferences(),
    timeout: 120_000,
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(site);
    const ir = async () => (await page.waitForSelector(">>> lens-listing")).evaluate((listing) => listing.text);
    await expect.poll(ir).toContain("ixor");
    await page.locator(">>> lens-option-bar >>> input").click();
    await expect.poll(ir).toContain("uhadd");
    await page.locator('>>> [aria-label="Panes"] > :nth-child(7)').click();
    // waitForSelector does not see changes inside a shadow root.
    const outputs = async () => (await page.$(">>> lens-run >>> table"))?.evaluate((table) => table.textContent);
    await expect.poll(outputs).toContain(String(0x9e3779b9));
  } finally {
    await browser.close();
  }
});
