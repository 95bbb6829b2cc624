// What `npm pack` makes, as its users meet it. The site must have been built.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "@playwright/test";
import { build, createServer, preview } from "vite";
import { root } from "../../scripts/lib/process.js";
import { launchOptions } from "../../scripts/lib/site.js";
import { COMPILE, project, SHADER } from "./project.js";

const packed = project();
const printed = packed.run(["npm", "pack", root, "--ignore-scripts"]);
const tarball = join(packed.folder, printed.trim().split("\n").at(-1) ?? "");

const browser = await chromium.launch(launchOptions());
after(() => browser.close());

const SOURCES = JSON.stringify([{ name: "a.vert", text: SHADER }]);

// A release can add to these lists, and can take nothing from them.
const FUNCTIONS = `default initSync loadTools loadNaga compile lower optimize options passes run verify compare
  sampleJob targets loadFor loadModule modulesFor permute`.split(/\s+/);
const TYPES = `LoadOptions Request IrRequest Source Stage Emit Env Target Preset OptionValue Compiled Rewritten
  Diagnostic Severity Note Location EntryPoint StageOutput AsmInstruction Stats UnitCounts Limiter Trace TracedPass
  IdleOption Layout Block BlockKind Slot Member Repeat Opaque Port Xfb XfbBuffer XfbVarying XfbGap OffsetRule GapRule
  OptionInfo OptionBit Group Side PassInfo Engine Job BufferData TextureData Datum Ran Strip WaveState Verified
  Verification Verdict`.split(/\s+/);

const node = project({
  "main.js": COMPILE,
  "loaders.js": `
    import init, { compile, loadNaga, loadTools, run } from "shaderlens";
    const sources = ${SOURCES};
    await Promise.all([init(), init()]);
    const early = run({ sources }, "ir", {}).diagnostics[0].message;
    const failed = await loadTools({ module_or_path: new Uint8Array(8) }).catch((error) => error.name);
    await loadTools();
    const [{ gl_Position }] = run({ sources }, "gfx1100", {}).outputs;
    const refused = compile({ sources, emit: ["wgsl"] }).diagnostics[0]?.message;
    await loadNaga();
    await loadTools();
    const { wgsl } = compile({ sources, emit: ["wgsl"] }).stages[0];
    console.log(JSON.stringify({ early, failed, gl_Position, refused, wgsl }));
  `,
  "exports.js": `console.log(JSON.stringify(Object.keys(await import("shaderlens"))));`,
  "types.ts": `export type { ${TYPES.join(", ")} } from "shaderlens";`,
  "typed.ts": `
    import { type Compiled, compile } from "shaderlens";
    const result: Compiled = compile({ sources: ${SOURCES}, emit: ["msl"] });
    export const registers: number | undefined = result.stages[0].stats?.vgprs;
    // @ts-expect-error
    compile({ emit: ["cobol"] });
  `,
});
node.install([tarball]);

test("Node compiles a shader", () => {
  assert.match(node.run(["node", "main.js"]), /v_sin_f32/);
});

test("no function has left the package", () => {
  const exported = JSON.parse(node.run(["node", "exports.js"]));
  const lost = FUNCTIONS.filter((name) => !exported.includes(name));
  assert.deepEqual(lost, []);
});

test("each loader adds its part", () => {
  const { early, failed, gl_Position, refused, wgsl } = JSON.parse(node.run(["node", "loaders.js"]));
  assert.equal(early, "`run` needs `await loadTools()` first");
  assert.equal(failed, "CompileError");
  assert.deepEqual(gl_Position, [0, 0, 0, 0]);
  assert.equal(refused, "WGSL output needs `await loadNaga()` first");
  assert.match(wgsl, /@vertex/);
});

test("TypeScript knows the types", () => {
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  assert.equal(node.run([join(root, "node_modules/.bin/tsc"), ...options, "typed.ts", "types.ts"]), "");
});

test("the command serves the playground", async (t) => {
  const server = spawn(join(node.folder, "node_modules/.bin/shaderlens-playground"), ["--port", "0"]);
  t.after(() => server.kill());
  const [address] = /http:\S+/.exec(String((await once(server.stdout, "data"))[0])) ?? assert.fail("no address");
  const page = await browser.newPage();
  await page.goto(address);
  await page.getByText("Compiled in").waitFor({ state: "attached" });
  assert.equal((await fetch(`${address}..%2fpackage.json`)).status, 404);
  assert.equal((await fetch(`${address}embed.js`)).headers.get("Access-Control-Allow-Origin"), "*");
});

/** Gives the addresses of a project that has the tarball: once built, and in Vite's development server. */
async function inVite(t, files) {
  const site = project(files);
  site.install([tarball]);
  const local = { host: "127.0.0.1", port: 0 };
  const config = { root: site.folder, configFile: false, logLevel: "warn", server: local, preview: local };
  await build(config);
  const servers = [await preview(config), await (await createServer(config)).listen()];
  for (const server of servers) t.after(() => server.close());
  return servers.map((server) => server.resolvedUrls.local[0]);
}

test("a Vite project compiles a shader, in the page and in a worker", async (t) => {
  const addresses = await inVite(t, {
    "index.html": `<pre id="asm"></pre><pre id="wgsl"></pre><script type="module" src="main.js"></script>`,
    "main.js": `
      import init, { compile } from "shaderlens";
      const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
      worker.onmessage = ({ data }) => document.getElementById("wgsl").append(data);
      init().then(() => document.getElementById("asm").append(compile({ sources: ${SOURCES} }).stages[0].asm));
    `,
    "worker.js": `
      import { compile, loadNaga } from "shaderlens";
      loadNaga().then(() => postMessage(compile({ sources: ${SOURCES}, emit: ["wgsl"] }).stages[0].wgsl));
    `,
  });
  for (const address of addresses) {
    const page = await browser.newPage();
    /** @type {string[]} */
    const modules = [];
    page.on("request", (request) => modules.push(...(/(\w+)_bg.*\.wasm/.exec(request.url())?.slice(1) ?? [])));
    await page.goto(address);
    await page.locator("#asm", { hasText: "v_sin_f32" }).waitFor();
    await page.locator("#wgsl", { hasText: "@vertex" }).waitFor();
    assert.deepEqual([...new Set(modules)].sort(), ["shaderlens", "shaderlens_naga", "shaderlens_tools"]);
  }
});

test("a Vite project shows the element", async (t) => {
  const addresses = await inVite(t, {
    "index.html": `<shader-lens panes="asm"><pre>${SHADER}</pre></shader-lens><script type="module" src="main.js"></script>`,
    "main.js": `import "shaderlens/element";`,
  });
  for (const address of addresses) {
    const page = await browser.newPage();
    await page.goto(address);
    await page.getByText("s_endpgm").first().waitFor();
  }
});
