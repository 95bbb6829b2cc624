// Failures as the user reads them.

import type { Diagnostic } from "../pkg/shaderlens.js";

/** Why a file of the site is not found: its name holds its hash, so a deploy takes it away. */
export const SITE_UPDATED = "the site has been updated: reload the page";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function diagnosticOf(error: unknown): Diagnostic {
  return { severity: "error", message: messageOf(error), location: null, notes: [] };
}
