// Undo gives back the whole document, and the recent documents lose nothing unasked.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  append, button, chips, choose, drop, editor, enter, example, fileTabs, holdsUpLeaving, newTab, openMenu, paste,
  recentTitles, reload, settled, suite, summaryShows, text, titleShows, until,
} from "./site.js";

const app = suite();
const PROJECT = { "k.cu": '#include "p.h"\n__global__ void k(P p) {}', "p.h": "struct P { double d[3]; };" };
const stored = (page) => page.evaluate(() => JSON.stringify(localStorage));

async function press(page, key) {
  await editor(page).press(key);
  await settled(page);
}

async function nextVisit(page) {
  const context = page.context();
  await page.close();
  return newTab(context, app.site.url);
}

test("undo of a paste restores the name, the function and the chips, and the paste does not open again", async () => {
  const page = await app.open();
  await drop(page, { "mine.cu": "__global__ void one(int a) {}\n__global__ void two(int a, int b) {}" });
  await choose(page, "one", /^two/);
  await page.getByLabel("Treat b as unused").check();
  await paste(page, "void pasted(i8)");
  assert.deepEqual([await fileTabs(page), await chips(page)], [["untitled"], []]);

  await press(page, "ControlOrMeta+z");
  await titleShows(page, "two");
  assert.deepEqual([await fileTabs(page), await chips(page)], [["mine.cu"], ["two:b"]]);
  assert.deepEqual(await recentTitles(page), ["mine.cu"]);
  await press(page, "ControlOrMeta+Shift+z");
  await titleShows(page, "pasted");
  await press(page, "ControlOrMeta+z");
  await titleShows(await nextVisit(page), "two");
});

test("undo of a paste over an example restores its other files, and leaves nothing saved", async () => {
  const page = await app.open();
  await example(page, "clSetKernelArg");
  await paste(page, "void pasted(i8)");
  await press(page, "ControlOrMeta+z");
  assert.deepEqual(await fileTabs(page), ["host.c", "light.cl"]);
  await titleShows(await nextVisit(page), "draw");
});

test("a paste over the first tab of several keeps the name that the others include", async () => {
  const page = await app.open();
  await drop(page, { "p.h": PROJECT["p.h"] });
  await button(page, "p.h").waitFor();
  await drop(page, { "k.cu": PROJECT["k.cu"] }, "add");
  await titleShows(page, "k");
  await paste(page, "struct P { int only; };");
  await summaryShows(page, /kernel\s*4 bytes/);
  assert.deepEqual(await fileTabs(page), ["p.h", "k.cu"]);
  assert.deepEqual(await recentTitles(page), ["p.h and 1 more", "p.h and 1 more, earlier"]);
});

test("a removal that was undone does not open on the next visit", async () => {
  const page = await app.open();
  await drop(page, PROJECT);
  await button(page, "Remove p.h").click();
  await button(page, "Undo").click();
  await summaryShows(page, "24 bytes");
  assert.deepEqual(await fileTabs(await nextVisit(page)), ["k.cu", "p.h"]);
});

test("what is typed in a 10 MB module is saved, or holds up leaving, before any pause", async () => {
  const page = await app.open();
  await paste(page, `declare void @big(i8)\n${`; ${"x".repeat(997)}\n`.repeat(10_000)}; end`);
  await page.waitForFunction(() => Object.values(localStorage).some((entry) => entry.includes('"base"')));
  // With edits at both ends, what has changed is too much for local storage.
  await editor(page).press("ControlOrMeta+Home");
  await page.keyboard.type(" ");
  await append(page, " last words");
  const isSaved = async () => (await stored(page)).includes("last words") || !(await holdsUpLeaving(page));
  await until(isSaved);
  await reload(page);
  await editor(page).press("ControlOrMeta+End");
  await editor(page).getByText("last words").waitFor();
});

test("of two quick Backs the second wins, however slowly the first document is read", async () => {
  const page = await app.open();
  for (const name of ["first", "second", "third"]) await paste(page, `void ${name}(i8)`);
  await page.evaluate(async () => {
    const { Recent } = window.argscopeHost;
    const { open } = Recent;
    let goOn;
    const secondIsOpen = new Promise((resolve) => (goOn = resolve));
    Recent.open = (id) => {
      Recent.open = (id) => open(id).finally(goOn);
      history.back();
      return (window.slow = secondIsOpen.then(() => open(id)));
    };
    history.back();
    await secondIsOpen;
    await window.slow;
  });
  await titleShows(page, "first");
  await settled(page);
  assert.equal(await text(page), "void first(i8)");
  await page.evaluate(() => history.forward());
  await titleShows(page, "second");
});

test("with storage full, an edited document stays in the tab until there is room", async () => {
  const page = await app.open();
  await paste(page, "void spare(i8)");
  await paste(page, "void mine(i8)");
  await page.evaluate(() => {
    const { setItem, removeItem } = Storage.prototype;
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
    Storage.prototype.removeItem = function (key) {
      Object.assign(Storage.prototype, { setItem, removeItem });
      this.removeItem(key);
    };
  });
  await append(page, " ; edited");
  await example(page, "A million bytes");
  await page.getByText("would not store your text").waitFor();
  assert.equal(await holdsUpLeaving(page), true);
  await choose(page, "Open", /^void mine.*not stored/);
  assert.equal(await text(page), "void mine(i8) ; edited");

  await openMenu(page, "Open");
  await button(page, "Delete void spare(i8)").click();
  await page.getByText("would not store your text").waitFor({ state: "detached" });
  assert.match(await stored(page), /edited/);
});

test("scratch pastes push out each other, and never a project or what was named", async () => {
  const page = await app.open();
  await drop(page, PROJECT);
  await summaryShows(page, "24 bytes");
  await choose(page, "Open", "New document");
  await paste(page, "void named(i8)");
  await openMenu(page, "Open");
  await button(page, "Rename void named(i8)").click();
  await enter(page, "New name for void named(i8)", "My signature");
  await page.keyboard.press("Escape");
  await append(page, " ; the name outlasts an edit");
  for (let count = 0; count < 34; count++) await paste(page, `void scratch${count}(i8)`);
  const titles = await recentTitles(page);
  assert.deepEqual(titles.slice(-2), ["My signature", "k.cu and 1 more"]);
  assert.equal(titles.includes("void scratch0(i8)"), false);
});

test("a deleted document leaves storage, the screen and the address, and can be had back at once", async () => {
  const page = await app.open();
  await paste(page, "void secret(i8)");
  await openMenu(page, "Open");
  await button(page, "Delete void secret(i8)").click();
  await page.getByText("was deleted").waitFor();
  await settled(page);
  assert.doesNotMatch(await stored(page), /secret/);
  assert.equal(await text(await app.open(new URL(page.url()).hash)), "");
  await page.bringToFront();
  await page.keyboard.press("Escape");
  await button(page, "Undo").click();
  await titleShows(page, "secret");
});
