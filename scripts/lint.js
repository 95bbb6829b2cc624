// npm run lint: formatters, linters and type checkers. `npm run lint -- --fix` reformats first.

import { output, run } from "./lib/process.js";
import { buildWasm, MODULE_FLAGS } from "./lib/steps.js";
import { npmPackages, pythonLinters, wasmTarget } from "./lib/tools.js";

const fix = process.argv.includes("--fix");
const check = fix ? [] : ["--check"];

run(["cargo", "fmt", "--all", ...check]);
const denied = ["--", "-D", "warnings"];
// `--all-targets` would check every library a second time, as a benchmark.
run(["cargo", "clippy", "--locked", "--lib", "--bins", "--tests", "--test", "*", "--bench", "phases", ...denied]);
// Only the root has code that is for WebAssembly alone. With the profile of the tests' modules, its macros are built.
run(
  ["cargo", "clippy", "--no-deps", ...MODULE_FLAGS, "--profile", "wasm-quick", "--bins", "--test", "wasm", ...denied],
  wasmTarget(),
);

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
