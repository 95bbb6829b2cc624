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
import { basename, dirname, join } from "node:path";
import { output, root, run, stop } from "./process.js";
import { mdbook, npmPackages, WASM_TARGET, wasmBindgen } from "./tools.js";

const pkg = join(root, "pkg");
/** Only the site has it. */
const SMALL_CORE = join(pkg, "small", "shaderlens_small_bg.wasm");

/** `npm test` has built pkg/ and dist/, and suites that run side by side must not write them again. */
const isBuilt = !!process.env.SHADERLENS_BUILT;

/** A WebAssembly module for each file of src/wasm/modules, the core first. */
export const MODULES = readdirSync(join(root, "src/wasm/modules"))
  .map((file) => basename(file, ".rs"))
  .sort((a, b) => Number(b === "core") - Number(a === "core"))
  .map((name) => ({ name, file: name === "core" ? "shaderlens_bg.wasm" : `shaderlens_${name}_bg.wasm` }));

/** What selects the modules' package and features in a cargo command. */
export const MODULE_FLAGS = [
  ...["--locked", "--package", "shaderlens", "--target", WASM_TARGET],
  ...["--no-default-features", "--features", "wasm-modules"],
];

/** The cargo profiles of each kind of build. Quick modules are incremental, larger and slower. */
const PROFILES = {
  quick: { profile: "wasm-quick", smallProfile: "wasm-quick" },
  release: { profile: "wasm", smallProfile: "wasm-small" },
};

/** Leaves the compiler and its TypeScript types in pkg/. */
export function buildWasm(kind = process.env.SHADERLENS_BUILD ?? "release") {
  if (isBuilt) return;
  npmPackages();
  const env = wasmBindgen();
  const profiles = new Map(Object.entries(PROFILES)).get(kind);
  const { profile, smallProfile } = profiles ?? stop("SHADERLENS_BUILD must be quick or release.");
  const programs = MODULES.flatMap(({ name }) => ["--bin", `${name}_module`]);
  run(["cargo", "build", ...MODULE_FLAGS, ...programs, "--profile", profile], env);
  run(["cargo", "build", ...MODULE_FLAGS, "--bin", "small_core_module", "--profile", smallProfile], env);

  const metadata = output(["cargo", "metadata", "--no-deps", "--format-version", "1"], env) ?? stop("Cargo failed.");
  const folder = join(JSON.parse(metadata).target_directory, WASM_TARGET);
  const modules = MODULES.map(({ name, file }) => ({
    name,
    built: join(folder, profile, `${name}_module.wasm`),
    to: join(pkg, file),
  }));
  modules.push({ name: "core", built: join(folder, smallProfile, "small_core_module.wasm"), to: SMALL_CORE });

  const stamp = join(pkg, ".built-from");
  const wanted = modules.map(({ built }) => `${built} ${statSync(built).mtimeMs}`).join("\n");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
    rmSync(pkg, { recursive: true, force: true });
    for (const module of modules) bind(module, env);
    // The page runs both builds of the core through one script.
    const [script, smallScript] = [pkg, dirname(SMALL_CORE)].map((each) => readFileSync(join(each, "core.js"), "utf8"));
    if (script !== smallScript) stop("The two builds of the core need different JavaScript.");
    run(["node", "scripts/describe-modules.js"]);
    writeFileSync(stamp, wanted);
  }
  for (const types of ["manifest.d.ts", "bindings.d.ts"]) copyFileSync(join(root, "js", types), join(pkg, types));
  run(["npx", "tsc", "--project", "js"]);
}

/**
 * Writes a module to `to`, and its JavaScript beside it.
 * @param {{ name: string, built: string, to: string }} module
 * @param {import("./process.js").Environment} env
 */
function bind({ name, built, to }, env) {
  const folder = dirname(to);
  const trim = ["--no-typescript", "--omit-default-module-path", "--remove-name-section", "--remove-producers-section"];
  run(["wasm-bindgen", built, "--target", "web", ...trim, "--out-dir", folder, "--out-name", name], env);
  renameSync(join(folder, `${name}_bg.wasm`), to);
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
