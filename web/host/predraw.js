// Runs the built page in jsdom, and writes what it draws for a new visitor into the page itself. That shows before
// any script has come, and the live page takes its place. The site's folder is the one argument.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { JSDOM } from "jsdom";

const PATIENCE_MS = 60_000;
const MARK = '<div id="predrawn"></div>';

const site = process.argv[2];
const html = readFileSync(join(site, "index.html"), "utf8");
const read = (address) => readFileSync(join(site, new URL(address, "http://localhost/").pathname));
const bundled = (contents, resolveDir) =>
  buildSync({ stdin: { contents, resolveDir }, bundle: true, write: false, logLevel: "error", define: { "import.meta.url": '""' } })
    .outputFiles[0].text;

/** Neither a module script nor one with an address is run, so they are given below. */
const { window } = new JSDOM(html, { url: "http://localhost/", runScripts: "dangerously", pretendToBeVisual: true });
const { document } = window;
const run = (text) => document.head.append(Object.assign(document.createElement("script"), { text }));

/** The engine's worker, on this thread. */
class Worker {
  postMessage(data) {
    if (Array.isArray(data)) this.instance = window.Instance.create(data, () => undefined);
    else this.instance.then((instance) => this.onmessage({ data: instance.ask(data) }));
  }
  terminate() {}
}

Object.assign(window.performance, { getEntriesByType: () => [] });
Object.assign(window, { Worker, isSecureContext: false, TextDecoder, TextEncoder, fetch: async (address) => new Response(read(address)) });
// There is no layout here, and the editor only needs to be told so.
Object.assign(window.Range.prototype, { getClientRects: () => [], getBoundingClientRect: () => new window.DOMRect() });
run(bundled('import { Instance } from "./instance.ts"; window.Instance = Instance;', "web/host"));
run(read(document.querySelector("script[src]").getAttribute("src")).toString());
const glue = document.querySelector("link[rel=modulepreload]").getAttribute("href");
window.interfaceModule = read(document.querySelector("link[type='application/wasm']").getAttribute("href"));
run(bundled(`import { initSync } from "${glue}"; initSync({ module: new Uint8Array(window.interfaceModule) });`, site));

const begun = Date.now();
while (!document.querySelector(".app:not(.busy):has(.cm-line) .cell")) {
  if (Date.now() - begun > PATIENCE_MS) throw new Error(`the page drew no diagram: ${[...document.querySelectorAll(".notice, .status")].map((element) => element.textContent)}`);
  await sleep(50);
}

const app = document.querySelector(".app");
app.classList.add("busy");
for (const option of app.querySelectorAll("option")) option.toggleAttribute("selected", option.selected);
for (const box of app.querySelectorAll("[type=checkbox]")) box.toggleAttribute("checked", box.checked);
// What cannot be seen until something is clicked need not be sent.
for (const unseen of app.querySelectorAll(".sheet, .zones, option:not([selected])")) unseen.remove();
// The editor measures its lines to place their numbers, and here it could not.
for (const number of app.querySelectorAll(".cm-gutterElement:not(:first-child)")) number.removeAttribute("style");
const editorStyles = [...document.querySelectorAll("style")].filter((style) => style.textContent.includes(".cm-"));
const markup = editorStyles.map((style) => style.outerHTML).join("") + app.outerHTML.replaceAll("<!---->", "");

if (!html.includes(MARK)) throw new Error("index.html has no place for the drawing");
writeFileSync(join(site, "index.html"), html.replace(MARK, () => `<div id="predrawn" inert>${markup}</div>`));
window.close();
