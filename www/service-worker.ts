// Keeps the site in a cache, so that it works offline. The build puts the list of its files in front of this script.

/** `early` is fetched at once, and `late` when first needed. */
declare const SITE: { version: string; early: string[]; late: string[] };
declare const registration: ServiceWorkerRegistration;
declare const clients: { claim(): Promise<void> };

/** The DOM's types, which the rest of the page is checked against, lack a service worker's. */
interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const on = (name: string, handle: (event: WorkerEvent) => void): void =>
  addEventListener(name, handle as EventListener);

/** Other copies of the site may share the origin. */
const FAMILY = `shaderlens ${registration.scope} `;
const CACHE = FAMILY + SITE.version;
const FILES = new Set([...SITE.early, ...SITE.late].map((name) => registration.scope + name));

async function cached(url: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const known = await cache.match(url, { ignoreVary: true });
  if (known) return known;
  const response = await fetch(url);
  if (response.ok) await cache.put(url, response.clone());
  return response;
}

async function takeOver(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all([...older.map((name) => caches.delete(name)), clients.claim()]);
}

const fresh = (name: string): Request => new Request(name || "./", { cache: "no-cache" });

on("install", (event) => event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(SITE.early.map(fresh)))));
on("activate", (event) => event.waitUntil(takeOver()));
on("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  if (FILES.has(url)) event.respondWith(cached(url));
});
