// The element, in pages of another origin.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "@playwright/test";
import { preview } from "vite";
import { mdbook, mkdocs } from "../../scripts/lib/tools.js";
import { test as base, Playground, violations } from "./playground.js";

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
      if (files["mkdocs.yml"]) {
        mkdocs();
        execFileSync("mkdocs", ["build", "--site-dir", "book"], { cwd: outputDir, stdio: "pipe" });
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
  expect(await violations(page)).toEqual([]);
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
    defines spec entry-point playground env target beside`.split(/\s+/);
  await page.goto(await host({ "book/index.html": document(site, ""), "book/host.css": "" }));
  const observed = await page.evaluate(
    async () => (await customElements.whenDefined("shader-lens")).observedAttributes,
  );
  expect(observed).toEqual(expect.arrayContaining(attributes));
});

test("the embed code and a sandboxed iframe show the program as its author chose", async ({ lens, page, site }) => {
  await lens.open("Two stages and an include");
  await lens.option("lower_hadd").uncheck();
  const ir = await lens.text(lens.ir);
  await lens.show("Export");
  await lens.press(lens.button("Embed options"));
  await lens.pick("Add a toggle", "lower_flrp32");
  await lens.press(page.getByRole("group", { name: "Panes of the embed" }).getByLabel("Assembly"), "Space");
  const codes = [];
  for (const what of ["embed code", "iframe"]) {
    await lens.button(`Copy ${what}`).click();
    await expect(lens.notice).toContainText(what);
    codes.push(await lens.clipboard());
  }
  // Without a script, this is all that a reader sees.
  expect(codes[0]).toContain("scale &lt; 10.0");

  const body = codes.join("").replace("<iframe", '<iframe sandbox="allow-scripts"');
  await page.route(`${site}host.html`, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(`${site}host.html`);
  for (const element of [page.locator("shader-lens"), page.frameLocator("iframe").locator("shader-lens")]) {
    await expect.poll(() => listing(element)).toBe(ir);
    await expect(element.getByLabel("lower_hadd")).not.toBeChecked();
    await expect(element.getByLabel("lower_flrp32")).toBeChecked();
    await expect(element.getByRole("tablist", { name: "Results" }).getByRole("tab")).toHaveText(["IR"]);
  }
});

test("an embed shows two targets, or the table of all", async ({ page, site, host }) => {
  const body = `<shader-lens target="sm86" beside="gfx1100"><pre>${SHADER}</pre></shader-lens>
    <shader-lens panes="targets" toggles="lower_fpow"><pre>${SHADER}</pre></shader-lens>`;
  const files = { "book/index.html": document(site, body), "book/host.css": "main { height: 300vh }" };
  await page.goto(await host(files));
  const [two, table] = await page.locator("shader-lens").all();
  await expect(two.getByText("v_exp_f32")).toBeVisible();
  await expect(table.getByRole("row", { name: /^sm86 NVIDIA \d/ })).toBeVisible();
  expect(await page.evaluate(() => scrollY), "the listings leave their host where it is").toBe(0);
  const lens = new Playground(page);
  await lens.press(two.getByRole("textbox", { name: "GLSL" }), "ControlOrMeta+End");
  await page.keyboard.press("ArrowUp");
  for (const opcode of ["MUFU.EX2", "v_exp_f32"])
    await expect(two.locator(".cm-linked", { hasText: opcode })).toBeVisible();
  await lens.press(two.getByRole("combobox", { name: "Second target" }), "d");
  await expect(two.locator(".cm-linked", { hasText: "math.exp" })).toBeVisible();

  const instructions = await two.evaluate(({ result }) => result.stages[0].metrics[1].value);
  await expect(table.getByRole("row", { name: new RegExp(`^sm86 NVIDIA \\d+ ${instructions} `) })).toBeVisible();
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  expect(await violations(page)).toEqual([]);
});

for (const theme of ["mkdocs", "material"]) {
  test(`the manual's recipe works in MkDocs, with the theme ${theme}`, { tag: "@release" }, async ({
    page,
    site,
    host,
  }) => {
    const recipe = /```yaml\n(.*?)```/s.exec(readFileSync("docs/embedding.md", "utf8"))[1];
    const chapter = (name) =>
      `# ${name}\n\n\`\`\`glsl\n// shaderlens: panes="source ir"\n${SHADER} // ${name}\n\`\`\`\n`;
    const material = `, features: [navigation.instant, content.code.copy]}
markdown_extensions: [{pymdownx.highlight: {linenums: true}}, pymdownx.superfences]`;
    const settings = `site_name: Host
theme: {name: ${theme}, font: false, highlightjs: false${theme === "material" ? material : "}"}
${recipe.replace("https://example.org/shaderlens/", site)}`;
    const pages = { "docs/index.md": `${chapter("One")}\n[Onward](two.md)`, "docs/two.md": chapter("Two") };
    const url = await host({ "mkdocs.yml": `site_url: http://127.0.0.1/\n${settings}`, ...pages });
    // Instant navigation follows only the links that are in the site's map, which could not know the port.
    const map = test.info().outputPath("book/sitemap.xml");
    writeFileSync(map, readFileSync(map, "utf8").replaceAll("http://127.0.0.1/", url));
    await page.goto(url);
    const loadedAt = () => page.evaluate(() => performance.timeOrigin);
    const firstLoad = await loadedAt();
    const element = page.locator("shader-lens");
    await expect.poll(() => listing(element)).toContain("fexp2");
    await expect(page.locator(".linenos")).toBeHidden();
    await page.getByRole("link", { name: "Onward" }).click();
    await expect(element.getByRole("textbox", { name: "GLSL" })).toContainText("// Two");
    expect((await loadedAt()) === firstLoad, "the page was swapped in").toBe(theme === "material");
    await expect.poll(() => listing(element)).toContain("fexp2");
  });
}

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
