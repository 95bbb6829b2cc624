// Fetches search, completion and underlines when a view first has the focus, or a source its first diagnostic.

export let aids: typeof import("./aids.ts") | undefined;

/** Never rejects: an editor works without them, and the next use tries again. */
export async function loadAids(): Promise<void> {
  aids ??= await import("./aids.ts").catch(() => undefined);
}
