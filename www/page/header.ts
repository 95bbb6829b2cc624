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
  /** They are of an earlier result. Their remarks then only keep their room, so that the header keeps its height. */
  areIdleOptionsOld: boolean;
  /** The wave size of the stage in sight. */
  wave: number | null | undefined;
  theme: Preferences["theme"];
  edit(change: Partial<Workspace>): void;
  setTheme(theme: Preferences["theme"]): void;
  showOpenDialog(): void;
  showOptionsDialog(): void;
  share(): void;
}

function skippedPasses({ workspace: { skip }, edit }: Header): TemplateResult[] {
  const stop = (name: string): void => edit({ skip: skip.filter((other) => other !== name) });
  return skip.map(
    (name) =>
      html`<button class="action warning" title="Run it again" @click=${() => stop(name)}>Skipping ${name} ×</button>`,
  );
}

function settings(parts: Header): TemplateResult {
  const { workspace, session, idleOptions, wave, edit, showOptionsDialog } = parts;
  const { catalogue } = session;
  // A source with errors has no dialect and no entry points. The pickers must not come and go as the user types.
  const read = session.latest?.env || session.latest?.entry_points.length ? session.latest : session.shown;
  const isWgsl = workspace.files.some(({ name }) => kindOf(name) === "wgsl");
  return html`<div class="settings">
    ${targetPicker(workspace, catalogue.targets, edit)}
    ${presetPicker(workspace, catalogue, edit)}
    ${presetsTargetLink(workspace, catalogue.targets, edit)}
    ${wavePicker(workspace, catalogue.targets, wave, edit)}
    ${isWgsl ? nothing : dialectPicker(workspace, read?.env, edit)}
    ${entryPointPicker(workspace, read?.entry_points ?? [], edit)}
    <button class="link" @click=${showOptionsDialog}>All options…</button>
    ${skippedPasses(parts)}
    <lens-option-bar
      .style=${parts.areIdleOptionsOld ? "--remarks: hidden" : ""}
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
