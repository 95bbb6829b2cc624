// Serving the built site, and a browser to look at it with.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./process.js";
import { chromiumPath } from "./tools.js";

/**
 * Vite would compress every module again for each request, which on one machine only costs time.
 * @type {import("vite").Plugin}
 */
const UNCOMPRESSED = {
  name: "uncompressed",
  configurePreviewServer(server) {
    server.middlewares.use((request, _response, next) => {
      delete request.headers["accept-encoding"];
      next();
    });
  },
};

/** Serves dist/ from a sub-path, which the site must not mind, on a free port of this machine. */
export async function serveSite() {
  const { preview } = await import("vite");
  const server = await preview({
    configFile: join(root, "vite.config.js"),
    root: join(root, "www"),
    base: "/some/folder/",
    appType: "mpa",
    // As the manual asks of a host whose element other origins embed.
    preview: { host: "127.0.0.1", port: 0, cors: true },
    plugins: [UNCOMPRESSED],
  });
  return { url: server.resolvedUrls?.local[0] ?? "", close: () => server.close() };
}

/** The browsers get the settings that `wasm-pack test` gives them. */
const webdriver = () => JSON.parse(readFileSync(join(root, "webdriver.json"), "utf8"));

/** Playwright drives the system's Chromium. */
export function launchOptions() {
  return { executablePath: chromiumPath(), args: webdriver()["goog:chromeOptions"].args };
}

export function firefoxPreferences() {
  return webdriver()["moz:firefoxOptions"].prefs;
}
