// Nothing is lost: links, drafts, reloads, going offline and redeploys.

import assert from "node:assert/strict";
import { cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch, open, paste, serve, settled } from "./site.js";

let site, browser;
before(async () => ([site, browser] = await Promise.all([serve(), launch()])));
after(() => Promise.all([site.close(), browser.close()]));

const text = (page) => page.locator(".cm-content").first().innerText();
const links = (await readFile("tests/permalinks/v1.jsonl", "utf8")).trim().split("\n").map((line) => JSON.parse(line));

async function visit(page, url) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  await settled(tab);
  return tab;
}

test("Share copies a link that opens the same text and options elsewhere", async () => {
  const page = await open(browser, site.url);
  await paste(page, "void shared(i32)");
  await page.getByLabel("LLVM release").selectOption("20");
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await page.getByText("on the clipboard").waitFor();
  const other = await open(browser, await page.evaluate(() => navigator.clipboard.readText()));
  assert.deepEqual([await text(other), await other.getByLabel("LLVM release").inputValue()], ["void shared(i32)", "20"]);
});

test("version 1 links open", async () => {
  for (const { link, document } of links) {
    const page = await open(browser, `${site.url}#${link}`);
    assert.equal((await text(page)).split("\n")[0], document.main.request.text.split("\n")[0]);
    await page.locator(".cell").first().waitFor();
  }
});

test("a reload straight after a keystroke loses nothing", async () => {
  const page = await open(browser, site.url);
  await page.waitForURL(/#v1\./);
  await page.locator(".cm-content").press("Q");
  await page.reload();
  await settled(page);
  assert.match(await text(page), /Q/);
});

test("a link, even edited, leaves the draft alone; a damaged one says so", async () => {
  const page = await open(browser, site.url);
  await paste(page, "void mine(i8)");
  const visitor = await visit(page, `${site.url}#${links[0].link}`);
  await paste(visitor, "void theirs(i8)");
  assert.equal(await text(await visit(page, site.url)), "void mine(i8)");
  const damaged = await visit(page, `${site.url}#${links[0].link.slice(0, -9)}`);
  await damaged.getByText("this link is damaged").waitFor();
  assert.equal(await text(damaged), "void mine(i8)");
});

test("it works offline, and a redeploy shows at once", async (t) => {
  const [own, next] = await Promise.all([serve(), mkdtemp(join(tmpdir(), "argscope-"))]);
  t.after(() => Promise.all([own.close(), rm(next, { recursive: true })]));
  const page = await open(browser, own.url);
  await page.evaluate(() => navigator.serviceWorker.ready);

  // The next release has new names for all of its hashed files.
  await cp("dist", next, { recursive: true });
  let html = (await readFile(join(next, "index.html"), "utf8")).replace("<title>argscope", "<title>next");
  for (const name of (await readdir(next)).filter((name) => /-[0-9a-f]{8,}/.test(name))) {
    await rename(join(next, name), join(next, `next-${name}`));
    html = html.replaceAll(name, `next-${name}`);
  }
  await writeFile(join(next, "index.html"), html);

  const session = await page.context().newCDPSession(page);
  const titleAfter = async (change) => {
    Object.assign(own, change);
    if (own.isDown) await session.send("Network.clearBrowserCache");
    await page.reload();
    await page.locator(".cell").first().waitFor();
    return page.title();
  };
  assert.equal(await titleAfter({ isDown: true }), "argscope");
  assert.equal(await titleAfter({ isDown: false, folder: next }), "next");
});
