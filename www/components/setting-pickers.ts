// The controls of the settings that have a list of choices. The compiler gives the choices.

import { nothing, type TemplateResult } from "lit";
import type { EntryPoint, Env, TargetInfo } from "../../pkg/shaderlens.js";
import type { Catalogue } from "../compiler/client.ts";
import { isModule } from "../workspace/files.ts";
import type { SourceFile } from "../workspace/format.ts";
import type { Settings } from "../workspace/settings.ts";
import { findTarget, retarget, withDefaults } from "../workspace/targets.ts";
import { asChoices, type Content, picker } from "./controls.ts";

type Edit = (change: Partial<Settings>) => void;

const DIALECTS: Record<Env, string> = { gl: "OpenGL", vulkan: "Vulkan" };

/** Such as "Vulkan GLSL". */
export function dialectName(env: Env, files: SourceFile[]): string {
  return `${DIALECTS[env]} ${files.some(isModule) ? "SPIR-V" : "GLSL"}`;
}

/** A link can hold a value that is not on offer. It is shown, so that it can be changed. */
function pickerWithCurrent(
  label: string,
  offered: string[],
  current: string | undefined,
  pick: (value: string) => void,
): TemplateResult {
  const names = current === undefined ? offered : [...offered, current];
  return picker(label, asChoices(names), current ?? "", pick);
}

/** There is none while there is nothing to choose. */
export function targetPicker(settings: Settings, targets: TargetInfo[], edit: Edit): Content {
  const names: string[] = targets.map(({ name }) => name);
  const { target } = withDefaults(settings, targets);
  if (names.every((name) => name === target)) return nothing;
  return pickerWithCurrent("Target", names, target, (name) => edit(retarget(settings, targets, name)));
}

/** Picking the target's default unsets the preset, so that it follows the target again. */
export function presetPicker(settings: Settings, { options, targets }: Catalogue, edit: Edit): TemplateResult {
  const usual = findTarget(targets, settings.target)?.default_preset;
  const presets = Object.keys(options[0]?.presets ?? {});
  const pick = (preset: string): void => edit({ preset: preset === usual ? undefined : preset });
  return pickerWithCurrent("Preset", presets, settings.preset ?? usual, pick);
}

/** Likewise for the wave size. */
export function wavePicker(settings: Settings, targets: TargetInfo[], edit: Edit): TemplateResult {
  const sizes = findTarget(targets, settings.target)?.wave_sizes.map(String) ?? [];
  const [usual] = sizes;
  const pick = (size: string): void => edit({ wave: size === usual ? undefined : Number(size) });
  return pickerWithCurrent("Wave", sizes, settings.wave?.toString() ?? usual, pick);
}

/** `used` is the dialect that the last compile took, which is shown beside "Auto". */
export function dialectPicker({ env }: Settings, used: Env | null | undefined, edit: Edit): TemplateResult {
  const auto = env === "auto" && used ? `Auto: ${DIALECTS[used]}` : "Auto";
  return picker("Dialect", { auto, ...DIALECTS }, env, (env) => edit({ env }));
}

export function entryPointPicker({ entryPoint }: Settings, entryPoints: EntryPoint[], edit: Edit): Content {
  // Modules of different stages often all have a `main`.
  const names = [...new Set(entryPoints.map(({ name }) => name))];
  if (names.length < 2 && !entryPoint) return nothing;
  if (entryPoint) names.push(entryPoint);
  return picker("Entry point", { "": "All", ...asChoices(names) }, entryPoint, (entryPoint) => edit({ entryPoint }));
}
