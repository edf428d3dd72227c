// The user's text is never lost: links, recent documents, tabs, reloads and Back.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import {
  append, button, choose, documentOf, drop, editor, example, fragmentOf, holdsUpLeaving, newTab, paste, recentTitles, reload, settled, share, suite, summaryShows,
  text,
} from "./site.js";

const app = suite();
const jsonLines = async (path) => (await readFile(path, "utf8")).trim().split("\n").map((line) => JSON.parse(line));
const links = await jsonLines("tests/permalinks/v1.jsonl");
const secondTab = (page, fragment = "") => newTab(page.context(), app.site.url + fragment);
const showsText = (page, words) => editor(page).getByText(words).waitFor();

/** A declaration, then comments up to about this many characters. */
const long = (name, length) => `void ${name}(i8)\n${`; ${"x".repeat(997)}\n`.repeat(length / 1000)}; end`;

async function lastLine(page) {
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await showsText(page, "; end");
  return editor(page).locator(".cm-line").last().innerText();
}

/** A profile that has these keys in local storage, and has never opened the page. */
async function withStorage(entries) {
  const page = await app.open();
  await page.evaluate((entries) => Object.assign(localStorage, entries), entries);
  return page;
}

test("Share copies a link that opens the same text, options and tab elsewhere", async () => {
  const page = await app.open();
  await paste(page, "void shared(i32)");
  await page.getByLabel("LLVM release", { exact: true }).selectOption("20");
  await button(page, "IR").click();
  const link = await share(page);
  for (const ending of ["", ".", ")", ">", '"']) {
    const other = await app.open(new URL(link).hash + ending);
    assert.equal(await text(other), "void shared(i32)");
    assert.equal(await other.getByLabel("LLVM release", { exact: true }).inputValue(), "20");
    assert.equal(await button(other, "IR").getAttribute("aria-pressed"), "true");
  }
});

test("version 1 links open", async () => {
  for (const { link, document } of links) {
    const page = await app.open(`#${link}`);
    assert.equal((await text(page)).split("\n")[0], document.main.request.text.split("\n")[0]);
    await page.locator(".cell").first().waitFor();
  }
});

test("a link opens with the mark that followed it in a message", async () => {
  const [{ link, document }] = links;
  for (const mark of [">", '"']) assert.equal(await text(await app.open(`#${link}${mark}`)), document.main.request.text);
});

test("a version 1 draft opens, and stays among the recent documents", async () => {
  const page = await secondTab(await withStorage({ "argscope.draft.v1": JSON.stringify(links[0].document) }));
  assert.equal(await text(page), links[0].document.main.request.text);
  await example(page, "A million bytes");
  await reload(page);
  assert.deepEqual(await recentTitles(page), ["My draft"]);
});

test("a version 1 draft opens from IndexedDB", async () => {
  const first = await withStorage({ "argscope.draft.v1": "indexeddb:argscope.draft.v1" });
  await first.evaluate(async (draft) => {
    const opening = indexedDB.open("keyval-store");
    opening.onupgradeneeded = () => opening.result.createObjectStore("keyval");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const writing = opening.result.transaction("keyval", "readwrite");
    writing.objectStore("keyval").put(draft, "argscope.draft.v1");
    await new Promise((resolve) => (writing.oncomplete = resolve));
  }, JSON.stringify({ main: { request: { text: long("big", 1_100_000) } } }));
  await showsText(await secondTab(first), "big");
});

test("version 1 recent documents open", async () => {
  const stored = JSON.parse(await readFile("tests/permalinks/recent-v1.json", "utf8"));
  const entries = Object.entries(stored).map(([key, entry]) => [key, JSON.stringify(entry)]);
  const page = await secondTab(await withStorage(Object.fromEntries(entries)));
  await summaryShows(page, "24 bytes");
  await button(page, "Compare").click();
  assert.equal(await text(page, "Source of side B"), "void set_aside(i8)");
});

test("a draft with an option from a later release is shown, and never overwritten", async () => {
  const draft = JSON.stringify({ main: { request: { text: "void later(i8)", options: { hologram: true } } } });
  const page = await secondTab(await withStorage({ "argscope.draft.v1": draft }));
  await page.getByText("options from a newer argscope").waitFor();
  assert.equal(await text(page), "void later(i8)");
  await append(page, " ; more");
  await settled(page);
  assert.match(await page.evaluate(() => JSON.stringify(localStorage)), /hologram/);
});

test("a reload straight after a keystroke loses nothing", async () => {
  const page = await app.open();
  await append(page, "Q");
  await reload(page);
  assert.match(await text(page), /Q$/);
});

for (const length of [300_000, 1_500_000]) {
  test(`in ${length} characters, a reload keeps the last keystrokes, and two tabs keep their own texts`, async () => {
    const first = await app.open();
    await paste(first, long("first", length));
    const second = await secondTab(first);
    await paste(second, long("second", length));
    await first.bringToFront();
    await append(first, " burst");
    await reload(first);
    await first.locator("h2", { hasText: "first" }).waitFor();
    assert.equal(await lastLine(first), "; end burst");
  });
}

test("Share has the last keystrokes of a long text", async () => {
  const page = await app.open();
  await paste(page, long("big", 300_000));
  await append(page, " burst");
  assert.equal(await lastLine(await app.open(new URL(await share(page)).hash)), "; end burst");
});

