// Putting IR into the lab, which other panes do without loading it.

import { emit, replace } from "../events.ts";
import type { Workspace } from "../workspace/format.ts";

export type Lab = Workspace["lab"];

/** Shows the lab with this IR in it. */
export function putInLab(from: EventTarget, lab: Lab, ir: string): void {
  const change = { pane: "lab", lab: { ...lab, ir } };
  if (lab.ir.trim() === "" || lab.ir === ir) emit(from, "lens-edit", change);
  else replace(from, change, "Replaced the text in the IR lab.");
}
