// How the preset and the wave size follow the target.

import type { TargetInfo } from "../../pkg/shaderlens.js";
import type { Settings } from "./settings.ts";

export type TargetSettings = Pick<Settings, "target" | "preset" | "wave">;

/** With no name, the default. There is none before the compiler has loaded, or if it does not know the name. */
export function findTarget(targets: TargetInfo[], name: string | undefined): TargetInfo | undefined {
  return name === undefined ? targets[0] : targets.find((target) => target.name === name);
}

/** The values that the compiler uses, with the defaults for those that are unset. A wave size that it chooses stays so. */
export function withDefaults(settings: TargetSettings, targets: TargetInfo[]): TargetSettings {
  const target = findTarget(targets, settings.target);
  return {
    target: settings.target ?? target?.name,
    preset: settings.preset ?? target?.default_preset,
    wave: settings.wave ?? (target?.chooses_wave_size ? undefined : target?.wave_sizes[0]),
  };
}

/** A preset that the user chose stays, and so does a chosen wave size that the new target has. */
export function retarget(settings: TargetSettings, targets: TargetInfo[], name: string): TargetSettings {
  let { preset, wave } = settings;
  if (settings.target === undefined) {
    // A stored workspace with no target may spell out the defaults, which are no choice of the user's.
    if (preset === targets[0]?.default_preset) preset = undefined;
    if (wave === targets[0]?.wave_sizes[0]) wave = undefined;
  }
  if (wave !== undefined && !findTarget(targets, name)?.wave_sizes.includes(wave)) wave = undefined;
  return { target: name, preset, wave };
}
