// npm run build: the compiler into pkg/, and the static site into dist/.

import { buildSite } from "./lib/steps.js";

buildSite();
