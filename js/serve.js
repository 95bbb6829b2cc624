#!/usr/bin/env node
// The package's command: serves the playground, with its manual.

import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import sirv from "sirv";

const USAGE = `Usage: shaderlens-playground [--port 8000] [--host 127.0.0.1]

Serves the Shaderlens playground. Port 0 stands for any that is free.`;

/** @param {unknown} error */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}\n\n${USAGE}`);
  process.exitCode = 2;
}

try {
  const { values } = parseArgs({
    options: {
      port: { type: "string", default: "8000" },
      host: { type: "string", default: "127.0.0.1" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) console.log(USAGE);
  else {
    const site = sirv(fileURLToPath(new URL("../dist", import.meta.url)), {
      etag: true,
      // Pages of other origins embed the element.
      setHeaders: (response) => response.setHeader("Access-Control-Allow-Origin", "*"),
    });
    const server = createServer(site);
    server.on("error", fail).listen(Number(values.port), values.host, () => {
      const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
      console.log(`Shaderlens is at http://${values.host.includes(":") ? `[${values.host}]` : values.host}:${port}/`);
    });
  }
} catch (error) {
  fail(error);
}
