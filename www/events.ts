// What components tell their owner. They hold no state that matters: it comes down again as properties.

import type { Location } from "../pkg/shaderlens.js";
import type { Annotation } from "./editor/marks.ts";
import type { Pixel } from "./preview/overlay.ts";
import type { Workspace } from "./workspace/format.ts";
import type { Saved } from "./workspace/store.ts";

/** Lines of a source, both ends included. */
export interface Lines {
  file: string;
  from: number;
  to: number;
}

export interface Notice {
  text: string;
  /** Shown in a field, ready to copy. */
  link?: string;
  actions?: { label: string; act(): void }[];
}

interface Details {
  /** The user changed something. This is one step for Undo. */
  "lens-edit": Partial<Workspace>;
  /** The user typed in a field. A run of these is one step. */
  "lens-type": Partial<Workspace>;
  /** A pane has found out what completes the workspace. This is no step. */
  "lens-amend": Partial<Workspace>;
  /** The user changed the text in an editor. `isWhole` if nothing is left of the text before. */
  "lens-text": { text: string; isWhole: boolean };
  /** The user asked for another workspace. */
  "lens-open": Workspace | Saved;
  "lens-open-files": File[];
  /** The pointer is over something that comes from these lines. */
  "lens-hover": Lines | null;
  /** The caret or the selection is on something that comes from these lines. */
  "lens-select": Lines | null;
  /** The user asked to see this part of the source. */
  "lens-reveal": Location;
  /** Words about what the caret is on. */
  "lens-explain": string;
  /** The emulator is paused before the instruction at this offset. */
  "lens-step": number | null;
  /** The user picked this pixel of the preview. */
  "lens-pixel": Pixel;
  /** The preview stands still on another frame than before, so its job has changed. */
  "lens-frame": null;
  /** A pane has figures or notes for the lines of the source. */
  "lens-annotate": Annotation;
  "lens-notice": Notice;
}

export type LensEvent<Name extends keyof Details> = CustomEvent<Details[Name]>;

export function emit<Name extends keyof Details>(from: EventTarget, name: Name, detail: Details[Name]): void {
  from.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
}

/** For an edit that takes something of the user's away. It says so, next to Undo. */
export function replace(from: EventTarget, change: Partial<Workspace>, summary: string): void {
  emit(from, "lens-edit", change);
  emit(from, "lens-notice", { text: summary });
}

export function listen<Name extends keyof Details>(
  at: EventTarget,
  name: Name,
  handle: (detail: Details[Name], path: EventTarget[]) => void,
): void {
  at.addEventListener(name, (event) => {
    event.stopPropagation();
    handle((event as LensEvent<Name>).detail, event.composedPath());
  });
}

export const lineOf = (location: Location | null | undefined): Lines | null =>
  location ? { file: location.file, from: location.line, to: location.line } : null;
