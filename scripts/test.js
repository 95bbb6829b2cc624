// npm test: every test. `npm test -- wasm page` runs only those suites.

import { run, stop } from "./lib/process.js";
import { buildSite, buildWasm } from "./lib/steps.js";
import { browsers, references, wasmPack } from "./lib/tools.js";

/** @type {Record<string, () => void>} */
const suites = {
  native() {
    references();
    run(["cargo", "test", "--locked"]);
  },
  wasm() {
    browsers("chromium", "chromium-driver", "firefox-esr");
    const options = ["--headless", "--chrome", "--firefox", "--mode", "no-install"];
    // The runner's usual waits are too short for a busy machine. The tests block the page while they run, so
    // webdriver.json gives the driver as long.
    const patience = { WASM_BINDGEN_TEST_TIMEOUT: "600", WASM_BINDGEN_TEST_DRIVER_TIMEOUT: "60" };
    // Debug information would be most of what wasm-bindgen has to read.
    const env = { ...wasmPack(), ...patience, CARGO_PROFILE_DEV_DEBUG: "false" };
    run(["wasm-pack", "test", ...options, "--", "--locked", "--test", "wasm"], env);
  },
  page() {
    browsers("chromium", "firefox-esr");
    buildSite();
    // One test runs the command line that the page exports.
    run(["cargo", "build", "--locked", "--bin", "shaderlens"]);
    run(["npx", "playwright", "test"]);
  },
  webgpu() {
    browsers("chromium");
    buildWasm();
    run(["node", "--test", "--test-concurrency=1", ...["wgsl", "valid", "meaning"].map((name) => `tests/webgpu/${name}.test.js`)]);
  },
  package() {
    browsers("chromium");
    buildSite();
    run(["node", "--test", "tests/package/tarball.test.js"]);
  },
  install() {
    run(["node", "--test", "tests/package/git.test.js"]);
  },
};

const names = Object.keys(suites);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : names;
const steps = chosen.map((name) => suites[name] ?? stop(`There is no suite "${name}"; there are ${names.join(", ")}.`));
for (const step of steps) step();
