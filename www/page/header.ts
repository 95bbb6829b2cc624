// The playground's header: the settings of the compile, and the buttons that open its dialogs.

import { html, nothing, type TemplateResult } from "lit";
import type { IdleOption } from "../../pkg/shaderlens.js";
import type { Session } from "../compiler/session.ts";
import { action, select } from "../components/controls.ts";
import "../components/option-bar.ts";
import {
  dialectPicker,
  entryPointPicker,
  presetPicker,
  presetsTargetLink,
  targetPicker,
  wavePicker,
} from "../components/setting-pickers.ts";
import { kindOf } from "../workspace/files.ts";
import type { Workspace } from "../workspace/format.ts";
import { withDefaults } from "../workspace/targets.ts";
import type { Preferences } from "./preferences.ts";

/** These are in sight even at the preset's values. */
const FEATURED_OPTIONS = ["lower_hadd", "lower_mul_2x32_64"];
const THEMES = { auto: "Auto", light: "Light", dark: "Dark" };

interface Header {
  workspace: Workspace;
  session: Session;
  idleOptions: IdleOption[] | undefined;
  /** The wave size of the stage in sight. */
  wave: number | null | undefined;
  theme: Preferences["theme"];
  edit(change: Partial<Workspace>): void;
  setTheme(theme: Preferences["theme"]): void;
  showOpenDialog(): void;
  showOptionsDialog(): void;
  share(): void;
}

function settings({ workspace, session, idleOptions, wave, edit, showOptionsDialog }: Header): TemplateResult {
  const { catalogue, latest } = session;
  const isWgsl = workspace.files.some(({ name }) => kindOf(name) === "wgsl");
  return html`<div class="settings">
    ${targetPicker(workspace, catalogue.targets, edit)}
    ${presetPicker(workspace, catalogue, edit)}
    ${presetsTargetLink(workspace, catalogue.targets, edit)}
    ${wavePicker(workspace, catalogue.targets, wave, edit)}
    ${isWgsl ? nothing : dialectPicker(workspace, latest?.env, edit)}
    ${entryPointPicker(workspace, latest?.entry_points ?? [], edit)}
    <button class="link" @click=${showOptionsDialog}>All options…</button>
    <lens-option-bar
      .names=${[...FEATURED_OPTIONS, ...Object.keys(workspace.options)]}
      .catalogue=${catalogue}
      .preset=${withDefaults(workspace, catalogue.targets).preset}
      .values=${workspace.options}
      .idle=${idleOptions}
    ></lens-option-bar>
  </div>`;
}

export function header(parts: Header): TemplateResult {
  return html`<header>
    <h1>Shaderlens</h1>
    ${action("Open…", parts.showOpenDialog)}
    ${settings(parts)}
    <div class="extras">
      <a href="manual/">Manual</a>
      ${select("Theme", THEMES, parts.theme, (theme) => parts.setTheme(theme as Preferences["theme"]))}
      ${action("Share", parts.share)}
    </div>
  </header>`;
}
