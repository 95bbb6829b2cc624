// Every pane, for the playground and for `<shader-lens>`. A pane's code is downloaded when it is first shown.

import { html, type TemplateResult } from "lit";
import type { StageOutput } from "../../pkg/shaderlens.js";
import type { Session } from "../compiler/session.ts";
import type { Loader } from "../components/lazy.ts";
import type { Workspace } from "../workspace/format.ts";
import { findTarget, withDefaults } from "../workspace/targets.ts";

export type ListingKey = "ir" | "asm";

export interface PaneContext {
  workspace: Workspace;
  session: Session;
  /** Of the stage that is being looked at. */
  output: StageOutput | undefined;
  listing(key: ListingKey): TemplateResult;
}

export interface Pane {
  label: string;
  /** What the element's `panes` attribute calls it. Without this, it is in the playground only. */
  embedName?: string;
  /** The pane with the key `of` has several views, and this is one. Only that pane has a tab below the listings. */
  view?: { of: string; label: string };
  /** The listings have none, being on the first screen. */
  load?: Loader;
  /** It is of use even if the program has never compiled. */
  worksWithoutOutput?: boolean;
  render(context: PaneContext): TemplateResult;
  /** For the element, if that shows less. */
  renderEmbedded?(context: PaneContext): TemplateResult;
}

const priceTable = ({ workspace, session, output }: PaneContext, bare: boolean): TemplateResult => html`<lens-targets
  .request=${session.shownRequest}
  .target=${session.shownTarget}
  .stage=${output?.stage}
  .targets=${session.catalogue.targets}
  .workspace=${workspace}
  .bare=${bare}
></lens-targets>`;

/** Workspaces store these keys. */
export const PANES = {
  ir: {
    label: "IR",
    embedName: "ir",
    worksWithoutOutput: true,
    render: ({ listing }) => listing("ir"),
  },
  asm: {
    label: "Assembly",
    embedName: "asm",
    worksWithoutOutput: true,
    render: ({ listing }) => listing("asm"),
  },
  xfb: {
    label: "Transform feedback",
    embedName: "xfb",
    load: () => import("./feedback.ts"),
    worksWithoutOutput: true,
    render: ({ workspace, session }) => html`<lens-feedback .source=${{ workspace, session }}></lens-feedback>`,
    renderEmbedded: ({ session }) => html`<lens-xfb-map .xfb=${session.shown?.xfb}></lens-xfb-map>`,
  },
  resources: {
    label: "Resources",
    embedName: "layout",
    load: () => import("./resources.ts"),
    render: ({ session }) => html`<lens-resources .layout=${session.shown?.layout}></lens-resources>`,
  },
  preview: {
    label: "Preview",
    load: () => import("./preview.ts"),
    worksWithoutOutput: true,
    render: ({ workspace, session }) => html`<lens-preview .source=${{ workspace, session }}></lens-preview>`,
  },
  compare: {
    label: "Compare",
    view: { of: "compare", label: "Pinned result" },
    load: () => import("./compare.ts"),
    render: ({ workspace, session, output }) => html`<lens-compare
      .request=${session.shownRequest}
      .target=${session.shownTarget}
      .outdated=${!session.isCurrent}
      .hasErrors=${session.isStale}
      .output=${output}
      .catalogue=${session.catalogue}
      .program=${workspace}
      .pinned=${workspace.pinned}
    ></lens-compare>`,
  },
  targets: {
    label: "All targets",
    view: { of: "compare", label: "All targets" },
    embedName: "targets",
    load: () => import("./targets.ts"),
    render: (context) => priceTable(context, false),
    renderEmbedded: (context) => priceTable(context, true),
  },
  permutations: {
    label: "Permutations",
    view: { of: "compare", label: "Permutations" },
    load: () => import("./permutations.ts"),
    worksWithoutOutput: true,
    render: ({ workspace, session, output }) => html`<lens-permutations
      .target=${findTarget(session.catalogue.targets, workspace.target)}
      .stage=${output?.stage}
      .workspace=${workspace}
    ></lens-permutations>`,
  },
  passes: {
    label: "Passes",
    load: () => import("./passes.ts"),
    render: ({ workspace, session, output }) => html`<lens-passes
      .request=${session.shownRequest}
      .target=${session.shownTarget}
      .stage=${output?.stage}
      .outdated=${!session.isCurrent}
      .workspace=${workspace}
      .skippable=${session.skippablePasses}
    ></lens-passes>`,
  },
  lab: {
    label: "IR lab",
    load: () => import("./lab.ts"),
    worksWithoutOutput: true,
    render: ({ workspace, session, output }) => html`<lens-lab
      .request=${session.shownRequest}
      .stage=${output?.stage}
      .outdated=${!session.isCurrent}
      .lab=${workspace.lab}
      .preset=${withDefaults(workspace, session.catalogue.targets).preset}
      .options=${workspace.options}
    ></lens-lab>`,
  },
  run: {
    label: "Run",
    load: () => import("./run.ts"),
    render: ({ workspace, session, output }) => html`<lens-run
      .request=${session.shownRequest}
      .target=${session.shownTarget}
      .stage=${output?.stage}
      .outdated=${!session.isCurrent}
      .layout=${session.shown?.layout}
      .values=${workspace.values}
      .declarations=${workspace.declarations}
    ></lens-run>`,
  },
  profile: {
    label: "Profile",
    load: () => import("./profile.ts"),
    render: (context) => html`<lens-profile .context=${context}></lens-profile>`,
  },
  debug: {
    label: "Debug",
    load: () => import("./debug.ts"),
    render: (context) => html`<lens-debug .context=${context}></lens-debug>`,
  },
  export: {
    label: "Export",
    load: () => import("./export.ts"),
    render: ({ workspace, session, output }) => html`<lens-export
      .request=${session.shownRequest}
      .target=${session.shownTarget}
      .stage=${output?.stage}
      .outdated=${!session.isCurrent}
      .workspace=${workspace}
      .options=${session.catalogue.options}
    ></lens-export>`,
  },
} satisfies Record<string, Pane>;

export type PaneKey = keyof typeof PANES;

export const PANE_KEYS = Object.keys(PANES) as PaneKey[];

export const viewOf = (key: PaneKey): Pane["view"] => (PANES[key] as Pane).view;

export const isListing = (key: string): key is ListingKey => key === "ir" || key === "asm";

export function embeddedPane(embedName: string): Pane | undefined {
  return Object.values<Pane>(PANES).find((pane) => pane.embedName === embedName);
}
