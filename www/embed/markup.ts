// The HTML that puts a workspace into another page.

import { isShader } from "../workspace/files.ts";
import { isSame, type SourceFile, type Workspace } from "../workspace/format.ts";
import { SETTINGS } from "../workspace/settings.ts";

const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

/** What the reader sees and can change. */
export interface EmbedChoices {
  panes: string[];
  toggles: string[];
}

/** Two listings leave no room for the IR. */
export const usualPanes = ({ beside }: Workspace): string[] => (beside ? ["source", "asm"] : ["source", "ir", "asm"]);

/** The reader can toggle the options that are set. */
export const usualChoices = (workspace: Workspace): EmbedChoices => ({
  panes: usualPanes(workspace),
  toggles: Object.keys(workspace.options),
});

/** Those that are not at their defaults. */
export function attributesOf(workspace: Workspace, { panes, toggles } = usualChoices(workspace)): [string, string][] {
  const attributes = SETTINGS.map(({ key, attribute, type }): [string, string] => [
    attribute,
    type.print(workspace[key]),
  ]);
  attributes.push(["beside", workspace.beside], ["toggles", toggles.join(" ")]);
  if (!isSame(panes, usualPanes(workspace))) attributes.push(["panes", panes.join(" ")]);
  return attributes.filter(([, value]) => value !== "");
}

/** The element opens on its first file, so the active one goes first if it is a shader. */
export function filesOf({ files, active }: Workspace): SourceFile[] {
  const first = files[active];
  return first && isShader(first) ? [first, ...files.toSpliced(active, 1)] : files;
}

function blockOf({ name, text, base64 }: SourceFile): string {
  if (base64 === undefined) return `<pre data-name="${escaped(name)}">\n${escaped(text)}</pre>\n`;
  return `<pre data-name="${escaped(name)}" data-base64="${escaped(base64)}">${escaped(name)}</pre>\n`;
}

export function elementMarkup(workspace: Workspace, site: string, choices: EmbedChoices): string {
  const written = attributesOf(workspace, choices).map(([name, value]) => ` ${name}="${escaped(value)}"`);
  const blocks = filesOf(workspace).map(blockOf);
  return `<script type="module" src="${escaped(site)}embed.js"></script>\n<shader-lens${written.join("")}>\n${blocks.join("")}</shader-lens>\n`;
}

/** `link` holds the workspace. The query has the choices that are not the usual ones for that. */
export function iframeMarkup(workspace: Workspace, link: string, site: string, choices: EmbedChoices): string {
  const usual = usualChoices(workspace);
  const keys = (["panes", "toggles"] as const).filter((key) => !isSame(choices[key], usual[key]));
  const query = String(new URLSearchParams(keys.map((key) => [key, choices[key].join(" ")])));
  return `<iframe src="${escaped(`${site}embed.html${query && "?"}${query}${link}`)}" title="Shaderlens" width="100%" height="360" loading="lazy"></iframe>\n`;
}
