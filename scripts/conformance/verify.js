// node scripts/conformance/verify.js FOLDER: runs each shader in a folder before and after every pass under each preset,
// and as machine code beside its final IR. `npm run conformance` builds the program that it runs.

import { execFile } from "node:child_process";
import { availableParallelism } from "node:os";
import { stop } from "../lib/process.js";
import { shadersIn } from "../lib/shaders.js";

const VERIFIER = process.env.SHADERLENS_VERIFY_SHADERS ?? stop("Run this through `npm run conformance`.");
const EXTREMES = ["radv", "lower-all", "lower-none"];
const OTHERS = ["intel", "nak", "v3d", "panfrost", "freedreno", "asahi", "webgl2"];

const files = shadersIn(process.argv[2] ?? stop("Name a folder of shaders."));
const waiting = [
  ...EXTREMES.map((preset) => ["--machine", "--preset", preset]),
  ["--machine", "--wave", "64"],
  ["--spill"],
  ...["gfx1030", "gfx1201"].flatMap((target) =>
    ["32", "64"].map((wave) => ["--machine", "--target", target, "--wave", wave]),
  ),
  ...["intel", "lower-all", "lower-none"].map((preset) => ["--machine", "--target", "dg2", "--preset", preset]),
  ["--spill", "--target", "dg2", "--preset", "intel"],
  ...["nak", "lower-all", "lower-none"].map((preset) => ["--machine", "--target", "sm86", "--preset", preset]),
  ["--spill", "--target", "sm86", "--preset", "nak"],
  ...OTHERS.map((preset) => ["--preset", preset]),
];

async function work() {
  for (let flags = waiting.shift(); flags; flags = waiting.shift()) {
    const args = [...flags, ...files];
    const { error, printed } = await new Promise((resolve) =>
      execFile(VERIFIER, args, (error, printed) => resolve({ error, printed })),
    );
    console.log(`verify ${flags.join(" ")}\n${printed || error}`);
    if (error) process.exitCode = 1;
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, work));
