// The figures that every target has, so that targets and variants can be set side by side.

import type { Diagnostic, Metric, TargetInfo } from "../../pkg/shaderlens.js";

export interface Figure {
  heading: string;
  /** The name of the target's metric. */
  metric(target: TargetInfo): string | undefined;
  /** Vendors count it in different units, which follow the number. */
  hasUnit?: boolean;
}

const common = (heading: string, name: string): Figure => ({ heading, metric: () => name });

export const CYCLES = common("Cycles", "cost");
export const SPILLS = common("Spills", "spills");

export const FIGURES: Figure[] = [
  CYCLES,
  common("Instructions", "instructions"),
  common("Registers", "registers"),
  SPILLS,
  // It is the one figure that is better for being more.
  { heading: "Occupancy", metric: ({ metrics }) => metrics.find((each) => each.more_is_better)?.name, hasUnit: true },
];

/** A stage's figures, or why it has none. */
export type Price = { metrics: Metric[]; error?: undefined } | { metrics?: undefined; error: string };

interface Result {
  diagnostics: Diagnostic[];
  stages: { stage: string; metrics: Metric[] }[];
}

/** Without `stage`, that of the last. */
export function priceOf({ stages, diagnostics }: Result, stage: string | undefined): Price {
  const { metrics } = stages.findLast((output) => !stage || output.stage === stage) ?? {};
  if (metrics?.length) return { metrics };
  return { error: diagnostics.find(({ severity }) => severity === "error")?.message ?? "it has no such stage" };
}

export function figureOf(price: Price | undefined, figure: Figure, target: TargetInfo): Metric | undefined {
  return price?.metrics?.find(({ name }) => name === figure.metric(target));
}

/** With the space before it. */
export function unitOf(figure: Figure, target: TargetInfo): string {
  const label = target.metrics.find(({ name }) => name === figure.metric(target))?.label;
  return figure.hasUnit && label ? ` ${label}` : "";
}
