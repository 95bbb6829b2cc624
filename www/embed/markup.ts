// The HTML that puts a workspace into another page.

import { kindOf } from "../workspace/files.ts";
import type { SourceFile, Workspace } from "../workspace/format.ts";

const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");

export function attributesOf(workspace: Workspace): [string, string][] {
  const { preset, options, wave, env, varyings, separate, skip, defines, spec, entryPoint } = workspace;
  const attributes = {
    preset: preset !== "radv" && preset,
    options: Object.entries(options)
      .map((entry) => entry.join("="))
      .join(" "),
    toggles: Object.keys(options).join(" "),
    wave: wave !== 32 && String(wave),
    env: env !== "auto" && env,
    varyings,
    separate: separate && "separate",
    skip: skip.join(" "),
    defines,
    spec,
    "entry-point": entryPoint,
  };
  return Object.entries(attributes).flatMap(([name, value]) => (value ? [[name, value]] : []));
}

/** The element opens on its first file. */
export function filesOf({ files, active }: Workspace): SourceFile[] {
  return [...new Set([...files.filter(({ name }, at) => at === active && kindOf(name) !== "include"), ...files])];
}

export function elementMarkup(workspace: Workspace, site: string): string {
  const written = attributesOf(workspace).map(([name, value]) => ` ${name}="${escaped(value)}"`);
  const blocks = filesOf(workspace).map(
    ({ name, text }) => `<pre data-name="${escaped(name)}">\n${escaped(text)}</pre>\n`,
  );
  return `<script type="module" src="${escaped(site)}embed.js"></script>\n<shader-lens${written.join("")}>\n${blocks.join("")}</shader-lens>\n`;
}

export function iframeMarkup(link: string, site: string): string {
  return `<iframe src="${escaped(`${site}embed.html${link}`)}" title="Shaderlens" width="100%" height="360" loading="lazy"></iframe>\n`;
}
