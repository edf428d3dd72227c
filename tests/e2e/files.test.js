// A document is a visible set of files, and nothing out of sight changes its answer.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  append, button, calloutShows, chips, choose, chooseFolder, drop, editor, enter, example, fileTabs, isFirefox, openMenu, paste,
  recentTitles, share, suite, summaryShows, text,
} from "./site.js";

const app = suite();
const NEEDS_HEADER = '#include "lib/p.h"\n__global__ void k(P p) {}';
const HEADER = "struct P { double d[3]; };";

test("dropped files include each other, in any encoding", async () => {
  const page = await app.open();
  await drop(page, { "p.h": Buffer.from(`\ufeff${HEADER}`, "utf16le"), "k.cu": NEEDS_HEADER.replace("\n", "\r\n") });
  await summaryShows(page, "24 bytes");
  assert.deepEqual(await fileTabs(page), ["k.cu", "p.h"]);
});

test("the header that the page asked for is added, can be edited, and is linked to the diagram", async () => {
  const page = await app.open();
  await paste(page, NEEDS_HEADER);
  await button(page, "Paste lib/p.h").first().waitFor();
  await drop(page, { "p.h": HEADER });
  await summaryShows(page, "24 bytes");
  assert.equal(await text(page), NEEDS_HEADER);

  await button(page, "p.h").click();
  await paste(page, "struct P { int only; };");
  await summaryShows(page, "4 bytes");
  await page.locator(".diagram").getByRole("button", { name: /^p.only/ }).hover();
  await page.locator(".related", { hasText: "int only" }).waitFor();
});

test("a missing header can be pasted in place, and a removed file comes back", async () => {
  const page = await app.open();
  await paste(page, NEEDS_HEADER);
  await button(page, "Paste lib/p.h").first().click();
  await paste(page, HEADER);
  await summaryShows(page, "24 bytes");
  await button(page, "Remove p.h").click();
  await summaryShows(page, "size unknown");
  await button(page, "Undo").click();
  await summaryShows(page, "24 bytes");
});

test("a new file takes a name that no other has", async () => {
  const page = await app.open();
  await openMenu(page, "File");
  await enter(page, "Name of a new file", "first.cu");
  await page.getByText("There is a first.cu already").waitFor();
  await enter(page, "Name of a new file", "more.cu");
  assert.deepEqual(await fileTabs(page), ["first.cu", "more.cu"]);
});

test("a drop of several sources lists the kernels of all, and choosing one opens its file", async () => {
  const page = await app.open();
  await paste(page, "void mine(i8)");
  await drop(page, { "a.cu": "__global__ void first(int n) {}", "b.cl": "kernel void second(long n) {}" });
  await choose(page, "first", /second.*b\.cl/);
  assert.equal(await text(page), "kernel void second(long n) {}");
  assert.deepEqual(await recentTitles(page), ["a.cu and 1 more", "void mine(i8)"]);
});

test("a folder is opened with its paths, and without what cannot be read", async () => {
  const page = await app.open();
  await chooseFolder(page, { "app/k.cu": "__global__ void k(int n) {}", "app/notes.md": "", "app/.git/x.h": "" });
  await summaryShows(page, "4 bytes");
  assert.deepEqual(await recentTitles(page), ["app/k.cu"]);
});

const needsDevTools = { skip: isFirefox && "only Chromium can be made to drag a real folder" };
test("a dropped folder lists the kernels and launches of all of its files", needsDevTools, async (t) => {
  const root = await mkdtemp(join(tmpdir(), "argscope-"));
  t.after(() => rm(root, { recursive: true }));
  const files = {
    "host.c": await readFile("examples/launches/host.c"),
    "gpu/light.cl": await readFile("examples/launches/light.cl"),
    "gpu/k.cu": NEEDS_HEADER,
    "gpu/lib/p.h": HEADER,
    "notes.md": "",
    "node_modules/other.cu": "__global__ void other(int n) {}",
  };
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, "app", name)), { recursive: true });
    await writeFile(join(root, "app", name), content);
  }

  const page = await app.open();
  const devTools = await page.context().newCDPSession(page);
  const data = { items: [], files: [join(root, "app")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) await devTools.send("Input.dispatchDragEvent", { type, x: 720, y: 400, data });
  await calloutShows(page, "Mismatch at light");
  assert.deepEqual(await fileTabs(page), ["host.c", "k.cu", "light.cl", "p.h"]);
  await page.locator(".heading summary").click();
  await page.locator(".heading").getByRole("button", { name: /kernel in k\.cu/ }).click();
  await summaryShows(page, "24 bytes");
});

test("a source dropped with its compiled form, or with its launcher, is compared with it", async () => {
  const page = await app.open();
  const source = await readFile("examples/fade.cu");
  await drop(page, { "fade.o": await readFile("tests/recorded/binaries/zstd.o"), "fade.cu": source });
  await calloutShows(page, "The two sides agree");
  await drop(page, { "launcher.rs": await readFile("examples/launcher.rs"), "fade.cu": source });
  await calloutShows(page, "First difference at byte 8");
});

