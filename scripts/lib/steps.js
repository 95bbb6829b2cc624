// The builds that several scripts begin with.

import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { output, root, run, stop } from "./process.js";
import { mdbook, npmPackages, WASM_TARGET, wasmBindgen } from "./tools.js";

const pkg = join(root, "pkg");

/** `npm test` has built pkg/ and dist/, and suites that run side by side must not write them again. */
const isBuilt = !!process.env.SHADERLENS_BUILT;

/** A WebAssembly module for each file of src/wasm/modules, the core first. */
export const MODULES = readdirSync(join(root, "src/wasm/modules"))
  .map((file) => basename(file, ".rs"))
  .sort((a, b) => Number(b === "core") - Number(a === "core"))
  .map((name) => ({ name, file: name === "core" ? "shaderlens_bg.wasm" : `shaderlens_${name}_bg.wasm` }));

/** What selects the modules in a cargo command. */
export const MODULE_FLAGS = [
  ...["--locked", "--package", "shaderlens", "--bins", "--target", WASM_TARGET],
  ...["--no-default-features", "--features", "wasm-modules"],
];

/**
 * Leaves the compiler and its TypeScript types in pkg/. A quick build is incremental, and its modules are larger and
 * slower.
 */
export function buildWasm({ quick = !!process.env.SHADERLENS_QUICK } = {}) {
  if (isBuilt) return;
  npmPackages();
  const env = wasmBindgen();
  const profile = quick ? "wasm-quick" : "wasm";
  run(["cargo", "build", ...MODULE_FLAGS, "--profile", profile], env);

  const metadata = output(["cargo", "metadata", "--no-deps", "--format-version", "1"], env) ?? stop("Cargo failed.");
  const folder = join(JSON.parse(metadata).target_directory, WASM_TARGET, profile);
  const modules = MODULES.map((module) => ({ ...module, built: join(folder, `${module.name}_module.wasm`) }));
  const stamp = join(pkg, ".built-from");
  const wanted = modules.map(({ built }) => `${built} ${statSync(built).mtimeMs}`).join("\n");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
    rmSync(pkg, { recursive: true, force: true });
    for (const { name, file, built } of modules) {
      const trim = [
        "--no-typescript",
        "--omit-default-module-path",
        "--remove-name-section",
        "--remove-producers-section",
      ];
      run(["wasm-bindgen", built, "--target", "web", ...trim, "--out-dir", pkg, "--out-name", name], env);
      renameSync(join(pkg, `${name}_bg.wasm`), join(pkg, file));
    }
    run(["node", "scripts/describe-modules.js"]);
    writeFileSync(stamp, wanted);
  }
  for (const types of ["manifest.d.ts", "bindings.d.ts"]) copyFileSync(join(root, "js", types), join(pkg, types));
  run(["npx", "tsc", "--project", "js"]);
}

/** Leaves the playground, the element and the manual in dist/. */
export function buildSite() {
  if (isBuilt) return;
  buildWasm();
  run(["npx", "vite", "build"]);
  mdbook();
  run(["mdbook", "build", "docs"]);
}

/**
 * Builds the command and the tools of crates/conformance, and gives the variables that tell the scripts where they are.
 * @param {"dev" | "release"} profile
 */
export function buildNative(profile) {
  const tools = ["play_scripts", "translate_shaders", "verify_shaders"];
  const build = ["cargo", "test", "--no-run", "--locked", "--profile", profile];
  // Cargo builds a package's programs with any of its tests.
  build.push("--test", "command_line");
  build.push(...tools.flatMap((tool) => ["--test", tool]));
  run(build);
  const messages = output([...build, "--message-format", "json"]) ?? stop("Cargo failed.");
  /** @type {Record<string, string>} */
  const paths = {};
  for (const { executable, target, profile } of messages.split("\n").map((line) => JSON.parse(line))) {
    if (executable && tools.includes(target.name)) paths[`SHADERLENS_${target.name.toUpperCase()}`] = executable;
    if (executable && target.name === "shaderlens" && !profile.test) paths.SHADERLENS = executable;
  }
  return paths;
}
