// node scripts/conformance/verify.js FOLDER: runs each shader in a folder before and after every pass under each preset,
// and as machine code beside its final IR. It needs the example `verify_shaders` built.

import { execFile } from "node:child_process";
import { availableParallelism } from "node:os";
import { stop } from "../lib/process.js";
import { shadersIn } from "../lib/shaders.js";

const VERIFIER = "target/release/examples/verify_shaders";
const EXTREMES = ["radv", "lower-all", "lower-none"];
const PRESETS = [...EXTREMES, "intel", "nak", "v3d", "panfrost", "freedreno", "asahi", "webgl2"];

const files = shadersIn(process.argv[2] ?? stop("Name a folder of shaders."));
const waiting = [
  ...EXTREMES.map((preset) => ["--machine", "--preset", preset]),
  ["--machine", "--wave64"],
  ["--machine", "--spill"],
  ...PRESETS.map((preset) => ["--preset", preset]),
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
