// npm test: the lint and the quick tier of tests. `npm test -- --release` adds the slow tier, and `npm test -- js page`
// runs only those suites.

import { parseArgs } from "node:util";
import { run, stop, together, which } from "./lib/process.js";
import { buildNative, buildSite, buildWasm } from "./lib/steps.js";
import { browsers, references, WASM_TARGET, wasmBindgen } from "./lib/tools.js";

/** @param {string[]} files */
const nodeTests = (...files) => run(["node", "--test", "--test-concurrency=1", ...files]);

/** @type {Record<string, () => void>} */
const SUITES = {
  // These three only install and build, so that the others find their work done.
  "system-packages"() {
    references();
    browsers("chromium-headless-shell");
  },
  "native-build"() {
    run(["cargo", "test", "--locked", "--no-run"]);
    buildNative("dev");
  },
  "site-build": buildSite,

  lint() {
    run(["node", "scripts/lint.js"]);
  },
  native() {
    references();
    run(["cargo", "test", "--locked"]);
  },
  piglit() {
    run(["node", "scripts/conformance.js", "--quick"]);
  },
  js() {
    buildWasm();
    buildCommand();
    nodeTests("tests/js/interface.test.js", "tests/js/modules.test.js");
  },
  page() {
    browsers("chromium-headless-shell");
    buildSite();
    buildCommand();
    run(["npx", "playwright", "test", "--grep-invert", "@release"]);
  },
  webgpu() {
    browsers("chromium-headless-shell");
    buildWasm();
    nodeTests(...["wgsl", "valid", "meaning"].map((name) => `tests/webgpu/${name}.test.js`));
  },
  package() {
    browsers("chromium-headless-shell");
    buildSite();
    nodeTests("tests/package/tarball.test.js");
  },

  firefox() {
    browsers("chromium-headless-shell", "firefox-esr");
    buildSite();
    run(["npx", "playwright", "test", "--grep", "@release"]);
  },
  wasm() {
    browsers("chromium", "chromium-driver", "firefox-esr");
    const env = {
      ...wasmBindgen(),
      CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: "wasm-bindgen-test-runner",
      // The runner's usual waits are too short for a busy machine. The tests block the page while they run, so
      // webdriver.json gives the driver as long.
      WASM_BINDGEN_TEST_TIMEOUT: "600",
      WASM_BINDGEN_TEST_DRIVER_TIMEOUT: "60",
    };
    const test = ["cargo", "test", "--locked", "--package", "shaderlens", "--test", "wasm", "--target", WASM_TARGET];
    for (const driver of ["chromedriver", "geckodriver"]) {
      run(test, { ...env, [driver.toUpperCase()]: which(driver) ?? stop(`${driver} is not on PATH.`) });
    }
  },
  install() {
    nodeTests("tests/package/git.test.js");
  },
};

/** Some tests ask the command line for its answer. */
function buildCommand() {
  if (!process.env.SHADERLENS) Object.assign(process.env, buildNative("dev"));
}

/** @param {string[][]} lanes The suites of one lane run in turn, beside those of the others. */
const inLanes = (...lanes) => together(lanes.map((suites) => ["scripts/test.js", ...suites]));

const { values, positionals } = parseArgs({ options: { release: { type: "boolean" } }, allowPositionals: true });
process.env.SHADERLENS_BUILD ??= values.release ? "release" : "quick";
if (positionals.length > 0) {
  const known = Object.keys(SUITES).join(", ");
  const suites = positionals.map((name) => SUITES[name] ?? stop(`There is no suite "${name}"; there are ${known}.`));
  for (const suite of suites) suite();
} else {
  await inLanes(["system-packages", "native-build", "native", "piglit"], ["site-build"]);
  Object.assign(process.env, buildNative("dev"), { SHADERLENS_BUILT: "1" });
  await inLanes(["lint", "js", "webgpu", "package"], ["page"]);
  if (values.release) await inLanes(["firefox", "wasm", "install"]);
}
