// The three columns of the built site, used as a person would.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  button, calloutShows, copiedExport, drop, editor, example, exported, isFirefox, openMenu, paste, settled, suite,
  summaryShows, text,
} from "./site.js";

const app = suite();
const inspectorShows = (page, words) => page.locator(".inspector p", { hasText: words }).waitFor();
const cell = (page, name) => page.locator(".diagram").getByRole("button", { name });
const litFields = (page) => page.locator(".field .cell.data.lit span:first-child").allInnerTexts();

test("pointing at a load lights its fields, its source, its instruction and the ruler; a click pins it", async () => {
  const page = await app.openParticles();
  await summaryShows(page, "92 bytes");
  await cell(page, /^ld.param.v4.b32: offset 48/).click();
  await page.mouse.move(0, 0);
  await inspectorShows(page, "4 adjacent, aligned fields");
  assert.deepEqual(await litFields(page), ["x", "y", "z", "w"]);
  assert.equal(await page.locator(".related").innerText(), "float4 colour");
  assert.match(await page.locator(".line.lit").last().innerText(), /spawn_param_1\+32/);
  assert.deepEqual(await page.locator(".ruler .lit").allInnerTexts(), Array.from({ length: 16 }, (_, byte) => `${byte}`));
  await page.keyboard.press("Escape");
  await page.locator(".cm-line", { hasText: "short kind" }).hover({ position: { x: 70, y: 8 } });
  await inspectorShows(page, "emitter.kind short, offset 44");
});

test("the ruler and the IR light the diagram", async () => {
  const page = await app.openParticles();
  await page.locator(".ruler span").nth(2).hover();
  await page.locator(".arg .cell.lit", { hasText: "frame" }).waitFor();
  await button(page, "IR").click();
  await page.locator("button.line").last().hover();
  await page.locator(".arg .cell.lit", { hasText: "dt" }).waitFor();
});

test("the inspector keeps a name with a colon whole", async () => {
  const page = await app.open();
  await paste(page, 'declare ptx_kernel void @k(i32 %"a: b")');
  await page.locator(".arg .cell").hover();
  assert.equal(await page.locator(".inspector .subject").innerText(), "a: b");
});

test("the keyboard reaches every cell", async () => {
  const page = await app.open();
  await page.getByRole("group", { name: /Byte diagram/ }).focus();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await inspectorShows(page, /^ld.param.v4.b32 offset 0/);
});

test("the language follows the text, and half-typed text keeps the last diagram for a moment", async () => {
  const page = await app.open();
  await paste(page, "declare amdgpu_kernel void @k(i32, i64)");
  await summaryShows(page, "272 bytes, or 16 without");
  // The drawing is held only for a moment, so the page itself notes what it has when it turns grey.
  await page.locator(".app").evaluate((app) => {
    const note = () => app.querySelector(".status").textContent.includes("syntax error") && (window.held = app.querySelector(".summary").textContent);
    new MutationObserver(note).observe(app, { childList: true, subtree: true });
  });
  await page.keyboard.press("Backspace");
  await page.locator(".app:not(.stale) .empty", { hasText: "Nothing can be drawn until the errors" }).waitFor();
  assert.match(await page.evaluate(() => window.held), /272 bytes/);
  await page.locator(".squiggle.error").waitFor();
  await page.keyboard.type(")");
  await summaryShows(page, "272 bytes");
});

test("a double click applies advice once, and undo takes it back at once", async () => {
  const page = await app.openParticles();
  const before = await text(page);
  await button(page, "Apply").first().dblclick();
  await settled(page);
  await summaryShows(page, "76 bytes");
  await page.keyboard.press("ControlOrMeta+z");
  await summaryShows(page, "92 bytes");
  assert.equal(await text(page), before);
});

test("a parameter can be treated as unused, and as used again", async () => {
  const page = await app.openParticles();
  const load = page.locator(".line", { hasText: "[spawn_param_0]" });
  await page.getByLabel("Treat frame as unused").check();
  await load.waitFor({ state: "detached" });
  await button(page, "Remove Unused spawn:frame").click();
  await load.waitFor();
  assert.equal(await page.getByLabel("Treat frame as unused").isChecked(), false);
});

test("a buffer's values, the host code and the other releases", async () => {
  const page = await app.open();
  await example(page, "Read a launch buffer");
  assert.deepEqual(await page.locator(".value .cell").allInnerTexts(), ["0x7f3a4c200000", "1.5", "2"]);
  await button(page, "Pack").click();
  await page.locator("pre.code", { hasText: "#define FADE_ARGS_SIZE 13" }).waitFor();
  await button(page, "Releases").click();
  await page.locator(".callout", { hasText: "on show" }).locator(".removed", { hasText: "ld.param.f32" }).waitFor();
  await button(page, "Show LLVM 20").click();
  await button(page, "PTX").click();
  await page.locator(".line", { hasText: "ld.param.f32" }).waitFor();
});

