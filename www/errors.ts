// Failures as the user reads them.

import type { Diagnostic } from "../pkg/shaderlens.js";

/** Why a file of the site is not found: its name holds its hash, so a deploy takes it away. */
export const SITE_UPDATED = "the site has been updated: reload the page";

/** A failed import does not tell why it failed, and a browser may not try it again before a reload. */
export const NOT_LOADED =
  "This part of the page could not be loaded. You are offline, or the site has been updated: reload the page.";

/** Runs a dynamic import. Rejects with a message for the user. */
export function loadPart<Exports>(load: () => Promise<Exports>): Promise<Exports> {
  return load().catch(() => Promise.reject(new Error(NOT_LOADED)));
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function diagnosticOf(error: unknown): Diagnostic {
  return { severity: "error", message: messageOf(error), location: null, notes: [] };
}
