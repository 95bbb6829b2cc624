// A step of the build: writes pkg/glossary.json, which the page's explanations and completions come from.

import { readFileSync, writeFileSync } from "node:fs";
import { glossary, initSync } from "../pkg/tools.js";

initSync({ module: readFileSync("pkg/shaderlens_tools_bg.wasm") });
writeFileSync("pkg/glossary.json", JSON.stringify(glossary()));
