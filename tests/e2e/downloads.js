// What a visitor's browser must fetch before it can draw the first diagram. Run by itself, as `cargo xtask bench` does,
// it prints the kilobytes after brotli for each way in.

import { readFileSync } from "node:fs";
import { brotliCompressSync } from "node:zlib";
import { fragmentOf, launch, newProfile, serve, until } from "./site.js";

const linkTo = (name) => fragmentOf({ main: { request: { name, text: readFileSync(`examples/${name}`, "utf8") } } });

/** `later` is what the diagram must not wait for. The server withholds it. */
export const WAYS_IN = {
  front: { fragment: "", later: /\.(js|wasm)$/ },
  ir: { fragment: linkTo("vectorize.ll"), later: /editor-|engine-(advice|c|cxx|floats)-|sw\.js/ },
  cuda: { fragment: linkTo("particles.cu"), later: /editor-|engine-(advice|cxx|floats)-|sw\.js/ },
  cupy: { fragment: linkTo("launches/simulate.py"), later: /editor-|sw\.js/ },
};

/** The names of the files that were served. */
export async function filesBeforeDiagram(browser, { fragment, later }) {
  const site = await serve();
  const served = new Set();
  site.intercept = (request, response) => {
    if (later.test(request.url)) return;
    served.add(request.url.split("/").at(-1) || "index.html");
    site.answer(request, response);
  };
  const context = await newProfile(browser);
  try {
    const page = await context.newPage();
    // A deferred script that never comes holds up the load, so only the diagram is waited for.
    page.goto(site.url + fragment).catch(() => undefined);
    await page.locator(".cell").first().waitFor({ timeout: 60_000 });
    await until(() => page.evaluate(() => [...document.querySelectorAll("link[rel=stylesheet]")].every((link) => link.sheet)));
    return [...served];
  } finally {
    await context.close();
    site.close();
  }
}

if (process.argv[1] === import.meta.filename) {
  const browser = await launch();
  for (const [name, way] of Object.entries(WAYS_IN)) {
    const sizes = (await filesBeforeDiagram(browser, way)).map((file) => brotliCompressSync(readFileSync(`dist/${file}`)).length);
    console.log(name, sizes.reduce((sum, size) => sum + size) / 1000);
  }
  await browser.close();
}
