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
  const { values, declarations } = workspace;
  const stage = output?.stage;
  const outdated = !session.isCurrent;
  if (pane === "xfb") {
    return html`<lens-feedback
      .request=${request}
      .stage=${shown?.stages.findLast(({ stage }) => stage !== "frag")?.stage}
      .outdated=${outdated}
      .layout=${shown?.layout}
      .xfb=${shown?.xfb}
      .varyings=${workspace.varyings}
      .separate=${workspace.separate}
      .values=${values}
      .declarations=${declarations}
    ></lens-feedback>`;
  }
  if (pane === "lab") {
    return html`<lens-lab
      .request=${request}
      .stage=${stage}
      .outdated=${outdated}
      .lab=${workspace.lab}
      .preset=${workspace.preset}
      .options=${workspace.options}
    ></lens-lab>`;
  }
  if (!shown) return empty(session.latest ? "This pane needs a program that compiles." : "");
  switch (pane) {
    case "resources":
      return html`<lens-resources .layout=${shown.layout}></lens-resources>`;
    case "preview":
      return html`<lens-preview
        .request=${request}
        .outdated=${outdated}
        .env=${shown.env}
        .values=${values}
        .declarations=${declarations}
      ></lens-preview>`;
    case "compare":
      return html`<lens-compare
        .request=${request}
        .outdated=${outdated}
        .hasErrors=${session.isStale}
        .output=${output}
        .program=${workspace}
        .pinned=${workspace.pinned}
      ></lens-compare>`;
    case "passes":
      return html`<lens-passes
        .request=${request}
        .stage=${stage}
        .outdated=${outdated}
        .workspace=${workspace}
        .catalogue=${catalogue.passes}
      ></lens-passes>`;
    case "run":
      return html`<lens-run
        .request=${request}
        .stage=${stage}
        .outdated=${outdated}
        .layout=${shown.layout}
        .values=${values}
        .declarations=${declarations}
      ></lens-run>`;
    case "export":
      return html`<lens-export .request=${request} .stage=${stage} .outdated=${outdated} .workspace=${workspace}></lens-export>`;
  }
}
