// The page at every size, in both themes, for every reader.

import assert from "node:assert/strict";
import { test } from "node:test";
import { AxeBuilder } from "@axe-core/playwright";
import { button, editor, example, isFirefox, openMenu, paste, suite } from "./site.js";

const app = suite();
const overflows = (locator) => locator.evaluate((element) => element.scrollWidth > element.clientWidth);

async function assertOnScreen(page, locator, what) {
  const { x, width } = await locator.boundingBox();
  assert.ok(x >= 0, `${what} starts at ${x}`);
  assert.ok(x + width <= page.viewportSize().width, `${what} ends at ${x + width}`);
}

test("the columns can be resized, and no line of a listing is cut off", async () => {
  const page = await app.open();
  assert.equal(await overflows(page.getByRole("group", { name: /^Listing/ })), false);
  const source = page.getByRole("region", { name: "Source" });
  const { width } = await source.boundingBox();
  await page.mouse.move(width + 1, 400);
  await page.mouse.down();
  await page.mouse.move(width + 100, 400);
  await page.mouse.up();
  await page.getByRole("separator").first().press("ArrowRight");
  const grown = (await source.boundingBox()).width - width;
  assert.ok(Math.abs(grown - 132) < 4, `it grew by ${grown}`);
});

// The third is a laptop's screen at 200% zoom.
for (const [width, height] of [[320, 568], [660, 900], [720, 400], [960, 700], [1100, 700]]) {
  test(`at ${width} by ${height}, the menus fit and both editors can be used`, async () => {
    const page = await app.open("", { viewport: { width, height } });
    for (const menu of ["Open", "Examples", "Options", "Export"]) {
      await openMenu(page, menu);
      await assertOnScreen(page, page.locator("details[open] .sheet"), menu);
      await page.keyboard.press("Escape");
    }
    await example(page, "The launcher sends a double");
    if (await button(page, /^Source/).isVisible()) await button(page, /^Source/).click();
    for (const picker of await page.locator(".pickers > select").all()) await assertOnScreen(page, picker, "a picker");
    for (const box of await page.locator(".editor").all()) assert.ok((await box.boundingBox()).height >= 120, "an editor is too low");
    assert.equal(await overflows(page.locator("html")), false);
  });
}

test("on a phone, the top bar has three rows that each reach from edge to edge", async () => {
  const page = await app.open("", { viewport: { width: 390, height: 800 } });
  for (const width of [390, 320]) {
    await page.setViewportSize({ width, height: 800 });
    const rows = [];
    for (const control of await page.locator(".top").locator("h1, .docs, .buttons > button, summary, .pickers > select").all()) {
      const box = await control.boundingBox();
      const middle = box.y + box.height / 2;
      const row = rows.find((row) => Math.abs(row.middle - middle) < 8);
      if (row) Object.assign(row, { left: Math.min(row.left, box.x), right: Math.max(row.right, box.x + box.width) });
      else rows.push({ middle, left: box.x, right: box.x + box.width });
    }
    assert.deepEqual(rows.map(({ left, right }) => [Math.round(left), Math.round(width - right)]), [[8, 8], [8, 8], [8, 8]]);
  }
});

test("at 200% zoom, a few launches leave the explanation and its button uncovered", async () => {
  const page = await app.open("", { viewport: { width: 720, height: 400 } });
  await example(page, "A CuPy script");
  await page.locator(".read .cell").first().click();
  const unpin = await button(page, "Unpin").boundingBox();
  const top = await page.evaluate(({ x, y }) => document.elementFromPoint(x + 5, y + 5)?.textContent, unpin);
  assert.equal(top, "Unpin");
});

test("on a sideways phone, side B's last option can be reached", async () => {
  const page = await app.open("", { viewport: { width: 667, height: 320 } });
  await button(page, "Compare").click();
  await button(page, /^Source/).click();
  await page.locator(".second summary", { hasText: "Options" }).click();
  const last = page.getByLabel("Offsets of side B");
  await page.locator(".second .sheet").last().evaluate((sheet) => (sheet.scrollTop = sheet.scrollHeight));
  const { y, height } = await last.boundingBox();
  assert.ok(y + height <= 320, `it ends at ${y + height}`);
});

test("on a narrow screen, an error is seen from the Bytes tab", async () => {
  const page = await app.open("", { viewport: { width: 380, height: 700 } });
  await button(page, /^Source/).click();
  await paste(page, "__global__ void k(Gone g) {}");
  await button(page, "Bytes").click();
  assert.match(await page.locator(".when-narrow").innerText(), /Gone/);
  await button(page, "Show the source").click();
  await editor(page).waitFor();
});

test("every example draws something", async () => {
  const page = await app.open();
  const titles = await page.locator("details", { hasText: "Start here" }).locator(".choice > :first-child").allTextContents();
  assert.ok(titles.length > 10, `only ${titles.length} examples were found`);
  for (const title of titles) {
    await example(page, title);
    assert.notEqual(await page.locator(".app:not(.stale) .cell").count(), 0, title);
  }
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no violation in the ${colorScheme} theme`, { skip: isFirefox && "the markup is the same" }, async () => {
    const page = await app.open("", { colorScheme });
    const check = async () => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)), []);
    };
    await check();
    for (const title of ["The launcher sends", "clSetKernelArg", "Out-argument", "The kernarg segment"]) {
      await example(page, title);
      await check();
    }
    await page.setViewportSize({ width: 380, height: 700 });
    await openMenu(page, "Options");
    await check();
  });
}