test("in a comparison, Pack and Decode are for the kernel, and the exports hold both sides", async () => {
  const page = await app.open();
  await paste(page, 'extern "C" {\n    fn fade(gain: f64, mode: u8);\n}');
  await drop(page, { "fade.cu": "__global__ void fade(float gain, char mode) {}" }, "compare");
  await calloutShows(page, "First difference at byte 0");
  await button(page, "Pack").click();
  await page.locator("pre.code", { hasText: "float gain" }).waitFor();
  await button(page, "Decode").click();
  await page.locator("textarea.dump").fill("00 00 c0 3f 02");
  await page.locator(".values .value", { hasText: "1.5" }).waitFor();
  assert.deepEqual(await page.locator(".B + .value .cell").allInnerTexts(), ["1.5", "2"]);

  const { comparison, left, right } = JSON.parse(await exported(page, /JSON/));
  assert.deepEqual([comparison.verdict, left.language, right.language], ["mismatch", "rust", "cuda"]);
  assert.match(await exported(page, /SVG/), /First difference/);
  assert.match(await copiedExport(page, /Markdown/), /First difference[^]*\| f64 \|[^]*\| float \|/);
});

test("exports, in which names stay text", async () => {
  const page = await app.open();
  await paste(page, 'declare ptx_kernel void @"<script>alert(1)</script>"(i32 %"<img src=x>")');
  assert.equal(await page.locator(".app script, .app img:not(.cm-widgetBuffer)").count(), 0);
  assert.match(await exported(page, /SVG/), /&lt;script&gt;/);
  assert.equal((await exported(page, /PNG/)).slice(1, 4), "PNG");
  assert.equal(JSON.parse(await exported(page, /JSON/)).functions[0].size, 4);
  assert.match(await copiedExport(page, /llc/), /store volatile[^]*PROBE\nllc-22 .*sm_90/);
});

test("huge arguments keep the page small", async () => {
  const page = await app.open();
  const assertSmall = async () => assert.ok((await page.locator("*").count()) < 6000, "the page has too many elements");
  await paste(page, "declare ptx_kernel void @k([1000000 x i8])");
  await page.locator(".fold").click();
  await page.locator(".row").nth(30).waitFor();
  await assertSmall();
  await paste(page, `declare ptx_kernel void @k({ ${Array(8000).fill("float").join(", ")} })`);
  await assertSmall();
});

test("the function list is searched by keyboard, moves the editor, and forgets its search", async () => {
  const page = await app.open();
  await paste(page, Array.from({ length: 10_000 }, (_, n) => `declare ptx_kernel void @kernel_${n}([${n + 1} x i8])\n`).join(""));
  await openMenu(page, "kernel_0");
  await page.getByLabel("Search the functions").fill("_1876");
  await settled(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await summaryShows(page, "1877 bytes");
  await editor(page).getByText("@kernel_1876").waitFor();

  await openMenu(page, "kernel_1876");
  await page.getByLabel("Search the functions").fill("nothing");
  await paste(page, "declare void @one(i8)\ndeclare void @two(i8)");
  assert.equal(await page.locator(".chooser .choice").count(), 2);
});

test("a panic in the worker leaves the text and a message", { skip: isFirefox && "Playwright cannot reach its workers" }, async () => {
  const page = await app.open();
  await page.workers().at(-1).evaluate(() => (self.onmessage = () => self.postMessage({ error: "RuntimeError: unreachable" })));
  await paste(page, "void fatal(i32)");
  await page.getByText("Your text is safe").waitFor();
  await paste(page, "void recovered(i32)");
  await page.locator("h2", { hasText: "recovered" }).waitFor();
  assert.equal(await page.locator(".notice").count(), 0);
});

test("keystrokes are answered on the page's thread, where a panic is as harmless", async () => {
  const page = await app.open("", {});
  await paste(page, "__global__ void k(int n)");
  // The first keystroke that is answered on this thread traps.
  await page.addInitScript(() => {
    // Every answer is then quick, however busy the machine is.
    performance.now = () => 0;
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (module, imports) => {
      if (!imports.page || window.hasTrapped) return instantiate(module, imports);
      const answer = () => {
        window.hasTrapped = true;
        throw new WebAssembly.RuntimeError("trap");
      };
      return { exports: { ...(await instantiate(module, imports)).exports, answer } };
    };
  });
  await page.reload();
  await settled(page);
  await page.locator(".cm-content").press("Home");
  for (let step = 0; step < "__global__ void k".length; step++) await page.keyboard.press("ArrowRight");
  const message = page.getByText("Your text is safe");
  for (let tries = 0; tries < 50 && !(await message.isVisible()); tries++) {
    await page.keyboard.press("x");
    await settled(page);
  }
  assert.match(await message.innerText(), /trap/);
  await page.keyboard.type("yz", { delay: 100 });
  await page.locator("h2", { hasText: /^kx+yz$/ }).waitFor();
});
