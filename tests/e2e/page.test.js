// The built site, used as a person would.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { example, launch, open, paste, serve, settled } from "./site.js";

let site, browser;
before(async () => ([site, browser] = await Promise.all([serve(), launch()])));
after(() => Promise.all([site.close(), browser.close()]));

const summary = (page) => page.locator(".summary").innerText();
const inspector = (page) => page.locator(".inspector p").innerText();
const cell = (page, name) => page.locator(".diagram").getByRole("button", { name });

test("it opens on a worked example, and asks nothing of any other host", async () => {
  const page = await open(browser, site.url);
  assert.match(await summary(page), /92 bytes/);
  const requested = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.name));
  assert.deepEqual(requested.filter((url) => !url.startsWith(site.url)), []);
});

test("pointing at a load lights its fields, its source and its instruction; a click pins it", async () => {
  const page = await open(browser, site.url);
  await cell(page, /^ld.param.v2.b32: offset 32/).click();
  await page.mouse.move(0, 0);
  assert.match(await inspector(page), /2 adjacent, aligned pieces/);
  assert.deepEqual(await page.locator(".field .cell.data.lit span:first-child").allInnerTexts(), ["x", "y"]);
  assert.equal(await page.locator(".related").innerText(), "float3 origin");
  assert.match(await page.locator(".line.lit").last().innerText(), /spawn_param_1\+16/);
  await page.keyboard.press("Escape");
  await page.locator(".cm-line", { hasText: "short kind" }).hover({ position: { x: 70, y: 8 } });
  await page.locator(".inspector", { hasText: "emitter.kind short, offset 44" }).waitFor();
});

test("the keyboard reaches every cell", async () => {
  const page = await open(browser, site.url);
  await page.getByRole("group", { name: /Byte diagram/ }).focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.match(await inspector(page), /^ld.param.b32 offset 0/);
});

test("the language follows the text, and half-typed text keeps the last diagram", async () => {
  const page = await open(browser, site.url);
  await paste(page, "declare amdgpu_kernel void @k(i32, i64)");
  assert.match(await summary(page), /272 bytes, or 16 without/);
  await page.keyboard.press("Backspace");
  await page.locator(".app.stale .squiggle.error").waitFor();
  assert.match(await summary(page), /272 bytes/);
});

test("advice, a missing type and a dead argument each take one step", async () => {
  const page = await open(browser, site.url);
  await page.getByRole("button", { name: "Apply" }).first().click();
  await page.locator(".summary", { hasText: "76 bytes" }).waitFor();
  await paste(page, "__global__ void k(int n, Gone g) {}");
  await page.getByLabel("Size of Gone").fill("24");
  await page.getByLabel("Alignment of Gone").fill("8");
  await page.keyboard.press("Enter");
  await page.locator(".summary", { hasText: "32 bytes" }).waitFor();
  await page.getByRole("button", { name: "unused" }).first().click();
  await page.locator(".line", { hasText: "[k_param_0]" }).waitFor({ state: "detached" });
  await page.getByRole("button", { name: "unused", pressed: true }).click();
  await page.locator(".line", { hasText: "[k_param_0]" }).waitFor();
  assert.equal(await page.getByRole("button", { name: "unused", pressed: true }).count(), 0);
});

test("a compiled file is compared with its source, on the chosen GPU", async () => {
  const page = await open(browser, site.url);
  await page.locator("input[type=file]").setInputFiles("examples/launcher.rs");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.locator(".second input[type=file]").setInputFiles("tests/recorded/binaries/zstd.o");
  await page.locator(".callout", { hasText: "First difference at byte 8" }).waitFor();
  await page.getByText("(f64) takes 8 bytes").waitFor();
  assert.deepEqual(await page.getByLabel("Target of side B").locator("option").allInnerTexts(), ["sm_100 (auto)", "sm_80", "sm_100"]);
  assert.equal(await page.locator(".cell.different").count(), 2);
});

test("dropped files include each other, in any encoding", async () => {
  const page = await open(browser, site.url);
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint16Array([..."\ufeffstruct P { double d[3]; };"].map((c) => c.charCodeAt(0)))], "p.h"));
    transfer.items.add(new File(['#include "lib/p.h"\r\n__global__ void k(P p) {}'], "k.cu"));
    return transfer;
  });
  await page.locator(".app").dispatchEvent("drop", { dataTransfer });
  await page.locator(".summary", { hasText: "24 bytes" }).waitFor();
});

