// Finding the shaders that a script was pointed at.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { stop } from "./process.js";

/**
 * A file itself, or the GLSL files anywhere in a folder.
 * @param {string} path
 */
export function shadersIn(path) {
  const found = statSync(path, { throwIfNoEntry: false }) ?? stop(`There is no ${path}.`);
  if (!found.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).sort();
  return names.filter((name) => /\.(vert|tesc|tese|geom|frag|comp)$/.test(name)).map((name) => join(path, name));
}
