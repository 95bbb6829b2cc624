// Installing the last commit from a git URL, which builds it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { output, root } from "../../scripts/lib/process.js";
import { COMPILE, project, SHADER } from "./project.js";

const url = pathToFileURL(resolve(root)).href;
const commit = output(["git", "rev-parse", "HEAD"]) ?? assert.fail("this is no git checkout");

/** Builds that optimise little, and keep their dependencies for the next run. */
const QUICK = {
  SHADERLENS_BUILD: "quick",
  // `npm test` says that this checkout is built, but npm's clone of it is not.
  SHADERLENS_BUILT: "",
  CARGO_TARGET_DIR: join(root, "target/install"),
  CARGO_INCREMENTAL: "0",
};

test("npm install", () => {
  const { folder, run, install } = project({ "main.js": COMPILE });
  install([`git+${url}#${commit}`], QUICK);
  assert.match(run(["node", "main.js"]), /v_sin_f32/);
  assert.ok(existsSync(join(folder, "node_modules/shaderlens/dist/index.html")));
});

test("cargo install", () => {
  const { folder, run } = project({ "a.vert": SHADER });
  run(["cargo", "install", "--git", url, "--rev", commit, "--locked", "--debug", "--root", folder], QUICK);
  assert.match(run([join(folder, "bin/shaderlens"), "compile", "a.vert"]), /v_sin_f32/);
});
