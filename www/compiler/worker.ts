// Runs the compiler off the page's thread.

import init, { compile, options } from "../../pkg/shaderlens.js";
import type { Reply, Request } from "./protocol.ts";

const reply = (message: Reply): void => postMessage(message);

/** Anything thrown is a panic or a trap, after which the module's memory cannot be trusted. */
const crashed = (error: unknown): void =>
  reply({ kind: "crashed", message: error instanceof Error ? error.message : String(error) });

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  try {
    const start = performance.now();
    const compiled = compile(data);
    reply({ kind: "compiled", result: { compiled, milliseconds: performance.now() - start } });
  } catch (error) {
    crashed(error);
  }
});

init().then(() => reply({ kind: "ready", options: options() }), crashed);
