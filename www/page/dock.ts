// The panes below the listings.

import { html, type TemplateResult } from "lit";
import type { StageOutput } from "../../pkg/shaderlens.js";
import type { Session } from "../compiler/session.ts";
import { empty } from "../components/controls.ts";
import "../panes/compare.ts";
import "../panes/export.ts";
import "../panes/feedback.ts";
import "../panes/lab.ts";
import "../panes/passes.ts";
import "../panes/preview.ts";
import "../panes/resources.ts";
import "../panes/run.ts";
import type { Workspace } from "../workspace/format.ts";

/** Workspaces store these keys. */
export const DOCK = {
  xfb: "Transform feedback",
  resources: "Resources",
  preview: "Preview",
  compare: "Compare",
  passes: "Passes",
  lab: "IR lab",
  run: "Run",
  export: "Export",
};

export type DockPane = keyof typeof DOCK;

export function dockPane(
  pane: DockPane,
  workspace: Workspace,
  session: Session,
  output: StageOutput | undefined,
): TemplateResult {
  const { shown, shownRequest: request, catalogue } = session;
  const [{ values, varyings, separate, pinned, lab }, stage] = [workspace, output?.stage];
  if (pane === "xfb") {
    const captured = shown?.stages.findLast(({ stage }) => stage !== "frag")?.stage;
    return html`<lens-feedback .xfb=${shown?.xfb} .varyings=${varyings} .separate=${separate} .request=${request} .stage=${captured} .values=${values}></lens-feedback>`;
  }
  if (pane === "lab") return html`<lens-lab .lab=${lab} .request=${request} .stage=${stage}></lens-lab>`;
  if (!shown) return empty(session.latest ? "This pane needs a program that compiles." : "");
  switch (pane) {
    case "resources":
      return html`<lens-resources .layout=${shown.layout}></lens-resources>`;
    case "preview":
      return html`<lens-preview .request=${request} .values=${values}></lens-preview>`;
    case "compare":
      return html`<lens-compare .program=${workspace} .pinned=${pinned} .request=${request} .output=${output}></lens-compare>`;
    case "passes":
      return html`<lens-passes .workspace=${workspace} .catalogue=${catalogue.passes} .request=${request} .stage=${stage}></lens-passes>`;
    case "run":
      return html`<lens-run .request=${request} .stage=${stage} .values=${values}></lens-run>`;
    case "export":
      return html`<lens-export .workspace=${workspace} .request=${request} .stage=${stage}></lens-export>`;
  }
}
