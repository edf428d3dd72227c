// What is fetched when, and the service worker: offline, redeploys, and servers that answer with something else.

import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { button, calloutShows, example, exported, open, serve, settled, suite } from "./site.js";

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

async function titleAfterReload(page) {
  await page.reload();
  await page.locator(".cell").first().waitFor();
  return page.title();
}

const fetched = (page) => page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.name));
const hasFullEngine = async (page) => (await fetched(page)).some((url) => /\/engine-/.test(url));

test("the first diagram and its advice need only the lean engine", async () => {
  const page = await app.open();
  await button(page, "Apply").first().waitFor();
  assert.deepEqual((await fetched(page)).filter((url) => !url.startsWith(app.site.url)), []);
  assert.equal(await hasFullEngine(page), false);
});

test("the two engines give the same answers", async () => {
  const page = await app.open();
  const answers = async () => {
    const screens = [];
    for (const title of ["A struct and its padding", "The kernarg segment", "The host sees", "float3 takes", "Templates and"]) {
      await example(page, title);
      screens.push(await page.locator(".scroll, .summary, .problems").allTextContents());
    }
    return screens;
  };
  const lean = await answers();
  assert.equal(await hasFullEngine(page), false);
  assert.equal(JSON.parse(await exported(page, /JSON/)).language, "cuda");
  assert.equal(await hasFullEngine(page), true);
  assert.deepEqual(await answers(), lean);
});

test("while the full engine is out of reach the page says so, and goes on with what the lean one can do", async (t) => {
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
  await page.locator("pre.code", { hasText: "SPAWN_ARGS_SIZE 92" }).waitFor();
});

test("it works offline, with the full engine too", async (t) => {
  const { site, page } = await installed(t);
  site.intercept = goOffline;
  assert.equal(await titleAfterReload(page), "argscope");
  await example(page, "The launcher sends a double");
  await calloutShows(page, "First difference at byte 8");
});

test("a redeploy shows at once", async (t) => {
  const { site, page } = await installed(t);
  const next = await mkdtemp(join(tmpdir(), "argscope-"));
  t.after(() => rm(next, { recursive: true }));

  // The next release has new names for all of its hashed files.
  await cp("dist", next, { recursive: true });
  let html = (await readFile(join(next, "index.html"), "utf8")).replace("<title>argscope", "<title>next");
  for (const name of (await readdir(next)).filter((name) => /-[0-9a-f]{8,}/.test(name))) {
    await rename(join(next, name), join(next, `next-${name}`));
    html = html.replaceAll(name, `next-${name}`);
  }
  await writeFile(join(next, "index.html"), html);
  site.folder = next;
  assert.equal(await titleAfterReload(page), "next");
});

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
    assert.equal(await titleAfterReload(page), "argscope");
    site.intercept = goOffline;
    assert.equal(await titleAfterReload(page), "argscope");
  });
}
