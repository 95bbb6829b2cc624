// What the page asks of its service worker. Each request comes with a port for the reply.

export type OfflineRequest =
  /** Which of the site's files are not stored? */
  | { kind: "list-missing" }
  /** Store this file, unless it is stored or is none of the site's. */
  | { kind: "store"; url: string };

export interface OfflineReply {
  missingUrls?: string[];
  /** For the user. */
  error?: string;
}
