// What one entry of a trace changed.

import { html, type TemplateResult } from "lit";
import type { TargetInfo, TracedPass } from "../../pkg/shaderlens.js";
import type { Language } from "../languages/listings.ts";

const languageOf = (pass: TracedPass): Language => (pass.is_machine_code ? "assembly" : "ir");

/** The entry that a pass started from. The front end's has none. */
export const baseOf = (pass: TracedPass, trace: TracedPass[]): TracedPass | undefined => trace[pass.base ?? -1];

/** The caller loads `./diff.ts`. */
export function passDiff(pass: TracedPass, trace: TracedPass[], target: TargetInfo | undefined): TemplateResult {
  const base = baseOf(pass, trace);
  if (!base) return html`<lens-listing label="The front end's IR" language="ir" .text=${pass.ir}></lens-listing>`;
  return html`<lens-diff
    .target=${target}
    .beforeLanguage=${languageOf(base)}
    .afterLanguage=${languageOf(pass)}
    .beforeText=${base.ir}
    .afterText=${pass.ir}
  ></lens-diff>`;
}
