// A step of the build: asks the modules in pkg/ what they can do, and writes the manifest, the list of their bindings,
// the types, and the glossary that the page's explanations and completions come from.

import { readFileSync, writeFileSync } from "node:fs";
import { MODULES } from "./lib/steps.js";

const rows = [];
const loaded = new Map();
for (const { name, file } of MODULES) {
  const bindings = await import(`../pkg/${name}.js`);
  bindings.initSync({ module: readFileSync(`pkg/${file}`) });
  loaded.set(name, bindings);
  // A bundler finds the file only in this form.
  rows.push(
    `  ${name}: { url: () => new URL("./${file}", import.meta.url), ...${JSON.stringify(bindings.abilities())} },`,
  );
}

const [defaultTarget] = loaded.get("core").targets();
const manifest = [
  "export const MANIFEST = {",
  ...rows,
  "};",
  `export const DEFAULT_TARGET = "${defaultTarget.name}";`,
  `export const EXTENSIONS = ${JSON.stringify(loaded.get("tools").stageExtensions())};`,
];
writeFileSync("pkg/manifest.js", `${manifest.join("\n")}\n`);

const names = MODULES.map(({ name }) => name);
const imports = names.map((name) => `import * as ${name} from "./${name}.js";\n`);
writeFileSync("pkg/bindings.js", `${imports.join("")}export const BINDINGS = { ${names.join(", ")} };\n`);

writeFileSync("pkg/types.d.ts", `${loaded.get("tools").typescript()}\n`);
writeFileSync("pkg/glossary.json", JSON.stringify(loaded.get("tools").glossary()));
