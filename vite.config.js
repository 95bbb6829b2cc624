import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

/** The build resolves a relative entry from the working directory, and the development server from `root`. */
const inWww = (path) => fileURLToPath(new URL(`www/${path}`, import.meta.url));

/** Others refer to these by name, so their names have no hash. */
const STABLE_ENTRIES = ["embed", "service-worker"];

/** Tells the service worker which files the site has, and what each imports. */
const listFiles = {
  name: "list-files",
  enforce: "post",
  generateBundle(_options, bundle) {
    const { "service-worker.js": worker, ...outputs } = bundle;
    const hash = createHash("sha256");
    const files = {};
    for (const [name, output] of Object.entries(outputs)) {
      hash.update(output.code ?? output.source);
      files[name === "index.html" ? "" : name] = output.imports ?? [];
    }
    const site = { version: hash.digest("hex"), files };
    worker.code = `const SITE = ${JSON.stringify(site)};\n${worker.code}`;
  },
};

export default defineConfig({
  root: "www",
  // Relative addresses, so that the site works from any folder of any file server.
  base: "./",
  plugins: [listFiles],
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    // Every script is then beside the playground, which is how an embed finds it.
    assetsDir: "",
    assetsInlineLimit: 0,
    // An embed must add nothing to its host's head.
    modulePreload: false,
    rolldownOptions: {
      input: {
        index: inWww("index.html"),
        frame: inWww("embed.html"),
        embed: inWww("embed.ts"),
        "service-worker": inWww("offline/service-worker.ts"),
      },
      output: {
        entryFileNames: ({ name }) => (STABLE_ENTRIES.includes(name) ? "[name].js" : "[name]-[hash].js"),
      },
    },
  },
  // A page in a sandboxed iframe cannot start a worker that is a module.
  worker: { format: "iife" },
  server: { fs: { allow: [".", "../pkg", "../node_modules"] } },
});
