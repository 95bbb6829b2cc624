// The script that a page includes to get `<shader-lens>`.

import { ShaderLens } from "./embed/element.ts";
import { watchFences } from "./embed/fences.ts";

// A page may hold several copies of the embed code, from more than one site.
if (!customElements.get("shader-lens")) {
  customElements.define("shader-lens", ShaderLens);
  watchFences();
}
