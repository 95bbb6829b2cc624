import { defineConfig } from "vite";

export default defineConfig({
  root: "www",
  // Relative addresses, so that the site works from any folder of any file server.
  base: "./",
  build: { outDir: "../dist", emptyOutDir: true },
  worker: { format: "es" },
  server: { fs: { allow: [".", "../pkg", "../node_modules"] } },
});
