// Builds the package for `npm pack`, and for a project that installs it from git or from a folder.

import { resolve } from "node:path";
import { root } from "./lib/process.js";
import { buildSite } from "./lib/steps.js";

// npm also runs this after installing this checkout's own dependencies, which should not take minutes.
const { npm_command: command = "", npm_config_local_prefix: project = "" } = process.env;
if (!["ci", "install"].includes(command) || resolve(project) !== resolve(root)) buildSite();