test("a drag shows where the file will land, and a binary for side B leaves side A alone", async () => {
  const page = await app.open();
  await drop(page, { "launcher.rs": await readFile("examples/launcher.rs") });
  await button(page, "launcher.rs").waitFor();
  await page.locator("[data-zone=compare]").evaluate((element) => {
    const event = new Event("dragover", { bubbles: true, cancelable: true });
    element.dispatchEvent(Object.assign(event, { dataTransfer: { types: ["Files"] } }));
  });
  await page.locator(".zone.chosen", { hasText: "Compare, as side B" }).waitFor();
  await drop(page, { "fade.o": await readFile("tests/recorded/binaries/zstd.o") }, "compare");
  await calloutShows(page, "First difference at byte 8");
  assert.match(await text(page), /extern "C"/);
  const targets = await page.getByLabel("Target of side B").locator("option").allInnerTexts();
  assert.deepEqual(targets, ["sm_100 (auto)", "sm_80", "sm_100"]);
});

test("Share names what the link holds", async () => {
  const page = await app.open();
  await drop(page, { "k.cu": NEEDS_HEADER, "p.h": HEADER });
  await summaryShows(page, "24 bytes");
  await share(page);
  assert.match(await page.locator(".notice").innerText(), /It holds k\.cu, p\.h and the options\./);
  await append(page, " ");
  await page.locator(".notice").waitFor({ state: "detached" });
});

test("an example's options and buffer are chips, and do not outlive its text", async () => {
  const page = await app.open();
  await example(page, "Kernarg preload");
  assert.deepEqual(await chips(page), ["8"]);
  await paste(page, "__global__ void k(int n) {}");
  assert.deepEqual(await chips(page), []);

  await example(page, "Read a launch buffer");
  await button(page, /^Remove Buffer/).click();
  await page.locator(".value .cell").first().waitFor({ state: "detached" });
  await button(page, "Undo").click();
  await page.locator(".value .cell").first().waitFor();
});

test("a size is refused at its field, and once taken is a chip and a stated assumption", async () => {
  const page = await app.open();
  await paste(page, "struct Outer { char c; Gone g; };\n__global__ void k(Outer o) {}");
  await page.getByLabel("Size of Gone in bytes").fill("12");
  await enter(page, "Alignment of Gone in bytes", "8");
  await page.getByRole("alert").getByText("12 is not a multiple of 8").waitFor();
  assert.deepEqual(await chips(page), []);

  await enter(page, "Size of Gone in bytes", "24");
  await summaryShows(page, "32 bytes");
  await calloutShows(page, /This assumes that.*Gone/);
  assert.equal(await page.locator(".load .cell").count(), 0);
  await button(page, "Remove Assumed type Gone=24:8").click();
  await summaryShows(page, "size unknown");
});

test("a missing macro and template arguments are supplied in place", async () => {
  const page = await app.open();
  await paste(page, "struct S { int a[COUNT]; };\n__global__ void k(S s) {}");
  await enter(page, "Value of COUNT", "5");
  await summaryShows(page, "20 bytes");
  await paste(page, "template <class T> __global__ void k(T a, T b) {}");
  await enter(page, "Template arguments of k", "double");
  await summaryShows(page, "16 bytes");
});

test("a switch is a toggle", async () => {
  const page = await app.open();
  await paste(page, "#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n__global__ void k(real x) {}");
  await button(page, /^Define\s*WIDE/).click();
  await summaryShows(page, "8 bytes");
  await button(page, "Remove Macro WIDE").click();
  await summaryShows(page, "4 bytes");
});

test("a bad option is refused on Enter", async () => {
  const page = await app.open();
  await example(page, "The kernarg segment");
  await openMenu(page, "Options");
  await enter(page, "Preload count", "many");
  await page.getByRole("alert").getByText("Give a number of arguments").waitFor();
  await enter(page, "Preload count", "2");
  assert.deepEqual(await chips(page), ["2"]);
});

test("with the same text, a macro set on side A reaches side B", async () => {
  const page = await app.open();
  await paste(page, "#ifndef N\n#define N 1\n#endif\nstruct S { int a[N]; };\n__global__ void k(S s) {}");
  await button(page, "Compare").click();
  await openMenu(page, "Options");
  await enter(page, "Macro", "N=4");
  assert.deepEqual(await page.locator(".second .chip .value").allInnerTexts(), ["N=4"]);
  await calloutShows(page, "The two sides agree");
});

test("a partner chosen by hand is a chip, and goes with its function; unpaired kernels are shown", async () => {
  const page = await app.open();
  const kernel = (name, type) => `__global__ void ${name}(${type} x) {}\n`;
  await paste(page, kernel("one", "int") + kernel("two", "double") + kernel("mine", "char"));
  await drop(page, { "b.cu": kernel("one", "int") + kernel("two", "double") + kernel("theirs", "short") }, "compare");
  await button(page, "mine: only on A").waitFor();
  await button(page, "theirs: only on B").click();
  await calloutShows(page, "Nothing on side A goes with theirs");
  await summaryShows(page, "2 bytes");
  assert.equal(await page.locator(".lane.A, .callout.error").count(), 0);

  await page.locator(".second .chooser summary").click();
  await page.locator(".second").getByRole("button", { name: /^theirs/ }).click();
  await calloutShows(page, "First difference");
  await button(page, "Remove Paired with theirs").waitFor();

  await page.locator(".heading summary").click();
  await page.locator(".heading").getByRole("button", { name: /^two/ }).click();
  await calloutShows(page, "This pair agrees");
  await button(page, "mine: only on A").click();
  await calloutShows(page, "No partner");
  assert.equal(await editor(page, "Source of side B").count(), 1);
});
