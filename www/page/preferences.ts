// How the page looks in this browser. It is no part of a workspace.

import * as v from "valibot";

const KEY = "shaderlens.preferences";

const share = (usual: number) => v.fallback(v.pipe(v.number(), v.minValue(0), v.maxValue(100)), usual);

const schema = v.object({
  version: v.fallback(v.literal(1), 1),
  theme: v.fallback(v.picklist(["auto", "light", "dark"]), "auto"),
  /** Percentages: the source's of the page, the IR's of the listings, and the listings' of the results. */
  source: share(37),
  ir: share(45),
  listings: share(56),
});

export type Preferences = v.InferOutput<typeof schema>;

export function loadPreferences(): Preferences {
  try {
    return v.parse(schema, JSON.parse(localStorage.getItem(KEY) ?? ""));
  } catch {
    return v.parse(schema, {});
  }
}

export function savePreferences(preferences: Preferences): void {
  try {
    localStorage.setItem(KEY, JSON.stringify(preferences));
  } catch {
    // They then last until the page is closed.
  }
}
