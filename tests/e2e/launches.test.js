// Host code shows its launches, and each is drawn against its kernel.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, calloutShows, copiedExport, drop, editor, example, exported, paste, share, suite } from "./site.js";

const app = suite();
const verdicts = (page) => page.locator(".launch .verdict").allInnerTexts();
const related = (page, label) => editor(page, label).locator(".related").first().innerText();

const KERNELS = 'extern "C" __global__ void scale(float *data, float factor, int n) {}';
const host = (type) => `#include <cuda.h>
void run(CUmodule module, CUdeviceptr data, ${type} gain, int n) {
  CUfunction f;
  cuModuleGetFunction(&f, module, "scale");
  void *args[] = {&data, &gain, &n};
  cuLaunchKernel(f, 1, 1, 1, 64, 1, 1, 0, 0, args, NULL);
}`;

test("a CuPy script opens on its wrong launch, with what is sent above what is read", async () => {
  const page = await app.open();
  await example(page, "A CuPy script");
  await calloutShows(page, "Mismatch at p");
  assert.deepEqual(await verdicts(page), ["mismatch", "mismatch", "match"]);
  const kinds = await page.locator(".row").first().locator(".lane").evaluateAll((lanes) => lanes.map((lane) => lane.dataset.kind));
  assert.deepEqual([...new Set(kinds)], ["sent", "read"]);
  await page.locator(".sent .cell.different").first().hover();
  await editor(page).locator(".related", { hasText: /^params$/ }).waitFor();
  await editor(page).locator(".related", { hasText: "Params p" }).waitFor();

  assert.match(await copiedExport(page, /Markdown/), /Sent[^]*\| params\.\w+ \|[^]*\| p\.\w+ \|/);

  await page.locator(".launch").last().click();
  await calloutShows(page, "The launch sends what the kernel reads");
  await calloutShows(await app.open(new URL(await share(page)).hash), "The launch sends what the kernel reads");
});

test("a pasted script is known for Python", async () => {
  const page = await app.open();
  await paste(page, `import cupy\nk = cupy.RawKernel('${KERNELS}', 'scale')\nk((1,), (1,), (cupy.zeros(1), 1.5, cupy.int32(1)))`);
  await calloutShows(page, "Mismatch at factor");
});

test("a fix is applied by its button, and the match says what it did not check", async () => {
  const page = await app.open();
  await paste(page, `import cupy\nk = cupy.RawKernel('${KERNELS}', 'scale')\ndef run(data):\n    k((1,), (1,), (data, 1.5, 8))`);
  await calloutShows(page, "Mismatch at factor");
  await button(page, "Apply the fix").click();
  await calloutShows(page, "The launch sends what the kernel reads");
  await calloutShows(page, "Not checked: the kind of memory");
  assert.match(await editor(page).innerText(), /\(data, cupy\.float32\(1\.5\), 8\)/);
});

test("an OpenCL launch is linked to both of its files", async () => {
  const page = await app.open();
  await example(page, "clSetKernelArg");
  await calloutShows(page, "Mismatch at light");
  await page.locator(".read").getByRole("button", { name: /image/ }).first().hover();
  assert.match(await related(page, "Source of the kernel"), /image/);
  assert.match(await related(page, "Source"), /image/);
});

test("host code alone lists its launch, and is judged once its kernel is added", async () => {
  const page = await app.open();
  await paste(page, host("double"));
  assert.deepEqual(await verdicts(page), ["unknown"]);
  await drop(page, { "k.cu": KERNELS }, "add");
  await calloutShows(page, "Mismatch at factor");
  await paste(page, host("float"));
  assert.deepEqual(await verdicts(page), ["match"]);
});

test("the other views of a launch are of its kernel, and its exports hold the verdict", async () => {
  const page = await app.open();
  await drop(page, { "host.c": host("double"), "k.cu": KERNELS });
  await calloutShows(page, "Mismatch at factor");
  await button(page, "Pack").click();
  await page.locator("pre.code", { hasText: "float factor" }).waitFor();
  assert.equal(JSON.parse(await exported(page, /JSON/)).check.verdict, "mismatch");
  assert.match(await exported(page, /SVG/), /Mismatch at/);
  assert.match(await copiedExport(page, /Markdown/), /Mismatch at[^]*\| 8 \| 8 \| gain \| double \|[^]*\| 8 \| 4 \| factor \| float \|/);

  await button(page, "Decode").click();
  await page.locator("textarea.dump").fill("00 10 00 00 00 00 00 00  00 00 c0 3f  07 00 00 00");
  await page.locator(".read + .value .cell").first().waitFor();
  assert.deepEqual(await page.locator(".read + .value .cell").allInnerTexts(), ["0x1000", "1.5", "7"]);
});
