// The service worker. A page is kept only after all of its hashed files are, and a new one is shown only once it is
// kept, so what opens is never half of two releases. A redeploy that arrives in time shows at once. One that is slow
// shows on the next visit, and one that is broken never does.

import { fetchWhole } from "./network";

declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
const CACHE = `argscope ${scope}`;
const PATIENCE_MS = 3000;
/** `index.html` has this; a login form or a maintenance page does not. */
const APP_MARK = /<meta name="?application-name"? content="?argscope/;
const FILE_NAMES = /(?:href|src|content)="([^":]+\.(?:js|css|wasm|svg))"/g;

/** Rejects unless the server answers with argscope's own page, whole. */
async function fetchApp(): Promise<Response> {
  const page = await fetchWhole(scope, { cache: "no-cache", redirect: "error" });
  if (!APP_MARK.test(await page.clone().text())) throw new Error("the server's page is not argscope");
  return page;
}

async function fetchFile(url: string): Promise<Response> {
  const file = await fetchWhole(url, { redirect: "error" });
  if (file.headers.get("content-type")?.includes("text/html")) throw new Error(`the server did not give ${url}`);
  return file;
}

async function filesOf(page: Response | undefined): Promise<string[]> {
  const html = (await page?.clone().text()) ?? "";
  return [...new Set([...html.matchAll(FILE_NAMES)].map(([, name]) => new URL(name ?? "", scope).href))];
}

/** Fetches the server's page with all that it needs, and gives it once it is kept. */
async function update(): Promise<Response> {
  const page = await fetchApp();
  const cache = await caches.open(CACHE);
  const [wanted, earlier] = [await filesOf(page), await filesOf(await cache.match(scope))];
  const held = (await cache.keys()).map((request) => request.url);
  const missing = wanted.filter((url) => !held.includes(url));
  await Promise.all(missing.map(async (url) => cache.put(url, await fetchFile(url))));
  await cache.put(scope, page.clone());
  if (wanted.some((url) => !earlier.includes(url))) {
    // The release before may be open, and fetch more of its files yet.
    const outdated = held.filter((url) => url !== scope && !wanted.includes(url) && !earlier.includes(url));
    await Promise.all(outdated.map((url) => cache.delete(url)));
  }
  return page;
}

const stalled = () => new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), PATIENCE_MS));

async function navigate(event: FetchEvent): Promise<Response> {
  const copy = await caches.match(scope);
  const fresh = update().catch(() => undefined);
  event.waitUntil(fresh);
  if (!copy) return fetch(event.request);
  return (await Promise.race([fresh, stalled()])) ?? copy;
}

async function fileFor(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

async function install(): Promise<void> {
  await update();
  await self.skipWaiting();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.split(/[?#]/)[0];
  const isApp = request.mode === "navigate" && (path === scope || path === `${scope}index.html`);
  if (isApp) event.respondWith(navigate(event));
  else if (request.mode !== "navigate") event.respondWith(fileFor(request));
});