test("an option changed in a second tab does not undo the first tab's later work", async () => {
  const first = await app.open();
  await paste(first, "void mine(i8)");
  const second = await secondTab(first);
  await first.bringToFront();
  await append(first, " ; later");
  await second.bringToFront();
  await second.getByLabel("Target", { exact: true }).selectOption("sm_80");
  await settled(second);
  const context = first.context();
  await first.close();
  await second.close();
  assert.equal(await text(await newTab(context, app.site.url)), "void mine(i8) ; later");
});

test("two tabs that type in one document each keep their version", async () => {
  const first = await app.open();
  await paste(first, "void mine(i8)");
  const second = await secondTab(first);
  await append(second, " ; second");
  await first.bringToFront();
  await append(first, " ; first");
  await reload(first);
  await reload(second);
  assert.deepEqual([await text(first), await text(second)], ["void mine(i8) ; first", "void mine(i8) ; second"]);
});

test("looking around in a link never replaces what was written in another tab", async () => {
  const author = await app.open();
  await paste(author, "declare void @one(i8)\ndeclare void @two(i8)");
  const visitor = await app.open(new URL(await share(author)).hash);
  await paste(await secondTab(visitor), "void mine(i8)");
  await visitor.bringToFront();
  await choose(visitor, "one", /two/);
  assert.equal(await text(await secondTab(visitor)), "void mine(i8)");
});

test("a paste over an example survives the next example, by Back and among the recent documents", async () => {
  const page = await app.open();
  await paste(page, "void mine(i8)");
  await example(page, "A million bytes");
  await page.evaluate(() => history.back());
  await showsText(page, "mine");
  await example(page, "The kernarg segment");
  await choose(page, "Open", /void mine/);
  await showsText(page, "mine");
});

test("a paste over one's own text keeps that text", async () => {
  const page = await app.open();
  await paste(page, "void older(i8)");
  await paste(page, "void newer(i8)");
  assert.deepEqual(await recentTitles(page), ["void newer(i8)", "void older(i8)"]);
});

test("side B comes back after Compare was off and the page reloaded, and no link holds it meanwhile", async () => {
  const page = await app.open();
  await button(page, "Compare").click();
  await button(page, "Same text").click();
  await paste(page, "void secret(i8)", "Source of side B");
  await button(page, "Compare").click();
  const linked = await app.open(new URL(await share(page)).hash);
  await button(linked, "Compare").click();
  await button(linked, "Same text").click();
  assert.equal(await text(linked, "Source of side B"), "");

  await page.bringToFront();
  await reload(page);
  await button(page, "Compare").click();
  assert.equal(await text(page, "Source of side B"), "void secret(i8)");
});

test("a side B that an old link hid is kept, and is not passed on", async () => {
  const document = { main: { request: { text: "void shown(i8)" } }, other: { request: { text: "void secret(i8)" } }, shares_text: true };
  const page = await app.open(fragmentOf(document));
  const shared = JSON.stringify(documentOf(await share(page)));
  assert.match(shared, /shown/);
  assert.doesNotMatch(shared, /secret/);
  await button(page, "Same text").click();
  assert.equal(await text(page, "Source of side B"), "void secret(i8)");
});

test("a side B that a drop replaced comes back", async () => {
  const page = await app.open();
  await drop(page, { "b.ll": "void first(i8)" }, "compare");
  await button(page, "b.ll").waitFor();
  await drop(page, { "c.ll": "void second(i8)" }, "compare");
  await button(page, "Undo").click();
  await editor(page, "Source of side B").getByText("first").waitFor();
});

test("where the browser stores nothing, the page says so and holds up leaving", async () => {
  const page = await app.open();
  await page.evaluate(() => {
    const { setItem } = Storage.prototype;
    window.mendStorage = () => void (Storage.prototype.setItem = setItem);
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await append(page, "Q");
  await page.getByText("would not store your text").waitFor();
  assert.equal(await holdsUpLeaving(page), true);

  await page.evaluate(() => window.mendStorage());
  await append(page, "R");
  await page.getByText("would not store your text").waitFor({ state: "detached" });
  assert.equal(await holdsUpLeaving(page), false);
  await reload(page);
  assert.match(await text(page), /QR$/);
});

test("undo never reaches into another document", async () => {
  const page = await app.open();
  await paste(page, "void mine(i8)");
  await example(page, "A million bytes");
  await choose(page, "Open", /void mine/);
  await showsText(page, "mine");
  await editor(page).press("ControlOrMeta+z");
  assert.equal(await text(page), "void mine(i8)");
});

test("a damaged or newer link says so, and stays in the address", async () => {
  const page = await app.open();
  await paste(page, "void mine(i8)");
  const cases = [
    [`#${links[0].link.slice(0, -9)}`, "this link is damaged"],
    [`#${links[0].link.replace("v1", "v2")}`, "made by a newer argscope"],
  ];
  for (const [fragment, message] of cases) {
    const visitor = await secondTab(page, fragment);
    await visitor.getByText(message).waitFor();
    assert.match(await text(visitor), /^void mine/);
    assert.equal(await visitor.evaluate(() => location.hash), fragment);
    await append(visitor, " ");
    await visitor.getByText(message).waitFor({ state: "detached" });
  }
});
