import { defineConfig } from "@playwright/test";
import { launchOptions } from "./scripts/lib/site.js";

export default defineConfig({
  testDir: "tests/page",
  forbidOnly: true,
  workers: 2,
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    launchOptions: launchOptions(),
    // A new tab for each test would compile the page's scripts and its module anew.
    reuseContext: true,
    viewport: { width: 1440, height: 900 },
    reducedMotion: "reduce",
    serviceWorkers: "block",
  },
});
