// Vite's development server, as `npm start` runs it on a fresh clone.

import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { createLogger, createServer } from "vite";
import { root } from "../../scripts/lib/process.js";
import { Playground } from "./playground.js";

test("the development server shows the page with no error", { tag: "@release" }, async ({ page }, { outputDir }) => {
  const complaints = [];
  const complain = (message) => complaints.push(message);
  page.on("pageerror", complain);
  page.on("console", (message) => {
    if (message.type() === "error") complain(message.text());
  });
  const server = await createServer({
    configFile: join(root, "vite.config.js"),
    cacheDir: join(outputDir, "node_modules/.vite"),
    customLogger: { ...createLogger("silent"), warn: complain, error: complain },
    server: { host: "127.0.0.1", port: 0 },
  });
  try {
    await server.listen();
    await page.goto(server.resolvedUrls.local[0]);
    const lens = new Playground(page);
    await expect(lens.status).toContainText("Compiled in");
    await lens.tab("Passes").click();
    await expect(lens.pane("Passes").locator(".cm-added").first()).toBeVisible();
    expect(complaints).toEqual([]);
  } finally {
    await server.close();
  }
});
