// The page's side of the service worker.

import { loadCatalogue } from "../compiler/client.ts";
import type { OfflineReply, OfflineRequest } from "./protocol.ts";

let registering: Promise<ServiceWorkerRegistration> | undefined;

async function register(): Promise<ServiceWorkerRegistration> {
  // The property is missing on plain HTTP, and in some private windows.
  const registration = await navigator.serviceWorker?.register("./service-worker.js");
  if (!registration) throw new Error("the browser allows this page no service worker, which needs HTTPS");
  return navigator.serviceWorker.ready;
}

async function activeWorker(): Promise<ServiceWorker> {
  registering ??= register();
  try {
    return (await registering).active as ServiceWorker;
  } catch (error) {
    registering = undefined;
    throw error;
  }
}

async function ask(request: OfflineRequest): Promise<OfflineReply> {
  const worker = await activeWorker();
  const channel = new MessageChannel();
  const reply = await new Promise<OfflineReply>((resolve) => {
    channel.port1.onmessage = ({ data }) => resolve(data);
    worker.postMessage(request, [channel.port2]);
  });
  channel.port1.close();
  if (reply.error) throw new Error(reply.error);
  return reply;
}

/** This and `storeFile` reject with a message for the user. */
export async function missingFiles(): Promise<string[]> {
  const { missingUrls = [] } = await ask({ kind: "list-missing" });
  return missingUrls;
}

export async function storeFile(url: string): Promise<void> {
  await ask({ kind: "store", url });
}

/**
 * Starts the service worker once the compiler has loaded, and has it store the files that it did not see go by: all
 * those of a first visit so far. They come from the browser's HTTP cache.
 */
export async function storeUsedFiles(): Promise<void> {
  await loadCatalogue();
  await storeFile(location.href);
  const observer = new PerformanceObserver((list) => {
    for (const { name, workerStart } of list.getEntries() as PerformanceResourceTiming[]) {
      if (workerStart === 0) storeFile(name).catch(console.warn);
    }
  });
  observer.observe({ type: "resource", buffered: true });
}
