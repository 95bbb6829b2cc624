// The HTML that puts a workspace into another page.

import { isShader } from "../workspace/files.ts";
import type { SourceFile, Workspace } from "../workspace/format.ts";
import { SETTINGS } from "../workspace/settings.ts";

const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

/** Those that are not at their defaults. The reader can toggle the options that are set. */
export function attributesOf(workspace: Workspace): [string, string][] {
  const attributes = SETTINGS.map(({ key, attribute, type }): [string, string] => [
    attribute,
    type.print(workspace[key]),
  ]);
  attributes.push(["toggles", Object.keys(workspace.options).join(" ")]);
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

export function elementMarkup(workspace: Workspace, site: string): string {
  const written = attributesOf(workspace).map(([name, value]) => ` ${name}="${escaped(value)}"`);
  const blocks = filesOf(workspace).map(blockOf);
  return `<script type="module" src="${escaped(site)}embed.js"></script>\n<shader-lens${written.join("")}>\n${blocks.join("")}</shader-lens>\n`;
}

export function iframeMarkup(link: string, site: string): string {
  return `<iframe src="${escaped(`${site}embed.html${link}`)}" title="Shaderlens" width="100%" height="360" loading="lazy"></iframe>\n`;
}
