// The user's own compiled code in the listing's place, and a listing that follows the body.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  button, chips, copiedExport, drop, example, exported, open, paste, settled, share, suite, summaryShows,
} from "./site.js";

const app = suite();
const read = (name) => readFileSync(`examples/annotate/${name}`, "utf8");
const line = (page, words) => page.locator(".listing .line", { hasText: words });
const basisShows = (page, words) => page.locator(".basis p", { hasText: words }).waitFor();
const fieldCell = (page, style, name) => page.locator(`.field .cell.${style}`, { hasText: name }).first();

test("a line of SASS, its bytes and its source light each other, and unread fields are grey", async () => {
  const page = await app.open();
  await example(page, "What is c[0x0][0x224]?");
  await line(page, "c[0x0][0x224]").hover();
  await fieldCell(page, "lit", "dt").waitFor();
  assert.equal(await page.locator(".related").innerText(), "float dt");
  await fieldCell(page, "unread", "seed").waitFor();
  assert.equal(await page.locator(".row .offset").first().innerText(), "0x210");

  await fieldCell(page, "data", "drag").hover();
  assert.match(await page.locator(".line.lit").innerText(), /c\[0x0\]\[0x228\].*p\.drag/);
});

test("pasted code is placed, and named once its source is pasted too", async () => {
  const page = await app.open();
  await paste(page, read("step.sass"));
  await line(page, "bytes 20 to 23 of the arguments").waitFor();
  await button(page, "Paste its source").click();
  await paste(page, read("step.cu"));
  await line(page, /c\[0x0\]\[0x224\].*p\.dt/).waitFor();
});

test("code that is dropped with its source travels in a link and in each export", async () => {
  const page = await app.open();
  await drop(page, { "step.cu": read("step.cu"), "step.s": read("step.s") });
  await basisShows(page, "your own GCN");
  const shared = await open(app.browser, await share(page));
  await line(shared, /s_load_dwordx2.*p\.dt, p\.drag/).waitFor();

  const { annotation } = JSON.parse(await exported(shared, /JSON/));
  assert.ok(annotation.functions[0].unread.includes("p.seed"));
  assert.match(await copiedExport(shared, /Markdown/), /s_load_dwordx2.*p\.dt, p\.drag/);
  assert.match(await exported(shared, /SVG/), /s_load_dword/);
});

test("the listing follows the body, a switch lists every field, and one field can be marked", async () => {
  const page = await app.open();
  await paste(page, "struct P { int a; double b; int *out; };\n__global__ void k(P p) { *p.out = p.a; }");
  await summaryShows(page, "24 bytes");
  await basisShows(page, "that the body may read");
  assert.equal(await line(page, "ld.param").count(), 2);

  await page.getByLabel("List every field").check();
  await basisShows(page, "whatever the body reads");
  await line(page, "k_param_0+8").waitFor();

  await fieldCell(page, "data", /^a/).click();
  await button(page, "Treat as unused").click();
  await settled(page);
  await basisShows(page, "marked unused");
  assert.ok((await chips(page)).includes("k:p.a"));
  assert.equal(await line(page, "k_param_0]").count(), 0);
});
