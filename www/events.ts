// What components tell their owner. They hold no state that matters: it comes down again as properties.

import type { Location } from "../pkg/shaderlens.js";
import type { Workspace } from "./workspace.ts";

interface Details {
  /** The user changed something. */
  "lens-edit": Partial<Workspace>;
  /** The pointer is over something that comes from this line of the source; 0 for none. */
  "lens-hover": number;
  /** The caret moved to something that comes from this line of the source. */
  "lens-select": number;
  /** The user asked to see this part of the source. */
  "lens-reveal": Location;
}

export type LensEvent<Name extends keyof Details> = CustomEvent<Details[Name]>;

export function emit<Name extends keyof Details>(from: Element, name: Name, detail: Details[Name]): void {
  from.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
}
