// Keeps the site in a cache, so that it works offline. The build puts the list of its files in front of this script.
//
// A file with a hash in its name never changes, so it comes from the cache. The pages and `embed.js` keep their names over
// a deploy, so they come from the network while there is one. A fault of the cache never fails a request.

/** `early` is fetched at once, and `late` when first needed. */
declare const SITE: { version: string; early: string[]; late: string[] };
declare const registration: ServiceWorkerRegistration;
declare function skipWaiting(): Promise<void>;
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
const FILES = new Set([...SITE.early, ...SITE.late]);
const HASHED = /^[^/]+-[\w-]{8}\.\w+$/;

/** The site's name for a file. Some hosts serve `embed.html` as `embed`. */
function nameOf(url: string): string | undefined {
  if (!url.startsWith(registration.scope)) return undefined;
  const name = url.slice(registration.scope.length).replace(/[?#].*/, "");
  if (name === "index.html") return "";
  return FILES.has(`${name}.html`) ? `${name}.html` : name;
}

/** The oldest first. */
const versions = async (): Promise<string[]> => (await caches.keys()).filter((name) => name.startsWith(FAMILY));

/** Looks in this version first. After a rollback, that is not the newest. */
async function stored(name: string): Promise<Response | undefined> {
  try {
    for (const cacheName of [CACHE, ...(await versions())]) {
      const response = await caches.match(registration.scope + name, { cacheName, ignoreVary: true });
      if (response) return response;
    }
  } catch (error) {
    console.warn(error);
  }
  return undefined;
}

async function store(name: string, response: Response): Promise<void> {
  try {
    const cache = await caches.open(CACHE);
    // A browser refuses to navigate to a response that came by a redirect. A copy does not say that it did.
    await cache.put(registration.scope + name, new Response(response.body, response));
  } catch (error) {
    console.warn(`${name} is not stored for use offline:`, error);
  }
}

async function cacheFirst(event: WorkerEvent, name: string): Promise<Response> {
  const known = await stored(name);
  if (known) return known;
  const response = await fetch(event.request);
  if (response.ok && FILES.has(name)) event.waitUntil(store(name, response.clone()));
  return response;
}

/** What comes is not stored: it may be of a later version, whose other files are not here. */
async function networkFirst({ request }: WorkerEvent, name: string): Promise<Response> {
  const response = await fetch(request).catch(() => Response.error());
  const hasFailed = response.type === "error" || response.status >= 500;
  return (hasFailed && (await stored(name))) || response;
}

/** A download that fails makes the browser try again at the next visit. Full storage does not hold the worker back. */
async function install(): Promise<void> {
  const download = async (name: string): Promise<[string, Response]> => {
    const response = await fetch(registration.scope + name, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${name} gave status ${response.status}`);
    // Reading the body now frees the connection for the next file.
    return [name, new Response(await response.blob(), response)];
  };
  const files = await Promise.all(SITE.early.map(download));
  await Promise.all(files.map(([name, response]) => store(name, response)));
  await skipWaiting();
}

/** The version before stays, since a page that is still open may need files of its own that the host has dropped. */
async function takeOver(): Promise<void> {
  await clients.claim();
  const older = (await versions()).filter((name) => name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
}

on("install", (event) => event.waitUntil(install()));
on("activate", (event) => event.waitUntil(takeOver()));
on("fetch", (event) => {
  const name = nameOf(event.request.url);
  if (name === undefined || event.request.method !== "GET") return;
  if (HASHED.test(name)) event.respondWith(cacheFirst(event, name));
  else if (FILES.has(name)) event.respondWith(networkFirst(event, name));
});