test("a buffer's values, the host code and the other releases", async () => {
  const page = await open(browser, site.url);
  await example(page, "Read a launch buffer");
  assert.deepEqual(await page.locator(".value .cell").allInnerTexts(), ["0x7f3a4c200000", "1.5", "2"]);
  await page.getByRole("button", { name: "Pack", exact: true }).click();
  await page.locator("pre.code", { hasText: "#define FADE_ARGS_SIZE 13" }).waitFor();
  await page.getByRole("button", { name: "Releases" }).click();
  await page.locator(".callout", { hasText: "LLVM 20 differs" }).getByText("ld.param.f32").waitFor();
});

test("exports, in which names stay text", async () => {
  const page = await open(browser, site.url);
  await paste(page, 'declare ptx_kernel void @"<script>alert(1)</script>"(i32 %"<img src=x>")');
  assert.equal(await page.locator(".app script, .app img:not(.cm-widgetBuffer)").count(), 0);
  const choose = async (name) => {
    await page.getByText("Export", { exact: true }).click();
    await page.getByRole("button", { name }).click();
  };
  const download = async (name) => readFile(await (await Promise.all([page.waitForEvent("download"), choose(name)]))[0].path());
  assert.match(String(await download(/SVG/)), /&lt;script&gt;/);
  assert.equal(String((await download(/PNG/)).subarray(1, 4)), "PNG");
  assert.equal(JSON.parse(await download(/JSON/)).functions[0].size, 4);
  await choose(/llc/);
  await page.getByText("on the clipboard").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /store volatile[^]*PROBE\nllc-22 .*sm_90/);
});

test("huge arguments and huge modules keep the page small", async () => {
  const page = await open(browser, site.url);
  const nodes = () => page.evaluate(() => document.querySelectorAll("*").length);
  await paste(page, "declare ptx_kernel void @k([1000000 x i8])");
  await page.locator(".fold").click();
  await settled(page);
  assert.ok((await page.locator(".row").count()) > 30 && (await nodes()) < 6000);
  await paste(page, `declare ptx_kernel void @k({ ${Array(8000).fill("float").join(", ")} })`);
  assert.ok((await nodes()) < 6000);
  const buffer = Buffer.from(Array.from({ length: 10_000 }, (_, n) => `declare ptx_kernel void @kernel_${n}([${n + 1} x i8])\n`).join(""));
  await page.locator("input[type=file]").setInputFiles({ name: "large.ll", mimeType: "text/plain", buffer });
  await page.locator(".chooser summary", { hasText: "kernel_0" }).click();
  await page.getByLabel("Search the functions").fill("_9876");
  await page.getByRole("button", { name: "kernel_9876" }).click();
  await page.locator(".summary", { hasText: "9877 bytes" }).waitFor();
});

test("a panic in the worker leaves the text and a message", async () => {
  const page = await open(browser, site.url);
  // Until the address is written, the worker has a question of the page's own to come.
  await page.waitForURL(/#./);
  await page.workers()[0].evaluate(() => (self.onmessage = () => self.postMessage({ error: "RuntimeError: unreachable" })));
  await paste(page, "void fatal(i32)");
  await page.getByText("Your text is safe").waitFor();
  await paste(page, "void recovered(i32)");
  await page.locator("h2", { hasText: "recovered" }).waitFor();
});

test("keystrokes are answered on the page's thread, where a panic is as harmless", async () => {
  const page = await open(browser, site.url);
  await paste(page, "void k(i32)");
  // The first instance that is started for keystrokes traps.
  await page.addInitScript(() => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (module, imports) => {
      WebAssembly.instantiate = instantiate;
      const answer = () => {
        throw new WebAssembly.RuntimeError("trap");
      };
      return { module, instance: { exports: { ...(await instantiate(module, imports)).exports, answer } } };
    };
  });
  await page.reload();
  await settled(page);
  await page.locator(".cm-content").press("Home");
  for (let step = 0; step < "void k".length; step++) await page.keyboard.press("ArrowRight");
  const message = page.getByText("Your text is safe");
  for (let tries = 0; tries < 50 && !(await message.isVisible()); tries++) {
    await page.keyboard.press("x");
    await settled(page);
  }
  assert.match(await message.innerText(), /trap/);
  await page.keyboard.type("yz", { delay: 100 });
  await page.locator("h2", { hasText: /^kx+yz$/ }).waitFor();
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no violation in the ${colorScheme} theme`, async () => {
    const page = await open(browser, site.url, { colorScheme });
    const check = async () => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)), []);
    };
    await check();
    for (const title of ["The launcher sends", "The kernarg segment", "Out-argument"]) {
      await example(page, title);
      await check();
    }
    await page.setViewportSize({ width: 380, height: 700 });
    await page.getByText("Options", { exact: true }).click();
    await check();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  });
}
