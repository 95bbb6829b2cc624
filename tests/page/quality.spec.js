// Accessibility, and another browser.

import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { which } from "../../scripts/lib/process.js";
import { firefoxPreferences } from "../../scripts/lib/site.js";
import { test } from "./playground.js";

// Describing each element that passes takes longer than checking it.
const AXE_OPTIONS = { resultTypes: ["violations"] };

for (const theme of ["Light", "Dark"]) {
  test(`axe finds no violation in the ${theme.toLowerCase()} theme`, async ({ lens, page }) => {
    test.slow();
    const check = async (what) => {
      await expect(page.getByText(/Working…|Verifying…/)).toHaveCount(0);
      await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
      const { violations } = await new AxeBuilder({ page }).options(AXE_OPTIONS).setLegacyMode().analyze();
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      expect.soft(found, what).toEqual([]);
    };
    await lens.pick("Theme", theme);
    await lens.source.getByText("average", { exact: true }).click();
    await lens.xfb.getByLabel("Run vertices").check();
    await check("feedback");
    for (const title of ["Bit tricks", "Lights and shadows", "Two stages", "Vectors and registers", "Divergence"]) {
      await lens.open(title);
      await check(title);
    }
    await lens.button("Step 10").click();
    await expect(page.getByRole("table", { name: "Lanes" })).toBeVisible();
    await check("stepping");
    for (const pane of ["IR lab", "Export"]) {
      await lens.show(pane);
      await check(pane);
    }
    await lens.source.pressSequentially("oops ");
    await lens.button("Share").click();
    await expect(lens.diagnostics).toBeVisible();
    await expect(lens.notice).toContainText("Copied");
    await check("an error and a notice");
    for (const opener of ["Open…", "All options…", "Add a file"]) {
      await lens.button(opener).click();
      await expect(page.getByRole("dialog")).toBeVisible();
      await check(opener);
      await page.keyboard.press("Escape");
    }
    await page.setViewportSize({ width: 390, height: 780 });
    await check("a phone");
  });
}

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
