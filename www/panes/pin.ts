// The buttons that pin the program, to compare later ones with.

import { html, nothing, type TemplateResult } from "lit";
import { action } from "../components/controls.ts";
import { emit, replace } from "../events.ts";
import { isSame, type Program, programOf } from "../workspace/format.ts";

export function pinButtons(from: Element, program: Program, pinned: Program | null): TemplateResult {
  const pin = (): void => {
    const change = { pinned: programOf(program) };
    if (pinned && !isSame(pinned, change.pinned)) replace(from, change, "Replaced the pinned program.");
    else emit(from, "lens-edit", change);
  };
  const unpin = (): void => replace(from, { pinned: null }, "Removed the pinned program.");
  const swap = (): void => emit(from, "lens-edit", { ...pinned, active: 0, pinned: programOf(program) });
  return html`<span class="buttons">
    ${action("Pin this result", pin)} ${pinned ? [action("Unpin", unpin), action("Swap", swap)] : nothing}
  </span>`;
}
