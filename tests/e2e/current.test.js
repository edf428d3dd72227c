// What is on the screen is the answer for the document as it is, or says that it is not.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  append, button, calloutShows, chips, copiedExport, drop, editor, enter, example, exported, isFirefox, open, openMenu,
  paste, pasteAtCursor, serve, settled, stallingSite, suite, summaryShows, titleShows,
} from "./site.js";

const app = suite();
const picked = (page, label) => page.getByLabel(label, { exact: true }).evaluate((select) => select.selectedOptions[0].text);
const statusShows = (page, words) => page.locator(".app.stale .status span", { hasText: words }).waitFor();
const shownLaunch = (page, words) => page.locator(".launch[aria-pressed=true]", { hasText: words }).waitFor();
const SCRIPT = readFileSync("examples/launches/simulate.py", "utf8");

test("while a part of the engine stalls, the old drawing is dimmed or gone, and the next document does not wait", async (t) => {
  const site = await serve();
  t.after(site.close);
  // A byte now and then keeps the download from being given up, however slow the machine is.
  site.intercept = (request, response) => {
    if (!/engine-python/.test(request.url)) return site.answer(request, response);
    response.writeHead(200, { "content-type": "application/wasm" });
    const trickle = setInterval(() => response.write("0"), 1000);
    response.on("close", () => clearInterval(trickle));
  };
  const page = await open(app.browser, site.url);
  await button(page, "Pack").click();
  await statusShows(page, "Fetching");
  assert.notEqual(await page.locator(".cell").count(), 0);

  await drop(page, { "run.py": SCRIPT });
  await button(page, "run.py").waitFor();
  await page.locator(".cell").first().waitFor({ state: "detached" });
  await statusShows(page, "Fetching");

  await example(page, "Which loads merge");
  await titleShows(page, "f");
  assert.equal(await page.locator(".stale, .notice").count(), 0);
});

test("a download that fails is not blamed on the input, and one that hangs is given up", async (t) => {
  const site = await stallingSite(t, /engine-compare/);
  const page = await open(app.browser, site.url);
  await drop(page, { "fade.o": readFileSync("tests/recorded/binaries/zstd.o") });
  await page.getByText("could not be fetched (the server stopped answering)").waitFor();
  assert.doesNotMatch(await page.locator(".notice").innerText(), /could not be read/);
});

const needsWorkers = { skip: isFirefox && "Playwright cannot reach its workers" };
test("slow work shows its progress in place of the last verdicts, and an edit cancels it", needsWorkers, async () => {
  const page = await app.open();
  await paste(page, SCRIPT);
  await page.workers().at(-1).evaluate(() => (self.onmessage = () => self.postMessage({ done: 3, total: 40 })));
  await drop(page, { "slow.ll": "declare void @slow(i8)" });
  await statusShows(page, "3 of 40 files");
  await page.locator(".launch").first().waitFor({ state: "detached" });
  await append(page, " ");
  await titleShows(page, "slow");
});

test("a syntax error elsewhere does not keep the page grey", async () => {
  const page = await app.open();
  await paste(page, "declare void @gone(i8)\ndeclare void @stays(i16)\ndeclare void @broken(flaot)");
  await editor(page).press("ControlOrMeta+Home");
  await page.keyboard.press("Shift+ArrowDown");
  await page.keyboard.type("\n\n");
  await titleShows(page, "stays");
  await page.locator(".app:not(.stale) .squiggle.error").waitFor();
});

test("a launch stays on show when another is added above it", async () => {
  const page = await app.open();
  await paste(page, SCRIPT);
  await page.locator(".launch", { hasText: "scale" }).click();
  await shownLaunch(page, "line 28");
  await editor(page).getByText("params = np.array").click();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
  await pasteAtCursor(page, "\nclear((1,), (1,), (x, np.int32(1)))\n");
  await shownLaunch(page, "line 30");
  await titleShows(page, "scale");
});

