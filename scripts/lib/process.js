// Running other programs.

import { spawnSync, spawn as start } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** @typedef {Record<string, string>} Environment Variables to set on top of this process's own. */

/**
 * @param {string[]} command
 * @param {Environment} env
 * @param {import("node:child_process").StdioOptions} stdio
 */
function spawn([program = "", ...args], env, stdio) {
  // On Windows npm and npx are batch files, which only a shell can start.
  const shell = process.platform === "win32" && ["npm", "npx"].includes(program);
  const options = { cwd: root, env: { ...process.env, ...env }, stdio, shell, maxBuffer: 1 << 28 };
  return spawnSync(program, args, { ...options, encoding: "utf8" });
}

/**
 * Runs a command in the open, and tells whether it succeeded.
 * @param {string[]} command
 * @param {Environment} env
 */
export function attempt(command, env = {}) {
  console.error(`$ ${command.join(" ")}`);
  return spawn(command, env, "inherit").status === 0;
}

/**
 * Runs a command in the open. If it fails, so does this script.
 * @param {string[]} command
 * @param {Environment} env
 */
export function run(command, env = {}) {
  if (!attempt(command, env)) stop(`\`${command.join(" ")}\` failed.`);
}

/**
 * Runs Node scripts side by side, in the open. If any fails, so does this script, once all have ended.
 * @param {string[][]} scripts Each with its arguments.
 */
export async function together(scripts) {
  const ended = scripts.map((script) => once(start(process.execPath, script, { cwd: root, stdio: "inherit" }), "exit"));
  const statuses = await Promise.all(ended);
  const failed = scripts.filter((_, index) => statuses[index]?.[0] !== 0);
  if (failed.length > 0) stop(failed.map((script) => `\`node ${script.join(" ")}\` failed.`).join("\n"));
}

/**
 * What a command prints, if it is there and succeeds.
 * @param {string[]} command
 * @param {Environment} env
 */
export function output(command, env = {}) {
  const result = spawn(command, env, "pipe");
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/**
 * The full path of the first of these programs that is on PATH.
 * @param {string[]} names
 */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(existsSync);
}

/**
 * PATH with a folder in front.
 * @param {string} folder
 */
export function pathWith(folder) {
  return folder + delimiter + process.env.PATH;
}

/**
 * @param {string} message
 * @returns {never}
 */
export function stop(message) {
  console.error(`\n${message}`);
  process.exit(1);
}
