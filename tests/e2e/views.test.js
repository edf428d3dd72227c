// Advice gives equivalent code, and every other view agrees with the diagram.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, copiedExport, drop, example, openMenu, paste, settled, suite, summaryShows, text } from "./site.js";

const app = suite();
const withKernel = (definition) => `${definition}\n__global__ void k(S s) {}`;

async function decoded(page, dump) {
  await page.locator("textarea.dump").fill(dump);
  await settled(page);
  return page.locator(".values .value").allInnerTexts();
}

test("Apply moves comments with their members", async () => {
  const page = await app.open();
  await paste(page, withKernel("struct S {\n  char a; // first\n  double d;\n  char b; // last\n};"));
  await button(page, "Apply").first().click();
  await summaryShows(page, "16 bytes");
  assert.equal(await text(page), withKernel("struct S {\n  double d;\n  char a; // first\n  char b; // last\n};"));
});

test("Apply is not offered where the code would change its meaning", async () => {
  const page = await app.open();
  const texts = [
    withKernel("struct S { char a;\n#ifndef NARROW\ndouble d;\n#endif\nchar b; };"),
    withKernel("struct S { char a; private: double d; char b; };"),
    withKernel("struct S { char a; double d; char b; }; S s = { 1, 2, 3 };"),
    "__global__ void k(int a, int *p, int b, int *q = nullptr) {}",
  ];
  for (const pasted of texts) {
    await paste(page, pasted);
    assert.equal(await page.locator(".problems li", { hasText: "in the order" }).count(), 1, pasted);
    assert.equal(await button(page, "Apply").count(), 0, pasted);
  }
});

test("a launch in another tab stops Apply, and is named", async () => {
  const page = await app.open();
  await drop(page, { "k.cu": "__global__ void k(int a, int *p, int b, int *q) {}" });
  await button(page, "Apply").waitFor();
  await drop(page, { "run.cu": "void run(int *p) {\n  k<<<1, 1>>>(1, p, 2, p);\n}" }, "add");
  await page.locator(".problems li", { hasText: /in the order p, q, a, b[^]*line 2 of run.cu/ }).waitFor();
  assert.equal(await button(page, "Apply").count(), 0);
});

test("recursion that passes between the parts of the engine ends at a limit, and not at the end of the stack", async () => {
  const page = await app.open();
  const count = "template <int N> struct Count { static constexpr int value = 1 + Count<N - 1>::value; };";
  const depth = "constexpr int depth(int n) { if (n == 0) return 1; return depth(n - 1); }";
  for (const length of [`${count} const int length = Count<5>::value;`, `${depth} const int length = depth(100000);`]) {
    await paste(page, `${length}\nstruct S { char text[length]; };\n__global__ void k(S s) {}`);
    await page.locator(".problems", { hasText: "limit" }).waitFor();
    assert.equal(await page.locator(".notice").count(), 0);
  }
});

test("Decode reads halves, and each form of xxd", async () => {
  const page = await app.open();
  await paste(page, "#include <cuda_fp16.h>\n__global__ void k(__half h, short s, int n) {}");
  await button(page, "Decode").click();
  const expected = ["1.5", "14910", "124"];
  assert.deepEqual(await decoded(page, "00000000: 003e 3e3a 7c00 0000                      .>>:|..."), expected);
  assert.deepEqual(await decoded(page, "00000000: 3a3e3e00 0000007c                    .>>:|..."), expected);
});

test("Pack keeps a member in another's tail padding, and renames what C reserves", async () => {
  const page = await app.open();
  const base = "struct Base { Base(); int i; char c; };";
  await paste(page, withKernel(`${base}\nstruct S : Base { char tucked; int SIZE_MAX; };`));
  await button(page, "Pack").click();
  const code = await page.locator("pre.code").innerText();
  assert.match(code, /tucked;/);
  assert.doesNotMatch(code, /\bSIZE_MAX;/);
});

test("without an OS, the summary counts the driver's bytes, and not as padding", async () => {
  const page = await app.open();
  await paste(page, "declare amdgpu_kernel void @k(i32, i32)");
  await openMenu(page, "Options");
  await page.getByLabel("OS", { exact: true }).selectOption("none");
  await page.locator(".cell", { hasText: "driver" }).first().waitFor();
  await summaryShows(page, "300 bytes");
  assert.doesNotMatch(await page.locator(".summary").innerText(), /36 bytes of padding/);
});

test("a listing says that it leaves out repeats", async () => {
  const page = await app.open();
  await example(page, "A million bytes");
  assert.match(await page.locator(".listing").innerText(), /repeat/);
});

test("the llc script has the opt step of an out-argument rewrite", async () => {
  const page = await app.open();
  await example(page, "Out-argument rewriting");
  assert.match(await copiedExport(page, /llc/), /\nopt-22 .*rewrite-out-arguments[^]*llc-22 /);
});
