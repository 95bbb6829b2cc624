// Times Mesa's RADV driver, through scripts/radv.

import { spawnSync } from "node:child_process";
import { root, run, stop } from "./process.js";

const PROGRAM = "scripts/radv/aco_stats.py";
/** Its exit status when it cannot run at all; 1 only means that some shader failed. */
const NOT_INSTALLED = 2;

/**
 * The fastest time of each fragment and compute shader that RADV compiles, in milliseconds.
 * @param {string[]} files
 * @param {number} runs
 */
export function timeRadv(files, runs) {
  const shaders = files.filter((file) => /\.(frag|comp)$/.test(file));
  if (shaders.length === 0) stop("RADV is timed on fragment and compute shaders, and there are none.");
  const args = [PROGRAM, "run", "--runs", String(runs), ...shaders];
  const measure = () => spawnSync("python3", args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
  let result = measure();
  if (result.status === NOT_INSTALLED) {
    run(["python3", PROGRAM, "setup"]);
    result = measure();
  }
  if (!result.stdout) stop(`RADV did not run. ${result.stderr ?? result.error}`);
  /** @type {{ shader: string, error?: string, driver: string, pipeline_ms: number }[]} */
  const records = result.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const compiled = records.filter(({ error }) => error === undefined);
  return { driver: compiled[0]?.driver, times: new Map(compiled.map((record) => [record.shader, record.pipeline_ms])) };
}
