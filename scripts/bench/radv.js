// Compile time and machine code beside those of Mesa's RADV driver, through scripts/radv.

import { spawnSync } from "node:child_process";
import { basename, dirname } from "node:path";
import { root, run, stop } from "../lib/process.js";
import { timeNatively, total } from "./compilers.js";
import { geometricMean, printTable, SUMMARIES, shortName, sum } from "./figures.js";

const PROGRAM = "scripts/radv/aco_stats.py";
/** Its exit status when it cannot run at all; 1 only means that some shader failed. */
const NOT_INSTALLED = 2;
const RUNS = 3;

/**
 * What RADV made of a shader. `work` counts issue slots: instructions other than waits and hints.
 * @typedef {object} Radv
 * @property {string} shader
 * @property {string} [error]
 * @property {string} driver
 * @property {number} pipeline_ms
 * @property {number} work
 * @property {number} dual_issue
 * @property {number} max_vgpr
 */

/** @param {string[]} files */
function runRadv(files) {
  const shaders = files.filter((file) => /\.(frag|comp)$/.test(file));
  if (shaders.length === 0) stop("RADV is run on fragment and compute shaders, and there are none.");
  const args = [PROGRAM, "run", "--runs", String(RUNS), ...shaders];
  const measure = () => spawnSync("python3", args, { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });
  let result = measure();
  if (result.status === NOT_INSTALLED) {
    run(["python3", PROGRAM, "setup"]);
    result = measure();
  }
  if (!result.stdout) stop(`RADV did not run. ${result.stderr ?? result.error}`);
  /** @type {Radv[]} */
  const records = result.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return new Map(records.filter(({ error }) => error === undefined).map((record) => [record.shader, record]));
}

/**
 * The waves of 32 lanes that so many VGPRs leave room for on a SIMD.
 * @param {number} vgprs
 */
const waves = (vgprs) => Math.min(16, Math.floor(64 / Math.ceil(vgprs / 24)));

/**
 * @param {import("./compilers.js").Measured} ours
 * @param {Radv} theirs
 */
function compare({ file, fastest, stats }, theirs) {
  const slots = stats.instructions - stats.units.wait;
  return {
    file,
    times: [total(fastest), theirs.pipeline_ms],
    operations: (slots + stats.units.dual_issue) / (theirs.work + theirs.dual_issue),
    slots: slots / theirs.work,
    hasWaves: waves(stats.vgprs) >= waves(theirs.max_vgpr + 1),
  };
}

/** @param {string[]} files */
export function compareWithRadv(files) {
  const radv = runRadv(files);
  const all = timeNatively([...radv.keys()], RUNS).map((ours) => compare(ours, radv.get(ours.file) ?? stop(ours.file)));
  printTable(
    `Milliseconds for the ${all.length} shaders that both compile, of ${radv.size} that RADV does`,
    ["", "Shaderlens, from GLSL", `${[...radv.values()][0]?.driver}, from SPIR-V`, "Ratio"],
    SUMMARIES.map(([label, figure]) => {
      const [ours = 0, theirs = 0] = [0, 1].map((side) => figure(all.map(({ times }) => times[side] ?? 0)));
      return [label, ours, theirs, theirs / ours];
    }),
  );

  // Code of under half the size has a loop left rolled, which is no credit to it.
  /** @param {typeof all} shaders */
  const comparable = (shaders) => shaders.filter(({ slots }) => slots >= 0.5);
  /** @param {{ file: string }} shader */
  const folder = ({ file }) => basename(dirname(file));
  /** @type {(label: string, shaders: typeof all) => (string | number)[]} */
  const row = (label, shaders) => [
    label,
    `${comparable(shaders).length} of ${shaders.length}`,
    geometricMean(comparable(shaders).map(({ operations }) => operations)),
    geometricMean(comparable(shaders).map(({ slots }) => slots)),
    `${((100 * sum(shaders.map(({ hasWaves }) => Number(hasWaves)))) / shaders.length).toFixed(1)}%`,
  ];
  const folders = [...new Set(all.map(folder))];
  printTable(
    "Machine code as a multiple of ACO's, by geometric mean",
    ["Folder", "Compared", "Operations", "Issue slots", "At least ACO's waves"],
    [
      ...folders.map((name) =>
        row(
          name,
          all.filter((shader) => folder(shader) === name),
        ),
      ),
      row("All", all),
    ],
  );
  const worst = all.toSorted((a, b) => b.operations - a.operations);
  printTable(
    `${all.filter(({ operations }) => operations > 1).length} shaders have more operations than ACO's. The worst`,
    ["Shader", "Operations", "Issue slots"],
    worst.slice(0, 10).map(({ file, operations, slots }) => [shortName(file), operations, slots]),
  );
  console.log(`\nRADV compiles ${all.filter(({ times: [ours = 0, theirs = 0] }) => theirs < ours).length} faster.`);
}
