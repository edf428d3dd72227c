// Serves the built site under a sub-path, and drives it in a real browser.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { after, afterEach, before, beforeEach } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateSync, inflateSync } from "node:zlib";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml", ".png": "image/png" };
const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const FIREFOX_PREFERENCES = {
  // The panel that a download opens would take the arrow keys of the tests that follow in that window.
  "browser.download.alwaysOpenPanel": false,
  "browser.download.panel.shown": true,
  // Each test loads the site at a new origin. These spare it a new process, and work for a visit that never comes.
  "fission.autostart": false,
  "dom.ipc.processCount": 2,
  "dom.ipc.keepProcessesAlive.web": 2,
  "dom.ipc.processPrelaunch.enabled": false,
  "browser.cache.disk.enable": false,
  "places.history.enabled": false,
};
/** Enough for a busy machine. */
const PATIENCE_MS = 60_000;
const PREFIX = "/some/path/";

export const isFirefox = /firefox/i.test(basename(process.env.ARGSCOPE_BROWSER ?? ""));

/**
 * `site.folder` can be changed to redeploy. `site.intercept`, if set, answers every request in place of `site.answer`.
 * The default caching is that of a static host such as GitHub Pages.
 */
export async function serve(folder = "dist", caching = "max-age=600") {
  const answer = async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname;
    const name = path.slice(PREFIX.length) || "index.html";
    const body = path.startsWith(PREFIX) ? await readFile(join(site.folder, name)).catch(() => null) : null;
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain", "cache-control": caching });
    response.end(body);
  };
  const site = { folder, answer, intercept: undefined };
  const server = createServer((request, response) => (site.intercept ?? answer)(request, response));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}${PREFIX}`, close });
}

export async function launch() {
  const executablePath = process.env.ARGSCOPE_BROWSER;
  if (!isFirefox) return chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
  // This channel drives an unpatched Firefox through WebDriver BiDi. Playwright 1.66 sends a command that
  // Firefox ESR 153 lacks, so an earlier release does it.
  const { firefox } = await import("playwright-for-firefox");
  return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs: FIREFOX_PREFERENCES });
}

let onlySuite;

/**
 * A browser for the tests of one process, and a server for each. A new window takes a browser longer than most tests
 * do, so a test's first page is the one that the test before left. Its origin is new, so it has nothing in storage.
 */
export const suite = () => (onlySuite ??= newSuite());

function newSuite() {
  const sites = [];
  let kept;
  let isKeptInUse = false;
  const shared = {};
  /** With `options`, even none, the page has a profile of its own, which a test may change for good. */
  shared.open = async (fragment = "", options = undefined) => {
    const url = shared.site.url + fragment;
    if (options || isKeptInUse) return open(shared.browser, url, options);
    isKeptInUse = true;
    kept ??= await blankTab(await newProfile(shared.browser));
    return visit(kept, url);
  };
  /** The example that has padding, overlapping loads and advice. */
  shared.openParticles = async (options) => {
    const page = await shared.open("", options);
    await example(page, "A struct and its padding");
    return page;
  };
  before(async () => (shared.browser = await launch()));
  // A server stays open to the end, so that no other gets its port.
  beforeEach(async () => sites.push((shared.site = await serve())));
  afterEach(async () => {
    if (kept?.isClosed() || kept?.context().pages().length > 1) kept = undefined;
    const others = shared.browser.contexts().filter((context) => context !== kept?.context());
    await Promise.all(others.map((context) => context.close()));
    if (isKeptInUse) await kept?.goto("about:blank").then(() => kept.mouse.move(0, 0));
    isKeptInUse = false;
  });
  after(() => Promise.all([...sites.map((site) => site.close()), shared.browser.close()]));
  return shared;
}

export async function settled(page) {
  await page.locator("body:not(:has(#predrawn)) > .app:not(.busy) .cm-content").first().waitFor({ state: "attached" });
}

/** It fails on any uncaught error. */
async function blankTab(context) {
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => {
    throw error;
  });
  return page;
}

async function visit(page, url) {
  await page.goto(url);
  await settled(page);
  return page;
}

/** Another tab of the same browser profile. */
export const newTab = async (context, url) => visit(await blankTab(context), url);

/**
 * A page in a profile of its own, by default without the service worker, which would copy the site for every test.
 * Browsers differ in who may read the clipboard, so `copied` stands in for it.
 */
export async function open(browser, url, options = {}) {
  return newTab(await newProfile(browser, options), url);
}

export async function newProfile(browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 860 }, serviceWorkers: "block", ...options });
  await context.addInitScript(() => {
    if (navigator.clipboard) navigator.clipboard.writeText = async (text) => void (window.copied = text);
  });
  return context;
}

/** For what no locator can wait for. */
export async function until(holds) {
  const begun = Date.now();
  while (!(await holds())) {
    if (Date.now() - begun > PATIENCE_MS) throw new Error(`it never held that ${holds}`);
    await sleep(50);
  }
}

export async function reload(page) {
  await page.reload();
  await settled(page);
}

export const editor = (page, label = "Source") => page.getByRole("textbox", { name: label, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });

/** What an editor has drawn, which is all of a short text. */
export async function text(page, label) {
  const lines = await editor(page, label).locator(".cm-line:not(:has(.cm-placeholder))").allTextContents();
  return lines.join("\n");
}

/** Replaces the text, as a paste does. */
export async function paste(page, pasted, label) {
  await editor(page, label).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await pasteAtCursor(page, pasted, label);
}

export async function pasteAtCursor(page, pasted, label) {
  await editor(page, label).evaluate((element, pasted) => {
    const event = new Event("paste", { bubbles: true, cancelable: true });
    event.clipboardData = { getData: (type) => (type === "text/plain" ? pasted : "") };
    element.dispatchEvent(event);
  }, pasted);
  await settled(page);
}

/** Types at the end of the text, and does not wait. */
export async function append(page, typed) {
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(typed);
}

export const openMenu = (page, name) => page.locator("summary").getByText(name, { exact: true }).first().click();

export async function choose(page, menu, entry) {
  await openMenu(page, menu);
  await page.locator("details[open]").getByRole("button", { name: entry }).first().click();
  await settled(page);
}

export async function enter(page, label, value) {
  await page.getByLabel(label, { exact: true }).fill(value);
  await page.keyboard.press("Enter");
  await settled(page);
}

export const example = (page, title) => choose(page, "Examples", title);

export async function recentTitles(page) {
  await openMenu(page, "Open");
  await page.locator(".recent > *").first().waitFor();
  const titles = await page.locator(".recent .choice > :first-child").allInnerTexts();
  await page.keyboard.press("Escape");
  return titles;
}

export async function share(page) {
  await button(page, "Share").click();
  await page.getByText("on the clipboard").waitFor();
  return page.evaluate(() => window.copied);
}

/** `files` maps names to texts or bytes. `zone` is `add`, `open` or `compare`. */
export async function drop(page, files, zone = "open") {
  const entries = Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]);
  await page.locator(`[data-zone=${zone}]`).evaluate((element, entries) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of entries) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    const event = new Event("drop", { bubbles: true, cancelable: true });
    element.dispatchEvent(Object.assign(event, { dataTransfer }));
  }, entries);
}

/** As the browser's own dialogue gives a folder: all of its files, each with its path. It does not wait. */
export async function chooseFolder(page, files) {
  await page.locator("header input[type=file]").last().evaluate((element, files) => {
    const inFolder = ([path, content]) => Object.defineProperty(new File([content], "name"), "webkitRelativePath", { value: path });
    Object.defineProperty(element, "files", { value: Object.entries(files).map(inFolder), configurable: true });
    element.dispatchEvent(new Event("change", { bubbles: true }));
  }, files);
}

export const fragmentOf = (document) => `#v1.${deflateSync(JSON.stringify(document)).toString("base64url")}`;
export const documentOf = (link) => JSON.parse(inflateSync(Buffer.from(link.split("#v1.")[1], "base64url")));
export const holdsUpLeaving = (page) => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
export const titleShows = (page, name) => page.locator(".heading h2").getByText(name, { exact: true }).waitFor({ state: "attached" });

/** A server of the test's own, which never answers for the files that match `site.stalled`. */
export async function stallingSite(t, stalled) {
  const site = Object.assign(await serve(), { stalled });
  t.after(site.close);
  site.intercept = (request, response) => site.stalled?.test(request.url) || site.answer(request, response);
  return site;
}

export const summaryShows = (page, words) => page.locator(".summary", { hasText: words }).waitFor();
export const calloutShows = (page, words) => page.locator(".callout", { hasText: words }).first().waitFor();
export const chips = (page) => page.locator("header .chip:not(.switch) .value").allInnerTexts();
export const fileTabs = (page) => page.locator(".files").first().locator(".file > button:first-child").allInnerTexts();

/** The text of an export that is a file. */
export async function exported(page, entry) {
  await page.evaluate(() => {
    window.downloaded = new Promise((resolve) => {
      const { createObjectURL } = URL;
      URL.createObjectURL = (blob) => (resolve(blob.text()), createObjectURL(blob));
    });
  });
  await choose(page, "Export", entry);
  return page.evaluate(() => window.downloaded);
}

export async function copiedExport(page, entry) {
  await choose(page, "Export", entry);
  await page.getByText("on the clipboard").waitFor();
  return page.evaluate(() => window.copied);
}
