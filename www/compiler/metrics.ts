// A stage's figures, as its target describes them.

import type { StageOutput, TargetInfo } from "../../pkg/shaderlens.js";
import { quantity } from "../words.ts";

/** Every target has this metric. It is worth a place in the headline only when it is not zero. */
const SPILLS = "spills";

export function metricOf({ metrics }: StageOutput, name: string): number | undefined {
  return metrics.find((metric) => metric.name === name)?.value;
}

/** The few figures that stand above a listing. */
export function headline(output: StageOutput | undefined, target: TargetInfo | undefined): string {
  if (!output || !target) return "";
  const figures: string[] = [];
  for (const { name, label, is_headline } of target.metrics) {
    const value = metricOf(output, name);
    if (value === undefined) continue;
    if (is_headline || (name === SPILLS && value > 0)) figures.push(quantity(value, label));
  }
  return figures.join(" · ");
}
