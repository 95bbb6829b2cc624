// What a visit downloads, and what then works offline.

import { brotliCompressSync } from "node:zlib";
import { expect } from "@playwright/test";
import { expectUsedFilesStored, test } from "./host.js";

/** In bytes, with brotli. */
const FIRST_VISIT_LIMIT = 700_000;
const LIMIT_WITHOUT_CORE = 175_000;

const OFFER = "Make everything available offline";

const compressedSize = (files) => files.reduce((sum, { body }) => sum + brotliCompressSync(body).length, 0);
const isModule = ({ name }) => name.endsWith(".wasm");
const withoutHash = ({ name }) => name.replace(/-[\w-]{8}(?=\.\w+$)/, "");

// With no validator either, every use of a file but the service worker's copy of it costs a whole download.
test.use({ cacheControl: "no-cache" });

test("a first visit downloads at most 700 KB with brotli", async ({ visit: _, host }) => {
  const modules = host.sent.filter(isModule);
  expect(modules).toHaveLength(1);
  const rest = host.sent.filter((file) => !isModule(file));
  expect(rest.map(withoutHash).join(" ")).not.toMatch(
    /glossary|aids|dialog|preview|passes|compare|export|diff|beside|feedback-run/,
  );

  const restSize = compressedSize(rest);
  expect(restSize).toBeLessThanOrEqual(LIMIT_WITHOUT_CORE);
  // A quick build's module is larger than the one that ships.
  if (process.env.SHADERLENS_BUILD === "quick") return;
  const total = restSize + compressedSize(modules);
  console.log(`A first visit downloads ${total} bytes with brotli, ${restSize} of them besides the core module.`);
  expect(total).toBeLessThanOrEqual(FIRST_VISIT_LIMIT);
});

test("a long shader brings the fast build of the core, which gives the same code", { tag: "@release" }, async ({
  visit,
  page,
  host,
}) => {
  const short = "#version 450\nin float x;\nout float y;\nvoid main() { y = sqrt(x); }\n";
  await visit.paste(short);
  await expect(visit.assembly).toContainText("v_sqrt_f32");
  const assembly = await visit.assembly.getByRole("textbox").textContent();

  const [smallWorker] = page.workers();
  await visit.paste(`${short}// ${"long ".repeat(2000)}`);
  await expect.poll(() => host.sent.filter(isModule).length).toBe(2);
  // The first edit after the browser has compiled the module goes to a new worker.
  await expect(async () => {
    await page.keyboard.type(" ");
    await visit.settle();
    expect(page.workers()).not.toContain(smallWorker);
  }).toPass();
  await visit.settle();
  await expect(visit.assembly.getByRole("textbox")).toHaveText(assembly);
});

test("what was used works offline, and the rest says why it does not", async ({ visit, page, host }) => {
  await visit.tab("Run").click();
  await expect(page.getByRole("columnheader", { name: "nextSeed" })).toBeVisible();
  await expectUsedFilesStored(page);
  host.stop();
  await page.reload();
  await expect(page.getByRole("columnheader", { name: "nextSeed" })).toBeVisible();

  await visit.tab("Passes").click();
  await expect(visit.pane("Passes")).toContainText("You are offline");
  await visit.button("All options…").click();
  await expect(visit.notice).toContainText("You are offline");
});

test("everything can be made available offline, also after a failure", async ({ visit, page, host }) => {
  host.stop();
  await visit.button(OFFER).click();
  await expect(visit.notice).toContainText("Not everything is available offline: the site cannot be reached.");
  await host.restart();
  await visit.button(OFFER).click();
  await expect(visit.notice).toContainText("now works offline");

  host.stop();
  await page.reload();
  await expect(visit.button("Available offline")).toBeVisible();
  await visit.open("The same IR and back end");
  await expect(visit.pane("Run").getByRole("table").first()).toBeVisible();
  for (const tab of await page.getByRole("tablist", { name: "Panes" }).getByRole("tab").all()) {
    await tab.click();
    await expect(page.getByText(/Working…|could not be loaded/)).toHaveCount(0);
  }
});

test("full storage is given as the reason", async ({ visit, page, context, host }) => {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: new URL(host.url).origin, quotaSize: 1 });
  await visit.button(OFFER).click();
  await expect(visit.notice).toContainText("the browser's storage is full");
});
