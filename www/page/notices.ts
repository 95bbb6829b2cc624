// What the page says above its status line.

import { html, nothing, type TemplateResult } from "lit";
import { action, type Changed } from "../components/controls.ts";
import type { Notice } from "../events.ts";
import type { WorkspaceController } from "../workspace/controller.ts";
import { KINDS, type Kind, kindOf, renamed } from "../workspace/files.ts";

export const UNSAVED = html`<div class="notice toolbar warning">
  The browser's storage is full or turned off, so this work lasts only until the page is closed. Share keeps it.
</div>`;

const TAKEN_AS: Record<Exclude<Kind, "include">, string> = {
  frag: "a GLSL fragment shader",
  vert: "a GLSL vertex shader",
  comp: "a GLSL compute shader",
  geom: "a GLSL geometry shader",
  tesc: "a GLSL tessellation control shader",
  tese: "a GLSL tessellation evaluation shader",
  task: "a GLSL task shader",
  mesh: "a GLSL mesh shader",
  rgen: "a GLSL ray generation shader",
  rint: "a GLSL intersection shader",
  rahit: "a GLSL any-hit shader",
  rchit: "a GLSL closest-hit shader",
  rmiss: "a GLSL miss shader",
  rcall: "a GLSL callable shader",
  wgsl: "WGSL",
};

/** Says what a file was taken for, and offers the other kinds. */
export function stageNotice(controller: WorkspaceController, index: number): Notice | undefined {
  const { files } = controller.workspace;
  const file = files[index];
  const taken = file ? kindOf(file.name) : "include";
  if (!file || taken === "include") return undefined;
  const isFree = (kind: Kind): boolean => !files.some(({ name }) => name === renamed(file.name, kind));
  const offer = (kind: Kind) => ({
    label: KINDS[kind],
    act: () => controller.edit({ files: files.with(index, { ...file, name: renamed(file.name, kind) }) }),
  });
  return {
    text: `Took ${file.name} as ${TAKEN_AS[taken]}. Change it to:`,
    actions: (Object.keys(TAKEN_AS) as Kind[]).filter(isFree).map(offer),
  };
}

export function noticeBar({ text, link, actions = [] }: Notice, dismiss: () => void): TemplateResult {
  const selectAll = ({ target }: Changed<HTMLInputElement>): void => target.select();
  return html`<div class="notice toolbar">
    <span>${text}</span>
    ${link ? html`<input class="grow" type="url" aria-label="Share link" readonly .value=${link} @focus=${selectAll} />` : nothing}
    ${actions.length > 0 ? html`<span class="buttons">${actions.map(({ label, act }) => action(label, act))}</span>` : nothing}
    <button class="link end" @click=${dismiss}>Dismiss</button>
  </div>`;
}
