// npm run screenshot: draws docs/playground.png again.

import { join } from "node:path";
import { root } from "./lib/process.js";
import { launchOptions, serveSite } from "./lib/site.js";
import { buildSite } from "./lib/steps.js";
import { browsers } from "./lib/tools.js";

browsers("chromium-headless-shell");
buildSite();

const { chromium } = await import("@playwright/test");
const site = await serveSite();
const browser = await chromium.launch(launchOptions());
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 800 }, deviceScaleFactor: 1.25 });
  await page.goto(site.url);
  await page.getByText("Compiled in").waitFor();
  // The first compile also loads the compiler, so its time is not the one seen while typing.
  for (let flips = 0; flips < 20; flips++)
    await page.locator("lens-option-bar").getByLabel("lower_hadd", { exact: true }).click();
  await page.locator('main[aria-busy="false"]').waitFor();
  await page.getByRole("button", { name: "Second target" }).click();
  await page.getByRole("combobox", { name: "Second target" }).selectOption("sm86");
  await page.getByRole("tab", { name: "Compare" }).click();
  await page.getByRole("tab", { name: "All targets" }).click();
  await page.getByRole("button", { name: "Pin this result" }).click();
  await page.locator("lens-option-bar").getByLabel("lower_mul_2x32_64", { exact: true }).click();
  await page.locator('main[aria-busy="false"] lens-targets [aria-busy="false"]').waitFor();
  await page.locator("lens-source .cm-line", { hasText: "umulExtended" }).click();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(root, "docs/playground.png") });
} finally {
  await browser.close();
  await site.close();
}
