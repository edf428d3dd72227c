// Serves the built site under a sub-path, and drives it in a real browser.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };
const FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const PREFIX = "/some/path/";

/** `site.folder` can be changed to redeploy, and `site.isDown` set to go offline. */
export async function serve(folder = "dist") {
  const site = { folder, isDown: false };
  const server = createServer(async (request, response) => {
    if (site.isDown) return request.socket.destroy();
    const path = new URL(request.url, "http://localhost").pathname;
    const name = path.slice(PREFIX.length) || "index.html";
    const body = path.startsWith(PREFIX) ? await readFile(join(site.folder, name)).catch(() => null) : null;
    // The caching of a static host such as GitHub Pages.
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain", "cache-control": "max-age=600" });
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}${PREFIX}`, close });
}

export const launch = () => chromium.launch({ executablePath: process.env.ARGSCOPE_BROWSER, args: FLAGS });

export async function settled(page) {
  await page.locator(".app:not(.busy) .pickers select").first().waitFor({ state: "attached" });
}

/** A page in a context of its own, which fails on any uncaught error. */
export async function open(browser, url, options = {}) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1440, height: 860 }, permissions, ...options });
  const page = await context.newPage();
  page.on("pageerror", (error) => {
    throw error;
  });
  await page.goto(url);
  await settled(page);
  return page;
}

/** Replaces the text, as a paste does. */
export async function paste(page, text, label = "Source") {
  await page.getByRole("textbox", { name: label, exact: true }).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
  await settled(page);
}

export async function example(page, title) {
  await page.getByText("Examples", { exact: true }).click();
  await page.getByRole("button", { name: title }).click();
  await settled(page);
}