test("one launch that matches is not green while others do not, and the exports list them all", async () => {
  const page = await app.open();
  await paste(page, SCRIPT);
  await page.locator(".launch", { hasText: "clear" }).click();
  await calloutShows(page, /Not all launches match\s*2 mismatch, 1 match/);
  assert.equal(await page.locator(".callout.good").count(), 0);
  assert.match(await copiedExport(page, /Markdown/), /- mismatch\W+advance[^]*- mismatch\W+scale/);
  assert.match(await exported(page, /SVG/), /mismatch: .?advance/);

  await button(page, "Compare").click();
  await calloutShows(page, "Not all launches of side A match");
  assert.equal(await page.locator(".callout.good").count(), 0);
  assert.equal(JSON.parse(await exported(page, /JSON/)).check.verdict, "mismatch");
});

test("the export of a pair that agrees names the pairs that do not", async () => {
  const page = await app.open();
  const kernels = (type) => `__global__ void same(int a) {}\n__global__ void other(${type} a) {}`;
  await paste(page, kernels("int"));
  await drop(page, { "b.cu": kernels("double") }, "compare");
  await calloutShows(page, "First difference");
  await editor(page).getByText("same").click();
  await calloutShows(page, "This pair agrees");
  assert.match(await copiedExport(page, /Markdown/), /- mismatch\W+other/);
});

test("the pickers show what is in force for a C host and an OpenCL launch", async () => {
  const page = await app.open();
  await example(page, "clSetKernelArg");
  assert.equal(await picked(page, "Language"), "C host code (auto)");
  await page.getByLabel("Target", { exact: true }).selectOption("sm_90");
  await settled(page);
  assert.equal(await picked(page, "Target"), "gfx942 (not sm_90)");
});

const FATBIN = { "fade.fatbin": readFileSync("tests/recorded/binaries/lz4.fatbin") };

test("a fatbin with two targets is drawn for the one that is picked", async () => {
  const page = await app.open();
  await drop(page, FATBIN);
  await button(page, "fade.fatbin").waitFor();
  await settled(page);
  await page.locator(".chooser summary").click();
  await button(page, /mapped/).click();
  const target = page.getByLabel("Target", { exact: true });
  assert.deepEqual(await target.locator("option:not([value=''])").allTextContents(), ["sm_80", "sm_100"]);
  // The map is aligned to 64 in the constant bank, where each GPU starts the parameters at another address.
  for (const [gpu, size] of [["sm_80", "96 bytes"], ["sm_100", "128 bytes"]]) {
    await target.selectOption(gpu);
    await summaryShows(page, size);
    assert.equal(await picked(page, "Target"), gpu);
  }
});

test("a fatbin that is compared with its source follows the source's target", async () => {
  const page = await app.open();
  await drop(page, { "fade.cu": readFileSync("tests/inputs/compiled.cu"), ...FATBIN });
  await page.getByLabel("Target of side B").waitFor();
  for (const gpu of ["sm_80", "sm_100"]) {
    await page.getByLabel("Target", { exact: true }).selectOption(gpu);
    await settled(page);
    assert.equal(await picked(page, "Target of side B"), `${gpu} (auto)`);
    await page.locator(".callout.good").waitFor();
  }
});

test("a release that lacks the chosen GPU has a stand-in only while it is on show", async () => {
  const page = await app.open();
  await page.getByLabel("Target", { exact: true }).selectOption("sm_100");
  await button(page, "Releases").click();
  await button(page, /^Show LLVM/).last().click();
  await page.locator(".chip", { hasText: "until a release knows sm_100" }).waitFor();
  await page.getByLabel("LLVM release", { exact: true }).selectOption("22");
  await settled(page);
  assert.deepEqual(await chips(page), ["sm_100"]);
});

test("a bad template argument or type is refused at its field", async () => {
  const page = await app.open();
  await paste(page, "template <class T> __global__ void k(T a, T b) {}");
  await enter(page, "Template arguments of k", "flaot");
  await page.getByRole("alert").getByText("is not defined").waitFor();
  await openMenu(page, "Options");
  await enter(page, "Instance or type", "k<int, 3>");
  await page.locator(".options .refusal:not(:empty)").waitFor();
  assert.deepEqual(await chips(page), []);
  await enter(page, "Instance or type", "k<short>");
  await summaryShows(page, "4 bytes");
});
