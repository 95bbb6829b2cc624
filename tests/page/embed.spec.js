// The element, in pages of another origin.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { preview } from "vite";
import { mdbook } from "../../scripts/lib/tools.js";
import { test as base } from "./playground.js";

const SHADER = "#version 450\nin float x; out float y;\nvoid main() { y = pow(x, 2.2); }";

const listing = (element) => element.locator("lens-listing").evaluate((view) => view.text);

const test = base.extend({
  /** Writes files, serves their `book` folder, and gives its address. */
  host: async ({ browserName: _ }, use, { outputDir }) => {
    let server;
    await use(async (files, headers) => {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(outputDir, name)), { recursive: true });
        writeFileSync(join(outputDir, name), text);
      }
      if (files["book.toml"]) {
        mdbook();
        execFileSync("mdbook", ["build", outputDir], { stdio: "pipe" });
      }
      server = await preview({
        configFile: false,
        root: outputDir,
        appType: "mpa",
        build: { outDir: "book" },
        preview: { host: "127.0.0.1", port: 0, headers },
      });
      return server.resolvedUrls.local[0];
    });
    await server?.close();
  },
});

const document = (site, body) =>
  `<!doctype html><html lang="en"><title>Host</title><link rel="stylesheet" href="host.css"><script type="module" src="${site}embed.js"></script><main><h1>Host</h1>${body}</main>`;

test("ten embeds in an mdBook share one late download, and keep their keys", async ({ page, site, host }) => {
  const fence = `\`\`\`glsl\n// shaderlens: toggles="lower_fpow"\n${SHADER}\n\`\`\`\n\n`;
  const url = await host({
    "book.toml": '[book]\ntitle = "Host"',
    "theme/head.hbs": `<script type="module" src="${site}embed.js"></script>`,
    "src/SUMMARY.md": "- [One](one.md)\n- [Two](two.md)",
    "src/one.md": `# One\n\n${"Words.\n\n".repeat(60)}${fence.repeat(10)}`,
    "src/two.md": "# Two",
  });
  const downloads = [];
  page.on("request", (request) => request.url().endsWith(".wasm") && downloads.push(request.url()));
  await page.goto(`${url}one.html`, { waitUntil: "networkidle" });
  const elements = page.locator("shader-lens");
  await expect(elements).toHaveCount(10);
  expect(downloads).toEqual([]);

  for (const element of await elements.all()) {
    await element.scrollIntoViewIfNeeded();
    await expect.poll(() => listing(element)).toContain("fexp2");
  }
  expect(downloads).toHaveLength(1);
  expect(page.workers()).toHaveLength(1);

  const first = elements.first();
  const last = elements.last();
  await last.getByRole("textbox", { name: "GLSL" }).press("ControlOrMeta+End");
  await page.keyboard.type("// s?");
  await page.keyboard.press("ArrowRight");
  expect(await last.evaluate((element) => element.source)).toBe(`${SHADER}\n// s?`);
  await expect(page.getByRole("searchbox")).toBeHidden();
  expect(page.url()).toBe(`${url}one.html`);

  await last.getByLabel("lower_fpow").uncheck();
  await expect.poll(() => listing(last)).toContain("fpow");
  expect(await listing(first)).not.toContain("fpow");

  await expect(last.locator("lens-embed")).toHaveAttribute("theme", "light");
  await page.getByRole("button", { name: "Change theme" }).click();
  await page.getByRole("menuitem", { name: "Navy" }).click();
  await expect(last.locator("lens-embed")).toHaveAttribute("theme", "dark");

  const [playground] = await Promise.all([
    page.waitForEvent("popup"),
    last.getByRole("link", { name: "Open in playground" }).click(),
  ]);
  await expect(playground.getByRole("textbox", { name: "GLSL" })).toContainText("// s?");
  await expect(playground.getByLabel("lower_fpow")).not.toBeChecked();
});

