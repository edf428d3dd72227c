// The service worker. The page comes from the network when there is one, so a redeploy shows at once; a
// copy is kept only after all of its hashed files are, so the offline page is never half of two releases.

export {};
declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
const CACHE = `argscope ${scope}`;

async function keep(page: Response): Promise<void> {
  const cache = await caches.open(CACHE);
  const names = (await page.clone().text()).matchAll(/(?:href|src)="([^":]+\.(?:js|css|wasm|svg))"/g);
  const wanted = new Set([...names].map(([, name]) => new URL(name ?? "", scope).href));
  const held = (await cache.keys()).map((request) => request.url);
  await cache.addAll([...wanted].filter((url) => !held.includes(url)));
  await cache.put(scope, page);
  await Promise.all(held.filter((url) => url !== scope && !wanted.has(url)).map((url) => cache.delete(url)));
}

async function freshPage(): Promise<Response> {
  const page = await fetch(scope, { cache: "no-cache" });
  if (!page.ok) throw new Error(`the page answered ${page.status}`);
  return page;
}

async function navigate(event: FetchEvent): Promise<Response> {
  try {
    const page = await freshPage();
    event.waitUntil(keep(page.clone()));
    return page;
  } catch {
    return (await caches.match(scope)) ?? Response.error();
  }
}

self.addEventListener("install", (event) => event.waitUntil(freshPage().then(keep).then(() => self.skipWaiting())));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const path = request.url.split(/[?#]/)[0];
  const isPage = request.mode === "navigate" && (path === scope || path === `${scope}index.html`);
  event.respondWith(isPage ? navigate(event) : caches.match(request, { ignoreVary: true }).then((held) => held ?? fetch(request)));
});
