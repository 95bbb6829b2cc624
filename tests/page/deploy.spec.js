// The site as hosts serve it: over a deploy, behind redirects, offline and with full storage. And links that would not open.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { expect } from "@playwright/test";
import { root } from "../../scripts/lib/process.js";
import { createWorkspace } from "../../www/workspace/format.ts";
import { encodeLink } from "../../www/workspace/link.ts";
import { test as base, Playground } from "./playground.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml", ".wasm": "application/wasm" };

/** The built site as another build would be: each hash is different, and the title has the release's number. */
function release(number) {
  const dist = join(root, "dist");
  const names = readdirSync(dist).filter((name) => extname(name) in TYPES);
  const hashes = names.flatMap((name) => /-([\w-]{8})\.\w+$/.exec(name)?.[1] ?? []);
  const changed = (text) =>
    hashes
      .reduce((text, hash) => text.replaceAll(`-${hash}.`, `-${number}${hash.slice(1)}.`), text)
      .replace("<title>Shaderlens", `<title>Release ${number}`)
      .replace('"version":"', `"version":"${number}`);
  const contentOf = (name) => {
    const bytes = readFileSync(join(dist, name));
    return name.endsWith(".wasm") ? bytes : changed(bytes.toString());
  };
  return new Map(names.map((name) => [changed(name), contentOf(name)]));
}

const test = base.extend({
  serviceWorkers: "allow",
  /** A host that keeps only the files of its last deploy, and redirects `embed.html` to `embed`. */
  host: async ({ browserName: _ }, use) => {
    let files = release(1);
    const server = createServer((request, response) => {
      const { pathname, search } = new URL(request.url, "http://host");
      if (pathname === "/embed.html") return response.writeHead(308, { Location: `/embed${search}` }).end();
      const name = { "/": "index.html", "/embed": "embed.html" }[pathname] ?? pathname.slice(1);
      if (!files.has(name)) return response.writeHead(404).end();
      response.writeHead(200, { "Content-Type": TYPES[extname(name)], "Cache-Control": "no-store" });
      response.end(files.get(name));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const stop = () => server.close().closeAllConnections();
    await use({ url: `http://127.0.0.1:${server.address().port}/`, deploy: () => (files = release(2)), stop });
    stop();
  },
  /** The playground, under its service worker. */
  visit: async ({ page, host }, use) => {
    await page.goto(host.url);
    await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
    await use(new Playground(page));
  },
});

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
  await deployAndUpdate(host, page);
  await visit.show("Run");
  await expect(page.getByRole("columnheader", { name: "nextSeed" })).toBeVisible();
  await visit.open("The same IR and back end");
  await expect(visit.diagnostics).toContainText("the site has been updated: reload the page");
  await visit.open("Feedback padding");
  host.stop();
  await page.reload();
  await expect(page).toHaveTitle("Release 2");
  await expect(visit.status).toContainText("Compiled in");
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

base("a workspace that is too large for a link is shared as a file", async ({ lens, page }) => {
  const text = `/* ${randomBytes(1_800_000)
    .toString("base64")
    .replace(/.{100}/g, "$&\n")} */`;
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
