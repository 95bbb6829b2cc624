// npm start: builds the compiler and serves the playground. Arguments go to Vite, as in `npm start -- --port 8000`.

import { run } from "./lib/process.js";
import { buildWasm } from "./lib/steps.js";

buildWasm("quick");
run(["npx", "vite", ...process.argv.slice(2)]);