test("attributes, properties and the event work under the documented policy", async ({ page, site, host }) => {
  const documented = /^script-src .*/m.exec(readFileSync("docs/embedding.md", "utf8"))[0];
  const sources = documented.replaceAll("https://example.org", `${new URL(site).origin} 'self'`);
  const body = `<shader-lens src="a.vert" panes="xfb layout" varyings="y" height="200" theme="dark"></shader-lens>
    <shader-lens pass="lower_arithmetic" panes="source" readonly><pre>${SHADER}</pre></shader-lens>
    <shader-lens src="missing.frag"><pre>fallback</pre></shader-lens>`;
  const files = {
    "book/index.html": document(site, body),
    "book/a.vert": SHADER,
    "book/host.css": "* { letter-spacing: 9px; font-style: italic }",
  };
  const url = await host(files, {
    "Content-Security-Policy": `default-src 'none'; style-src 'self'; img-src 'self'; ${sources}`,
  });
  await page.addInitScript(() => {
    window.seen = { results: 0, violations: [] };
    addEventListener("result", () => seen.results++);
    addEventListener("securitypolicyviolation", (event) =>
      seen.violations.push(`${event.violatedDirective} ${event.blockedURI}`),
    );
  });
  await page.goto(url);
  const [layout, pass, missing] = await page.locator("shader-lens").all();
  await expect(layout.getByTitle("y, bytes 0 to 3")).toBeVisible();
  expect((await layout.boundingBox()).height).toBe(202);
  await expect(layout.getByRole("textbox")).toHaveCount(0);
  await expect(layout.getByRole("link")).toHaveCSS("letter-spacing", "normal");
  await expect(pass.locator(".cm-removed", { hasText: "fpow" })).toBeVisible();
  await pass.getByRole("textbox", { name: "GLSL" }).pressSequentially("typed");
  expect(await pass.evaluate((element) => element.source)).toBe(`${SHADER}\n`);
  await expect(missing.getByRole("alert")).toContainText("missing.frag gave status 404");

  await pass.evaluate((element) => Object.assign(element, { options: "lower_fpow=false" }));
  await expect(pass.getByText("changed nothing")).toBeVisible();
  await pass.evaluate((element) => Object.assign(element, { source: "#version 450\nvoid main() { oops; }" }));
  await expect.poll(() => pass.evaluate((element) => element.result.diagnostics[0]?.message)).toContain("oops");
  expect(await page.evaluate(() => [seen, document.styleSheets.length, document.adoptedStyleSheets.length])).toEqual([
    { results: 4, violations: [] },
    1,
    0,
  ]);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});

test("the element tells the stage from the code, and takes a dialect", async ({ page, site, host }) => {
  const body = `<shader-lens><pre>${SHADER} // not gl_Position</pre></shader-lens>`;
  await page.goto(await host({ "book/index.html": document(site, body), "book/host.css": "" }));
  const element = page.locator("shader-lens");
  await expect.poll(() => listing(element)).toContain("shader frag");
  await element.getByRole("combobox", { name: "Stage" }).selectOption("vert");
  await expect.poll(() => listing(element)).toContain("shader vert");

  await expect(element.getByText("OpenGL GLSL")).toBeVisible();
  await element.evaluate((element) => {
    element.source = "#version 450\nvoid main() { gl_Position = vec4(1); }";
    element.setAttribute("env", "vulkan");
  });
  await expect(element.getByText("Vulkan GLSL")).toBeVisible();
  expect(await element.evaluate(({ result }) => result.env)).toBe("vulkan");
});

test("no attribute has left the element", async ({ page, site, host }) => {
  // Published pages use these. A release can add to the list, and can take nothing from it.
  const attributes = `src stage panes toggles preset options pass readonly theme height varyings separate wave skip
    defines spec entry-point playground env target`.split(/\s+/);
  await page.goto(await host({ "book/index.html": document(site, ""), "book/host.css": "" }));
  const observed = await page.evaluate(
    async () => (await customElements.whenDefined("shader-lens")).observedAttributes,
  );
  expect(observed).toEqual(expect.arrayContaining(attributes));
});

test("the playground's embed code and iframe show the same program", async ({ lens, page, browser, host }) => {
  await lens.open("Two stages and an include");
  await lens.option("lower_hadd").uncheck();
  const ir = await lens.text(lens.ir);
  const codes = [];
  await lens.show("Export");
  for (const what of ["embed code", "iframe"]) {
    await lens.button(`Copy ${what}`).click();
    await expect(lens.notice).toContainText(what);
    codes.push(await lens.clipboard());
  }
  const url = await host({ "book/index.html": `<!doctype html>${codes.join("")}` });
  const plain = await browser.newPage({ javaScriptEnabled: false });
  await plain.goto(url);
  await expect(plain.getByText("scale < 10.0")).toBeVisible();
  await plain.close();
  const reader = await page.context().newPage();
  await reader.goto(url);
  for (const element of [reader.locator("shader-lens"), reader.frameLocator("iframe").locator("shader-lens")]) {
    await expect.poll(() => listing(element)).toBe(ir);
    await expect(element.getByLabel("lower_hadd")).not.toBeChecked();
  }
});

test("every embed of the manual compiles", { tag: "@release" }, async ({ page, site }) => {
  test.slow();
  for (const name of ["embedding", "ir", "transform-feedback", "option-reference"]) {
    await page.goto(`${site}manual/${name}.html`);
    const elements = await page.locator("shader-lens").all();
    expect(elements.length, name).toBeGreaterThan(name === "option-reference" ? 60 : 0);
    for (const element of elements) {
      await element.evaluate((element) => element.scrollIntoView());
      await expect.poll(() => element.evaluate(({ result }) => result?.diagnostics), { intervals: [20] }).toEqual([]);
    }
  }
});
