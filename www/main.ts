// The playground's entry.

import { loadCatalogue } from "./compiler/client.ts";
import "./page/playground.ts";

// It fetches the rest of the site for use offline, so it waits until the first compile has what it needs.
if (import.meta.env.PROD)
  loadCatalogue()
    .then(() => navigator.serviceWorker?.register("./service-worker.js"))
    .catch(console.warn);
