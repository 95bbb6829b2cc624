// The site as hosts serve it: over a deploy, behind redirects, offline and with full storage. And links that would not open.

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { createWorkspace } from "../../www/workspace/format.ts";
import { encodeLink } from "../../www/workspace/link.ts";
import { expectUsedFilesStored, test } from "./host.js";
import { test as base } from "./playground.js";

async function expectWgslToCompile(lens) {
  await lens.open("The same IR and back end");
  await expect(lens.status).toContainText("Compiled in");
}

/** Deploys, and waits until the new release's service worker has taken over a page. */
async function deployAndUpdate(host, page) {
  host.deploy();
  await page.evaluate(async () => {
    const change = new Promise((resolve) => navigator.serviceWorker.addEventListener("controllerchange", resolve));
    await (await navigator.serviceWorker.ready).update();
    await change;
  });
}

test("one reload after a deploy gets the new release, and WGSL loads", async ({ visit, page, host }) => {
  host.deploy();
  await page.reload();
  await expect(page).toHaveTitle("Release 2");
  await expectWgslToCompile(visit);
});

test("a page that stays open over a deploy goes on, and the new release works offline", async ({
  visit,
  page,
  host,
}) => {
  const run = async () => {
    await visit.tab("Run").click();
    await expect(page.getByRole("columnheader", { name: "nextSeed" })).toBeVisible();
  };
  // An earlier visit has used Run and the gallery, which the open page has yet to load.
  await run();
  await visit.open("Integer lowering");
  await expectUsedFilesStored(page);
  await page.reload();
  await visit.settle();

  host.sent.length = 0;
  await deployAndUpdate(host, page);
  expect(host.sent.map(({ name }) => name).join(" "), "what was never used").not.toMatch(/naga|glossary|preview/);
  await run();
  await visit.tab("Preview").click();
  await expect(visit.pane("Preview")).toContainText("the site has been updated: reload the page");
  await visit.open("The same IR and back end");
  await expect(visit.diagnostics).toContainText("the site has been updated: reload the page");
  await visit.open("Feedback padding");
  host.stop();
  await page.reload();
  await expect(page).toHaveTitle("Release 2");
  await expect(visit.status).toContainText("Compiled in");
  await visit.open("Integer lowering");
  await run();
});

test("embed.html works on a host that redirects it, and offline", async ({ visit, page, host }) => {
  const link = await encodeLink(createWorkspace({ files: [{ name: "a.vert", text: "void main() {} // framed" }] }));
  await page.goto(`${host.url}embed.html?panes=source${link}`);
  await expect(visit.source).toContainText("framed");
  host.stop();
  await page.goto(`${host.url}embed.html${link}`);
  await expect(page.locator("lens-listing")).toContainText("shader vert");
});

test("downloads work when storage is full", async ({ visit, page, context, host }) => {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(host.url).origin, quotaSize: 1 });
  await expectWgslToCompile(visit);
});

base("a workspace that is too large for a link is shared as a file", { tag: "@release" }, async ({ lens, page }) => {
  const text = `/* ${randomBytes(1_800_000)
    .toString("base64")
    .replace(/.{100}/g, "$&\n")} */`;
  await lens.button("Open…").click();
  await page.locator("lens-open-dialog input[type=file]").setInputFiles([
    { name: "large.vert", mimeType: "text/plain", buffer: Buffer.from("void main() {}") },
    { name: "large.h", mimeType: "text/plain", buffer: Buffer.from(text) },
  ]);
  await expect(page.getByRole("tab", { name: "large.h" })).toBeVisible();
  await page.evaluate(() => navigator.clipboard.writeText("untouched"));
  await lens.button("Share").click();
  await expect(lens.notice).toContainText("too large for a link");
  expect(await lens.clipboard()).toBe("untouched");

  const shared = await lens.workspace();
  const [file] = await Promise.all([page.waitForEvent("download"), lens.button("Download the workspace").click()]);
  await lens.open("Feedback padding");
  const chosen = { name: file.suggestedFilename(), mimeType: "text/plain", buffer: readFileSync(await file.path()) };
  await page.locator("lens-open-dialog input[type=file]").setInputFiles(chosen);
  await expect(page.getByRole("tab", { name: "large.h" })).toBeVisible();
  expect(await lens.workspace()).toEqual(shared);
});
