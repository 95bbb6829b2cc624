// The builds that several scripts begin with.

import { run } from "./process.js";
import { npmPackages, wasmPack } from "./tools.js";

/** Leaves the compiler and its TypeScript types in pkg/. */
export function buildWasm() {
  const options = ["--target", "web", "--mode", "no-install", "--no-pack"];
  run(["wasm-pack", "build", ...options, "--", "--locked"], wasmPack());
}

/** Leaves the playground in dist/. */
export function buildSite() {
  npmPackages();
  buildWasm();
  run(["npx", "vite", "build"]);
}
