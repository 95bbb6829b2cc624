// What the page and its worker say to each other.

import type { Compiled, OptionInfo, Request } from "../../pkg/shaderlens.js";

export interface Timed {
  compiled: Compiled;
  milliseconds: number;
}

/** The worker is sent a `Request` and answers each with one `Reply`, after a first that says it is ready. */
export type Reply =
  { kind: "ready"; options: OptionInfo[] } | { kind: "compiled"; result: Timed } | { kind: "crashed"; message: string };

export type { Request };
