// What Verify has found, in words.

import { html, type TemplateResult } from "lit";
import type { Verdict, Verified } from "../../pkg/shaderlens.js";
import { prose } from "../components/controls.ts";

const VERDICTS: Record<Verdict, { words: string; style: string }> = {
  same: { words: "Same results", style: "better" },
  inconclusive: { words: "Inconclusive", style: "warning" },
  differs: { words: "Results differ", style: "worse" },
};

export function verdicts({ stages, diagnostics }: Verified): TemplateResult[] {
  if (stages.length === 0)
    return [html`<div class="muted">${prose(diagnostics[0]?.message ?? "No stage is in both.")}</div>`];
  return stages.map(({ stage, verdict, detail, pass }) => {
    const { words, style } = VERDICTS[verdict];
    const where = `${stages.length > 1 ? `${stage}: ` : ""}${pass ? `after \`${pass}\`, ` : ""}`;
    return html`<div><b class=${style}>${words}</b> <span class="muted">${prose(where + detail)}</span></div>`;
  });
}
