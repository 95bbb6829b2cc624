// GLSL to machine code in Chromium, beside GLSL to SPIR-V in the two compilers that npm has for that.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "../lib/process.js";
import { launchOptions } from "../lib/site.js";
import { buildWasm } from "../lib/steps.js";
import { browsers } from "../lib/tools.js";
import { readSource } from "./compilers.js";
import { printTable, RUNS, shortName, sum } from "./figures.js";

const PEERS = JSON.parse(readFileSync(join(root, "scripts/bench/package.json"), "utf8")).dependencies;

/** An isolated page has a finer clock. */
const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/**
 * @param {import("@playwright/test").Browser} browser
 * @param {string} compiler
 * @param {import("./page.js").Source[]} sources
 * @returns {Promise<Record<string, number>>}
 */
async function timeIn(browser, compiler, sources) {
  const page = await browser.newPage();
  // No request leaves the browser: each is answered from this folder.
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    const content = pathname === "/" ? { contentType: "text/html", body: "" } : { path: join(root, pathname) };
    return route.fulfill({ headers: ISOLATION, ...content });
  });
  await page.goto("http://localhost/");
  const times = await page.evaluate(
    async ({ script, compiler, sources, runs }) => (await import(script)).time(compiler, sources, runs),
    { script: "/scripts/bench/page.js", compiler, sources, runs: RUNS },
  );
  await page.close();
  return times;
}

/** @param {string[]} files */
export async function compareInChromium(files) {
  buildWasm();
  browsers("chromium-headless-shell");
  run([
    "npm",
    "install",
    "--prefix",
    "scripts/bench",
    "--no-package-lock",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
  const browser = await (await import("@playwright/test")).chromium.launch(launchOptions());
  const sources = files.map(readSource);
  const ours = await timeIn(browser, "shaderlens", sources);
  const withListings = await timeIn(browser, "shaderlens with listings", sources);
  const rows = [];
  for (const [peer, version] of Object.entries(PEERS)) {
    const both = Object.entries(await timeIn(browser, peer, sources)).filter(([name]) => name in ours);
    const [time, theirs] = [sum(both.map(([name]) => ours[name] ?? 0)), sum(both.map(([, time]) => time))];
    const losses = both.filter(([name, time]) => time < (ours[name] ?? 0)).length;
    rows.push([`${peer} ${version}`, String(both.length), theirs, time, theirs / time, String(losses)]);
  }
  printTable(
    `Milliseconds in Chromium ${browser.version()}, for the shaders that both accept`,
    ["Peer", "Shaders", "Peer, to SPIR-V", "Shaderlens, to machine code", "Ratio", "Where the peer is faster"],
    rows,
  );
  const slowest = Object.entries(ours).toSorted(([, a], [, b]) => b - a);
  printTable(
    `The slowest of ${slowest.length} shaders in Chromium`,
    ["Shader", "Milliseconds", "With its IR and assembly"],
    slowest.slice(0, 12).map(([name, time]) => [shortName(name), time, withListings[name] ?? 0]),
  );
  await browser.close();
}
