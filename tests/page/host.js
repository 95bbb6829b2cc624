// A host for the built site that can deploy another release, go down, and tell what it has sent.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { expect } from "@playwright/test";
import { root } from "../../scripts/lib/process.js";
import { test as base, Playground } from "./playground.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml", ".wasm": "application/wasm" };

/** The built site as another build would be: each hash is different, and the title has the release's number. */
function release(number) {
  const dist = join(root, "dist");
  const names = readdirSync(dist).filter((name) => extname(name) in TYPES);
  const hashes = names.flatMap((name) => /-([\w-]{8})\.\w+$/.exec(name)?.[1] ?? []);
  const changed = (original) => {
    let text = original;
    for (const hash of hashes) text = text.replaceAll(`-${hash}.`, `-${number}${hash.slice(1)}.`);
    return text.replace("<title>Shaderlens", `<title>Release ${number}`).replace('"version":"', `"version":"${number}`);
  };
  const contentOf = (name) => {
    const bytes = readFileSync(join(dist, name));
    return name.endsWith(".wasm") ? bytes : changed(bytes.toString());
  };
  return new Map(names.map((name) => [changed(name), contentOf(name)]));
}

/** Waits until the service worker has stored every file that the page has loaded. */
export async function expectUsedFilesStored(page) {
  const unstored = async () => {
    const urls = [location.href, ...performance.getEntriesByType("resource").map(({ name }) => name)];
    const missing = [];
    for (const url of urls) {
      if (url.startsWith("http") && !(await caches.match(url))) missing.push(url);
    }
    return missing;
  };
  await expect.poll(() => page.evaluate(unstored)).toEqual([]);
}

export const test = base.extend({
  serviceWorkers: "allow",
  cacheControl: ["no-store", { option: true }],
  /** It keeps only the files of its last deploy, and redirects `embed.html` to `embed`. */
  host: async ({ cacheControl }, use) => {
    let files = release(1);
    const sent = [];
    const server = createServer((request, response) => {
      const { pathname, search } = new URL(request.url, "http://host");
      if (pathname === "/embed.html") return response.writeHead(308, { Location: `/embed${search}` }).end();
      const name = { "/": "index.html", "/embed": "embed.html" }[pathname] ?? pathname.slice(1);
      const body = files.get(name);
      if (body === undefined) return response.writeHead(404).end();
      sent.push({ name, body });
      response.writeHead(200, { "Content-Type": TYPES[extname(name)], "Cache-Control": cacheControl });
      response.end(body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address();
    const stop = () => server.close().closeAllConnections();
    await use({
      url: `http://127.0.0.1:${port}/`,
      sent,
      deploy() {
        files = release(2);
      },
      stop,
      restart: () => once(server.listen(port, "127.0.0.1"), "listening"),
    });
    stop();
  },
  /** The playground after a first visit, under its service worker. */
  visit: async ({ page, host }, use) => {
    const lens = new Playground(page);
    await page.goto(host.url);
    await lens.settle();
    await expect(lens.xfb.getByRole("table").first()).toBeVisible();
    await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
    await expectUsedFilesStored(page);
    await use(lens);
  },
});
