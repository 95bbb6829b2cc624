import { createHash } from "node:crypto";
import { defineConfig } from "vite";

/** Tells the service worker which files the site has. naga is large and seldom needed, so it is not fetched early. */
const listFiles = {
  name: "list-files",
  enforce: "post",
  generateBundle(_options, bundle) {
    const { "service-worker.js": worker, ...files } = bundle;
    const names = Object.keys(files).map((name) => (name === "index.html" ? "" : name));
    const hash = createHash("sha256");
    for (const file of Object.values(files)) hash.update(file.code ?? file.source);
    const late = names.filter((name) => /naga.*\.wasm$/.test(name));
    const site = { version: hash.digest("hex"), early: names.filter((name) => !late.includes(name)), late };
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
        index: "www/index.html",
        frame: "www/embed.html",
        embed: "www/embed.ts",
        "service-worker": "www/service-worker.ts",
      },
      output: {
        entryFileNames: ({ name }) => (["embed", "service-worker"].includes(name) ? "[name].js" : "[name]-[hash].js"),
      },
    },
  },
  worker: { format: "es" },
  server: { fs: { allow: [".", "../pkg", "../node_modules"] } },
});
