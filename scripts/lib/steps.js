// The builds that several scripts begin with.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output, root, run, stop } from "./process.js";
import { mdbook, npmPackages, WASM_TARGET, wasmBindgen } from "./tools.js";

/** The builds of the crate that js/shaderlens.ts chooses between. */
export const MODULES = [
  { name: "core", features: "", file: "shaderlens_bg.wasm" },
  { name: "tools", features: "tools", file: "shaderlens_tools_bg.wasm" },
  { name: "naga", features: "naga", file: "shaderlens_naga_bg.wasm" },
];

/** One incremental build, with every feature, then stands for all the modules. */
const quick = !!process.env.SHADERLENS_QUICK;

const pkg = join(root, "pkg");

/** Cargo remembers only the last of the three builds, so it cannot tell that pkg/ is up to date. */
function fingerprint() {
  const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".rs") && !name.startsWith("bin"))
    .map((name) => join("src", name));
  const hash = createHash("sha256").update(String(quick));
  for (const path of [...sources.sort(), "Cargo.toml", "Cargo.lock", ".cargo/config.toml", "scripts/lib/steps.js"]) {
    hash.update(path).update(readFileSync(join(root, path)));
  }
  return hash.digest("hex");
}

function buildModules() {
  const env = wasmBindgen();
  const profile = quick ? "wasm-quick" : "wasm";
  const metadata = output(["cargo", "metadata", "--no-deps", "--format-version", "1"], env) ?? stop("Cargo failed.");
  const built = join(JSON.parse(metadata).target_directory, WASM_TARGET, profile, "shaderlens.wasm");
  for (const { name, features, file } of MODULES) {
    // Cargo optimises across crates only if this is the one crate type.
    const cargo = ["cargo", "rustc", "--locked", "--lib", "--crate-type", "cdylib", "--target", WASM_TARGET];
    run([...cargo, "--profile", profile, "--no-default-features", `--features=${quick ? "naga" : features}`], env);
    const trim = ["--omit-default-module-path", "--remove-name-section", "--remove-producers-section"];
    run(["wasm-bindgen", built, "--target", "web", ...trim, "--out-dir", pkg, "--out-name", name], env);
    renameSync(join(pkg, `${name}_bg.wasm`), join(pkg, file));
    rmSync(join(pkg, `${name}_bg.wasm.d.ts`));
  }
}

/** Leaves the compiler and its TypeScript types in pkg/. */
export function buildWasm() {
  npmPackages();
  const stamp = join(pkg, ".fingerprint");
  const wanted = fingerprint();
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
    rmSync(stamp, { force: true });
    buildModules();
    run(["node", "scripts/glossary.js"]);
    writeFileSync(stamp, wanted);
  }
  run(["npx", "tsc", "--project", "js"]);
}

/** Leaves the playground, the element and the manual in dist/. */
export function buildSite() {
  buildWasm();
  run(["npx", "vite", "build"]);
  mdbook();
  run(["mdbook", "build", "docs"]);
}
