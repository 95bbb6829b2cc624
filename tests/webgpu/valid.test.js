// Chromium as the judge of the cases in tests/naga/valid, which the compiler's own tests then hold it to.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { openWebGpu } from "../../scripts/lib/webgpu.js";

const read = (/** @type {string} */ name) =>
  readFileSync(new URL(`../naga/valid/${name}.wgsl`, import.meta.url), "utf8");

const INPUTS = 8;
const UNWRITTEN = 0xdeadbeef;
const WORDS = Array.from({ length: 64 }, (_, index) => (index < INPUTS ? index : UNWRITTEN));

const gpu = await openWebGpu();
after(gpu.close);

for (const file of ["constants", "statements", "interfaces"]) {
  for (const text of read(file).split("\n//# ").slice(1)) {
    const [name, second] = text.split("\n");
    const results = second.match(/^\/\/ out: (.*)/)?.[1];
    const code = `// ${text}\n${results ? read("harness") : ""}`;

    test(name, async (context) => {
      const error = await gpu.firstError(code);
      if (error?.includes("not allowed in the current environment")) return context.skip(error);
      assert.equal(error, undefined);
      if (!results) return;
      // A pipeline is made of a module's only entry point.
      const words = await gpu.dispatch(code.replace(/@compute.* fn other.*/, ""), WORDS);
      const written = words.slice(INPUTS, words.indexOf(UNWRITTEN));
      assert.equal(written.map((word) => word.toString(16)).join(" "), results);
    });
  }
}
