// What the author of an embed chooses for its readers: its panes, and the options that they can change.

import { html, type TemplateResult } from "lit";
import type { OptionInfo } from "../../pkg/shaderlens.js";
import { asChoices, checkbox, select } from "../components/controls.ts";
import type { EmbedChoices } from "../embed/markup.ts";
import { PANES, type Pane } from "./list.ts";

export function embedChoices(
  choices: EmbedChoices,
  options: OptionInfo[],
  choose: (change: Partial<EmbedChoices>) => void,
): TemplateResult {
  const { panes, toggles } = choices;
  const offered = [{ label: "Source", embedName: "source" }, ...Object.values<Pane>(PANES)].flatMap(
    ({ label, embedName }) => (embedName ? [{ label, name: embedName }] : []),
  );
  const paneBox = ({ label, name }: (typeof offered)[number]): TemplateResult =>
    checkbox(label, panes.includes(name), (isOn) => {
      const isShown = (other: string): boolean => (other === name ? isOn : panes.includes(other));
      choose({ panes: offered.map((pane) => pane.name).filter(isShown) });
    });
  const toggle = (name: string): TemplateResult =>
    html`<button class="action" aria-label="Remove the toggle ${name}" @click=${() => choose({ toggles: toggles.filter((other) => other !== name) })}>
      <code>${name}</code> ×
    </button>`;
  const others = asChoices(options.map(({ name }) => name).filter((name) => !toggles.includes(name)));
  return html`<div class="toolbar" role="group" aria-label="Panes of the embed">
      <span class="muted">Panes</span>${offered.map(paneBox)}
    </div>
    <div class="toolbar" role="group" aria-label="Toggles of the embed">
      <span class="muted">Toggles</span>
      <span class="buttons">
        ${select("Add a toggle", { "": "Add a toggle…", ...others }, "", (name) => choose({ toggles: [...toggles, name] }))}
        ${toggles.map(toggle)}
      </span>
    </div>`;
}
