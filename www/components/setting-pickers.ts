// The controls of the settings that have a list of choices. The compiler gives the choices.

import { html, nothing, type TemplateResult } from "lit";
import type { EntryPoint, Env, TargetInfo } from "../../pkg/shaderlens.js";
import type { Catalogue } from "../compiler/client.ts";
import { isModule } from "../workspace/files.ts";
import type { SourceFile } from "../workspace/format.ts";
import type { Settings } from "../workspace/settings.ts";
import { findTarget, retarget, withDefaults } from "../workspace/targets.ts";
import { asChoices, type Content, picker } from "./controls.ts";

type Edit = (change: Partial<Settings>) => void;

const AUTO = "auto";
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

/** The presets that are no driver's. */
const GENERAL_PRESET = /^(lower-|webgl)/;

/** A driver's preset can be taken for its chip. This offers that chip if another's code is shown, or says that there is none. */
export function presetsTargetLink(settings: Settings, targets: TargetInfo[], edit: Edit): Content {
  const { preset } = settings;
  const shown = findTarget(targets, settings.target);
  const meant = targets.find((target) => target.default_preset === preset);
  if (!shown || !preset || shown.default_preset === preset || GENERAL_PRESET.test(preset)) return nothing;
  const why = `A preset sets only options. The assembly is ${shown.name}'s.`;
  if (!meant) return html`<span class="warning" title=${why}>No ${preset} target: the code is ${shown.name}'s</span>`;
  return html`<button class="link" title=${why} @click=${() => edit(retarget(settings, targets, meant.name))}>
    Show ${meant.vendor}'s code
  </button>`;
}

/** Picking the default unsets the wave size too. `used` is the size that the stage in sight has got. */
export function wavePicker(
  settings: Settings,
  targets: TargetInfo[],
  used: number | null | undefined,
  edit: Edit,
): TemplateResult {
  const target = findTarget(targets, settings.target);
  const sizes = target?.wave_sizes.map(String) ?? [];
  const usual = target?.chooses_wave_size ? AUTO : sizes[0];
  const current = settings.wave?.toString() ?? usual;
  const pick = (size: string): void => edit({ wave: size === usual ? undefined : Number(size) });
  if (usual !== AUTO) return pickerWithCurrent("Wave", sizes, current, pick);

  // The keys of an object that are numbers come first, so "Auto" follows the sizes.
  const choices = asChoices(current ? [...sizes, current] : sizes);
  choices[AUTO] = current === AUTO && used ? `Auto: ${used}` : "Auto";
  return picker("Wave", choices, current ?? AUTO, pick);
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
