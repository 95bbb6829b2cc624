// Empty projects, outside the checkout, to install the package into.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

export const SHADER = "#version 450\nin vec4 corner;\nvoid main() { gl_Position = sin(corner); }";

/** What `npm test` tells its scripts would send another npm back to this checkout. */
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|command|config_local_prefix)|NODE_TEST)/.test(name),
  ),
);

/** @param {Record<string, string>} files */
export function project(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "shaderlens-"));
  after(() => rmSync(folder, { recursive: true, force: true }));
  const all = { "package.json": JSON.stringify({ private: true, type: "module" }), ...files };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(folder, name), text);

  /**
   * What a command prints. If it fails, so does the test.
   * @param {string[]} command
   * @param {Record<string, string>} env
   */
  const run = ([program, ...args], env = {}) =>
    execFileSync(program, args, {
      cwd: folder,
      env: { ...ENVIRONMENT, ...env },
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 26,
    });

  /**
   * @param {string[]} packages
   * @param {Record<string, string>} env
   */
  const install = (packages, env = {}) =>
    run(["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...packages], env);

  return { folder, run, install };
}

/** A Node script that prints the assembly of the shader. */
export const COMPILE = `
  import init, { compile } from "shaderlens";
  await init();
  console.log(compile({ sources: [{ name: "a.vert", text: ${JSON.stringify(SHADER)} }] }).stages[0].asm);
`;
