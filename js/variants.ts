// One request under many targets, defines and constants. This compiles nothing itself, so a page can use it with workers.

import type { Compiled, Diagnostic, Metric, Request, Stage, Target, TargetInfo } from "./types.js";

/** For each name, the values to try. `null` leaves it as the source has it. */
export type ValueLists = Record<string, (string | number | boolean | null)[]>;

/** What `permute` combines. */
export interface Variations {
  /** The request's own, if left out. */
  targets?: Target[] | "all";
  defines?: ValueLists;
  /** Specialisation constants or overrides, by name or number. */
  spec?: ValueLists;
}

/** One value from each list. */
export interface Variant {
  defines: Record<string, string | null>;
  spec: Record<string, string | null>;
}

/** The variants that give one and the same machine code on a target, or the same errors. */
export interface Permutation {
  target: Target;
  variants: Variant[];
  ok: boolean;
  /** Those of the first variant. */
  diagnostics: Diagnostic[];
  stages: { stage: Stage; wave: number | null; metrics: Metric[] }[];
}

export const MOST_VARIANTS = 4096;

/** The last list changes fastest. Throws a `RangeError` if there are too many. */
export function variantsOf(variations: Variations): Variant[] {
  const lists = (["defines", "spec"] as const).flatMap((kind) =>
    Object.entries(variations[kind] ?? {}).map(([name, values]) => ({ kind, name, values })),
  );
  const count = lists.reduce((product, { values }) => product * values.length, 1);
  if (count > MOST_VARIANTS) throw new RangeError(`these lists make more variants than the limit of ${MOST_VARIANTS}`);
  let variants: Variant[] = [{ defines: {}, spec: {} }];
  for (const { kind, name, values } of lists) {
    const texts = values.map((value) => (value === null ? null : String(value)));
    variants = variants.flatMap((variant) =>
      texts.map((text) => ({ ...variant, [kind]: { ...variant[kind], [name]: text } })),
    );
  }
  return variants;
}

function overlaid(settings: Request["defines"], chosen: Variant["defines"]): Record<string, string> {
  const entries = Object.entries({ ...settings, ...chosen });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
}

export function withVariant(request: Request, { defines, spec }: Variant): Request {
  return { ...request, defines: overlaid(request.defines, defines), spec: overlaid(request.spec, spec) };
}

/** A wave size that the target lacks gives way to its own, and so does the preset of the request's own target. */
export function onTarget(request: Request, target: TargetInfo, all: TargetInfo[]): Request {
  const { preset, wave, ...rest } = request;
  const own = all.find(({ name }) => name === request.target) ?? all[0];
  const aimed: Request = { ...rest, target: target.name };
  if (preset && preset !== own?.default_preset) aimed.preset = preset;
  if (wave && target.wave_sizes.includes(wave)) aimed.wave = wave;
  return aimed;
}

/** Gathers the results of compiling to `bin`. */
export class Permutations {
  #byCode = new Map<string, Permutation>();

  get list(): Permutation[] {
    return [...this.#byCode.values()];
  }

  add(target: Target, variant: Variant, { ok, diagnostics, stages }: Compiled): void {
    // The figures count too, since a workgroup's size and its shared memory are not in the code.
    const outcome = ok ? stages.map(({ bin, metrics }) => [bin, metrics]) : diagnostics;
    const key = JSON.stringify([target, outcome]);
    const figures = stages.map(({ stage, wave, metrics }) => ({ stage, wave, metrics }));
    const permutation = this.#byCode.get(key) ?? { target, variants: [], ok, diagnostics, stages: figures };
    permutation.variants.push(variant);
    this.#byCode.set(key, permutation);
  }
}
