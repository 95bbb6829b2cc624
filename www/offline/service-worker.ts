// Keeps the files that the page has used in a cache, so that they work offline. It downloads a file by itself only to
// replace a stored one after a deploy. The build puts the list of the site's files in front of this script, which is a
// classic one and so can import only types.
//
// A file with a hash in its name never changes, so it comes from the cache. The pages and `embed.js` keep their names over
// a deploy, so they come from the network while there is one. A failure of the cache never fails a request.

import type { OfflineReply, OfflineRequest } from "./protocol.ts";

/** `files` has each file's static imports. The playground's page has the empty name. */
declare const SITE: { version: string; files: Record<string, string[]> };
declare const registration: ServiceWorkerRegistration;
declare function skipWaiting(): Promise<void>;
declare const clients: { claim(): Promise<void> };

/** The DOM's types, which the rest of the page is checked against, lack a service worker's. */
interface WorkerEvent extends MessageEvent<OfflineRequest> {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const on = (name: string, handle: (event: WorkerEvent) => void): void =>
  addEventListener(name, handle as EventListener);

/** Other copies of the site may share the origin. */
const CACHE_PREFIX = `shaderlens ${registration.scope} `;
const CACHE = CACHE_PREFIX + SITE.version;
const FILES = new Set(Object.keys(SITE.files));
const HASHED_NAME = /^([^/]+)-[\w-]{8}(\.\w+)$/;

const isHashed = (name: string): boolean => HASHED_NAME.test(name);
const withoutHash = (name: string): string => name.replace(HASHED_NAME, "$1$2");
const urlOf = (name: string): string => registration.scope + name;

/** The name of a file of this or another version of the site. Some hosts serve `embed.html` as `embed`. */
function nameOf(url: string): string | undefined {
  if (!url.startsWith(registration.scope)) return undefined;
  const name = url.slice(registration.scope.length).replace(/[?#].*/, "");
  if (name === "index.html") return "";
  if (FILES.has(`${name}.html`)) return `${name}.html`;
  return FILES.has(name) || isHashed(name) ? name : undefined;
}

/** The caches of other versions, the oldest first. */
async function otherCaches(): Promise<string[]> {
  const names = await caches.keys();
  return names.filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
}

async function namesIn(cacheName: string): Promise<string[]> {
  const cache = await caches.open(cacheName);
  const requests = await cache.keys();
  return requests.flatMap(({ url }) => nameOf(url) ?? []);
}

const findIn = (cacheName: string, name: string): Promise<Response | undefined> =>
  caches.match(urlOf(name), { cacheName, ignoreVary: true });

/** Looks in this version first. After a rollback, that is not the newest. */
async function findStored(name: string): Promise<Response | undefined> {
  try {
    for (const cacheName of [CACHE, ...(await otherCaches())]) {
      const response = await findIn(cacheName, name);
      if (response) return response;
    }
  } catch (error) {
    console.warn(error);
  }
  return undefined;
}

/** The first copy stays: a page that comes later may be of a later version, whose other files are not here. */
async function store(name: string, response: Response): Promise<void> {
  if (await findIn(CACHE, name)) return;
  const cache = await caches.open(CACHE);
  // A browser refuses to navigate to a response that came by a redirect. A copy does not say that it did.
  await cache.put(urlOf(name), new Response(response.body, response));
}

async function tryToStore(name: string, response: Response): Promise<void> {
  try {
    await store(name, response);
  } catch (error) {
    console.warn(`${name} is not stored for use offline:`, error);
  }
}

/** Uses the network only for what the browser does not have. Throws a message for the user. */
async function obtain(name: string): Promise<Response> {
  const stored = isHashed(name) && (await findStored(name));
  if (stored) return stored;
  let response: Response;
  let body: Blob;
  try {
    response = await fetch(urlOf(name), { cache: isHashed(name) ? "force-cache" : "no-cache" });
    // Reading the body now frees the connection for the next file.
    body = await response.blob();
  } catch {
    throw new Error("the site cannot be reached");
  }
  if (response.status === 404) throw new Error("the site has been updated: reload the page");
  if (!response.ok) throw new Error(`${urlOf(name)} gave status ${response.status}`);
  return new Response(body, response);
}

async function cacheFirst(event: WorkerEvent, name: string): Promise<Response> {
  const stored = await findStored(name);
  if (stored) return stored;
  const response = await fetch(event.request);
  if (response.ok) event.waitUntil(tryToStore(name, response.clone()));
  return response;
}

async function networkFirst(event: WorkerEvent, name: string): Promise<Response> {
  const response = await fetch(event.request).catch(() => Response.error());
  if (response.ok) event.waitUntil(tryToStore(name, response.clone()));
  const hasFailed = response.type === "error" || response.status >= 500;
  if (!hasFailed) return response;
  return (await findStored(name)) ?? response;
}

/** This version's files that take the place of stored ones, with all that they import. */
async function replacements(): Promise<Set<string>> {
  const used = new Set<string>();
  for (const cacheName of await otherCaches()) {
    for (const name of await namesIn(cacheName)) used.add(withoutHash(name));
  }
  const names = new Set([...FILES].filter((name) => used.has(withoutHash(name))));
  // The loop also visits what it adds.
  for (const name of names) {
    for (const imported of SITE.files[name] ?? []) names.add(imported);
  }
  return names;
}

/** A download that fails makes the browser try again at the next visit. Full storage does not hold the worker back. */
async function install(): Promise<void> {
  const names = await replacements();
  const files = await Promise.all(Array.from(names, async (name) => ({ name, response: await obtain(name) })));
  await Promise.all(files.map(({ name, response }) => tryToStore(name, response)));
  await skipWaiting();
}

/** The version before stays, since a page that is still open may need files of its own that the host has dropped. */
async function activate(): Promise<void> {
  await clients.claim();
  const obsolete = (await otherCaches()).slice(0, -1);
  await Promise.all(obsolete.map((name) => caches.delete(name)));
}

async function answer(request: OfflineRequest): Promise<OfflineReply> {
  if (request.kind === "list-missing") {
    const stored = await namesIn(CACHE);
    return { missingUrls: [...FILES].filter((name) => !stored.includes(name)).map(urlOf) };
  }
  const name = nameOf(request.url);
  if (name !== undefined && !(await findIn(CACHE, name))) await store(name, await obtain(name));
  return {};
}

async function reply({ data, ports: [port] }: WorkerEvent): Promise<void> {
  try {
    port?.postMessage(await answer(data));
  } catch (error) {
    const { name, message } = error as Error;
    const reason = name === "QuotaExceededError" ? "the browser's storage is full" : message;
    port?.postMessage({ error: reason } satisfies OfflineReply);
  }
}

on("install", (event) => event.waitUntil(install()));
on("activate", (event) => event.waitUntil(activate()));
on("message", (event) => event.waitUntil(reply(event)));
on("fetch", (event) => {
  const name = nameOf(event.request.url);
  if (name === undefined || event.request.method !== "GET") return;
  event.respondWith(isHashed(name) ? cacheFirst(event, name) : networkFirst(event, name));
});
