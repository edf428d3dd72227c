// What is fetched when, and the service worker: offline, redeploys, and servers that answer with something else.

import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { filesBeforeDiagram, WAYS_IN } from "./downloads.js";
import { button, calloutShows, example, fragmentOf, open, paste, serve, settled, stallingSite, suite, titleShows, until } from "./site.js";

const app = suite();
const goOffline = (request) => request.socket.destroy();

/** A page whose service worker has its copy, on a server that forbids the browser's own cache to stand in. */
async function installed(t) {
  const site = await serve("dist", "no-store");
  t.after(site.close);
  const page = await open(app.browser, site.url, { serviceWorkers: "allow" });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  return { site, page };
}

async function releaseAfterReload(page) {
  await page.reload();
  await settled(page);
  return page.locator('meta[property="og:site_name"]').getAttribute("content");
}

/** A copy of the site as the next release, with new names for all of its hashed files. */
async function nextRelease(t) {
  const next = await mkdtemp(join(tmpdir(), "argscope-"));
  t.after(() => rm(next, { recursive: true }));
  await cp("dist", next, { recursive: true });
  let html = (await readFile(join(next, "index.html"), "utf8")).replace(/(og:site_name" content=")argscope/, "$1next");
  for (const name of (await readdir(next)).filter((name) => /-[0-9a-f]{8,}/.test(name))) {
    await rename(join(next, name), join(next, `next-${name}`));
    html = html.replaceAll(name, `next-${name}`);
  }
  await writeFile(join(next, "index.html"), html);
  return next;
}

const partsAmong = (files) => files.flatMap((file) => file.match(/^engine-(.*)-\w+\.wasm$/)?.[1] ?? []).sort();
const PARTS = { front: [], ir: ["base", "llvm"], cuda: ["base", "c"], cupy: ["advice", "base", "c", "cxx", "floats", "python", "tools"] };
for (const [name, parts] of Object.entries(PARTS)) {
  test(`the first diagram of the ${name} way in waits only for its own parts of the engine`, async () => {
    const files = await filesBeforeDiagram(app.browser, WAYS_IN[name]);
    assert.deepEqual(partsAmong(files), parts);
  });
}

test("a link to a pasted kernel with C linkage does not wait for the search for launches", async () => {
  const text = '#include "k.h"\nextern "C" __global__ void k(float *x, float by) { *x *= 0.5f * by; }';
  const files = await filesBeforeDiagram(app.browser, { ...WAYS_IN.cuda, fragment: fragmentOf({ main: { request: { text } } }) });
  assert.deepEqual(partsAmong(files), PARTS.cuda);
});

test("the ready-drawn view is what the live page draws, and nothing comes from elsewhere", async () => {
  const page = await app.open();
  const drawn = await page.evaluate(async () => {
    const texts = (root) => [...root.querySelectorAll(".scroll, .summary, .cm-line")].map((element) => element.textContent);
    const sent = new DOMParser().parseFromString(await (await fetch(".")).text(), "text/html");
    return { live: texts(document), sent: texts(sent), fetched: performance.getEntriesByType("resource").map((entry) => entry.name) };
  });
  assert.deepEqual(drawn.sent, drawn.live);
  assert.deepEqual(drawn.fetched.filter((url) => !url.startsWith(app.site.url)), []);
});

test("the ready-drawn view never shows before a link or a saved document", async (t) => {
  const site = await stallingSite(t, undefined);
  const author = await open(app.browser, site.url);
  const assertHidden = async (context, fragment) => {
    const page = await context.newPage();
    page.goto(site.url + fragment).catch(() => undefined);
    await page.locator("#loading").waitFor();
    assert.equal(await page.locator("#predrawn .cell").first().isVisible(), false);
  };
  site.stalled = /\.(js|wasm)$/;
  await assertHidden(await app.browser.newContext(), WAYS_IN.ir.fragment);
  site.stalled = undefined;
  await paste(author, "void mine(i8)");
  await titleShows(author, "mine");
  // The browser has the scripts by now, so the interface is stopped where it starts.
  await author.context().addInitScript(() => (WebAssembly.instantiate = WebAssembly.instantiateStreaming = () => new Promise(() => undefined)));
  await assertHidden(author.context(), "");
});

test("while a part of the engine is out of reach the page says so, and goes on with those that it has", async (t) => {
  const site = await serve();
  t.after(site.close);
  const page = await open(app.browser, site.url);
  site.intercept = (request, response) => (/engine-/.test(request.url) ? goOffline(request) : site.answer(request, response));
  await button(page, "Pack").click();
  await page.getByText("could not be fetched").waitFor();
  await button(page, "PTX").click();
  await settled(page);
  assert.equal(await page.locator(".notice, .stale").count(), 0);

  site.intercept = undefined;
  await button(page, "Pack").click();
  await page.locator("pre.code", { hasText: "DRAW_ARGS_SIZE 32" }).waitFor();
});

test("it works offline, with every part of the engine", async (t) => {
  const { site, page } = await installed(t);
  site.intercept = goOffline;
  assert.equal(await releaseAfterReload(page), "argscope");
  await example(page, "The launcher sends a double");
  await calloutShows(page, "First difference at byte 8");
});

test("a redeploy shows as soon as all of its files have come", async (t) => {
  const { site, page } = await installed(t);
  site.folder = await nextRelease(t);
  await until(async () => (await releaseAfterReload(page)) === "next");
  site.intercept = goOffline;
  assert.equal(await releaseAfterReload(page), "next");
});

for (const [behaviour, fail] of Object.entries({ stall: () => undefined, "are missing": (response) => response.writeHead(404).end() })) {
  test(`the copy is used when the files of a redeploy ${behaviour}`, async (t) => {
    const { site, page } = await installed(t);
    site.folder = await nextRelease(t);
    site.intercept = (request, response) => (/\.wasm$/.test(request.url) ? fail(response) : site.answer(request, response));
    assert.equal(await releaseAfterReload(page), "argscope");
    await example(page, "The launcher sends a double");
    await calloutShows(page, "First difference at byte 8");
  });
}

const otherPage = (response) => response.writeHead(200, { "content-type": "text/html" }).end("<title>other</title>");
const servers = {
  "stalls": () => undefined,
  "shows a maintenance page": (_request, response) => otherPage(response),
  "redirects to a login": (request, response) =>
    request.url === "/login" ? otherPage(response) : response.writeHead(302, { location: "/login" }).end(),
};
for (const [behaviour, intercept] of Object.entries(servers)) {
  test(`the copy is used, and kept, when the server ${behaviour}`, async (t) => {
    const { site, page } = await installed(t);
    site.intercept = intercept;
    assert.equal(await releaseAfterReload(page), "argscope");
    site.intercept = goOffline;
    assert.equal(await releaseAfterReload(page), "argscope");
  });
}
