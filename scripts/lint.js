// npm run lint: formatters, linters and type checkers. `npm run lint -- --fix` reformats first.

import { output, run } from "./lib/process.js";
import { buildWasm, MODULES } from "./lib/steps.js";
import { npmPackages, pythonLinters, WASM_TARGET, wasmTarget } from "./lib/tools.js";

const fix = process.argv.includes("--fix");
const check = fix ? [] : ["--check"];

run(["cargo", "fmt", ...check]);
run(["cargo", "clippy", "--locked", "--all-targets", "--", "-D", "warnings"]);
run(["cargo", "clippy", "--locked", "--target", WASM_TARGET, "--test", "wasm", "--", "-D", "warnings"], wasmTarget());
for (const { features } of MODULES) {
  const build = ["--target", WASM_TARGET, "--lib", "--no-default-features", `--features=${features}`];
  run(["cargo", "clippy", "--locked", ...build, "--", "-D", "warnings"], wasmTarget());
}

npmPackages();
run(["npx", "biome", "check", "--error-on-warnings", ...(fix ? ["--write"] : [])]);
// The page is checked against the types that the build writes.
buildWasm();
run(["npx", "tsc"]);

const python = output(["git", "ls-files", "*.py"])?.split("\n").filter(Boolean) ?? [];
if (python.length > 0) {
  pythonLinters();
  run(["ruff", "format", ...check, ...python]);
  run(["ruff", "check", ...python]);
  const source = python.filter((path) => !path.startsWith("tests/"));
  if (source.length > 0) run(["mypy", "--strict", ...source]);
}
