// npm run bench [-- [--only PART] FILE|FOLDER...]: the figures of docs/figures.md.
//
// Each file is compiled alone to machine code, several times, and its fastest run counts.

import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { compareInChromium } from "./bench/chromium.js";
import { measureGrowth } from "./bench/growth.js";
import { timePhases } from "./bench/phases.js";
import { output, root, stop } from "./lib/process.js";
import { shadersIn } from "./lib/shaders.js";

/** @type {Record<string, (files: string[]) => void | Promise<void>>} */
const PARTS = { phases: timePhases, chromium: compareInChromium, growth: measureGrowth };

const { values, positionals } = parseArgs({
  options: { only: { type: "string", multiple: true } },
  allowPositionals: true,
});
const given = positionals.map((path) => resolve(process.env.INIT_CWD ?? ".", path));
const files = (given.length > 0 ? given : [join(root, "www/examples")]).flatMap(shadersIn);
if (files.length === 0) stop("There is nothing to time.");

const names = values.only ?? Object.keys(PARTS);
const parts = names.map((name) => PARTS[name] ?? stop(`The parts are ${Object.keys(PARTS).join(", ")}.`));
console.log(
  `${cpus()[0]?.model}, ${cpus().length} cores; ${output(["rustc", "--version"])}; Node.js ${process.version}`,
);
for (const part of parts) await part(files);
