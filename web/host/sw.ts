// The service worker. The page comes from the network when that answers in time with argscope, so a redeploy
// shows at once. A copy is kept only after all of its hashed files are, so the offline page is never half of
// two releases.

export {};
declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
const CACHE = `argscope ${scope}`;
const PATIENCE_MS = 3000;
/** `index.html` has this; a login form or a maintenance page does not. */
const APP_MARK = /<meta name="?application-name"? content="?argscope/;
const FILE_NAMES = /(?:href|src|content)="([^":]+\.(?:js|css|wasm|svg))"/g;

/** Rejects unless the server answers with argscope's own page, whole. */
async function fetchApp(): Promise<Response> {
  const page = await fetch(scope, { cache: "no-cache", redirect: "error" });
  if (!page.ok || !APP_MARK.test(await page.clone().text())) throw new Error("the server's page is not argscope");
  return page;
}

async function fetchFile(url: string): Promise<Response> {
  const file = await fetch(url, { redirect: "error" });
  const isPage = file.headers.get("content-type")?.includes("text/html");
  if (!file.ok || isPage) throw new Error(`the server did not give ${url}`);
  return file;
}

async function keep(page: Response): Promise<void> {
  const cache = await caches.open(CACHE);
  const html = await page.clone().text();
  const wanted = new Set([...html.matchAll(FILE_NAMES)].map(([, name]) => new URL(name ?? "", scope).href));
  const held = (await cache.keys()).map((request) => request.url);
  const missing = [...wanted].filter((url) => !held.includes(url));
  await Promise.all(missing.map(async (url) => cache.put(url, await fetchFile(url))));
  await cache.put(scope, page);
  const outdated = held.filter((url) => url !== scope && !wanted.has(url));
  await Promise.all(outdated.map((url) => cache.delete(url)));
}

async function navigate(event: FetchEvent): Promise<Response> {
  const copy = await caches.match(scope);
  if (!copy) {
    event.waitUntil(fetchApp().then(keep).catch(() => undefined));
    return fetch(event.request);
  }
  const stalled = new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), PATIENCE_MS));
  const fresh = await Promise.race([fetchApp().catch(() => undefined), stalled]);
  if (!fresh) return copy;
  event.waitUntil(keep(fresh.clone()).catch(() => undefined));
  return fresh;
}

async function fileFor(request: Request): Promise<Response> {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

async function install(): Promise<void> {
  await keep(await fetchApp());
  await self.skipWaiting();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.split(/[?#]/)[0];
  const isApp = request.mode === "navigate" && (path === scope || path === `${scope}index.html`);
  event.respondWith(isApp ? navigate(event) : fileFor(request));
});
