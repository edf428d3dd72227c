// The page explains itself: on its first screen, beside each load, in its links and in its docs.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { append, button, editor, paste, settled, share, suite, summaryShows, titleShows, until } from "./site.js";

const app = suite();
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const box = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
  });
const comesIntoSight = async (locator) => {
  await until(() => isInSight(locator));
};
const manyFields = (count) => Array.from({ length: count }, (_, index) => `  char tag${index};\n  double value${index};\n`).join("");

function assertInDocs(address) {
  const [file, anchor] = address.split("#");
  assert.ok(existsSync(`dist/docs/${file}`), `there is no ${file}`);
  if (anchor) assert.ok(readFileSync(`dist/docs/${file}`, "utf8").includes(`id="${anchor}"`), `there is no ${address}`);
}

test("the first screen has the three steps, and the reason for a load beside it", async () => {
  const page = await app.open();
  for (const words of ["A piece is what one register holds", "a group of four saves three"]) {
    assert.ok(await isInSight(page.locator(".primer").getByText(words)), words);
  }
  assert.ok(await isInSight(page.locator(".reason", { hasText: "the parameter is aligned to 4, not 8" })));
  await page.getByLabel("Show the reason for each load").uncheck();
  assert.equal(await page.locator(".reason").count(), 0);
});

test("what the first example tells a reader to write does what it says", async () => {
  const page = await app.open();
  await summaryShows(page, "4 loads for 7 pieces");
  await paste(page, readFileSync("examples/first.cu", "utf8").replace("\nstruct Corner", "\nstruct alignas(8) Corner"));
  await summaryShows(page, "3 loads for 7 pieces");
});

test("a link keeps what is pinned, and the title names the function", async () => {
  const page = await app.open();
  await page.locator(".load .cell").nth(1).click();
  const visitor = await app.open(new URL(await share(page)).hash);
  await visitor.locator(".inspector", { hasText: "the parameter is aligned to 4, not 8" }).waitFor();
  await button(visitor, "Unpin").waitFor();
  assert.equal(await visitor.title(), "draw · argscope");
  const picture = await visitor.locator('meta[property="og:image"]').getAttribute("content");
  const site = process.env.ARGSCOPE_SITE_URL?.replace(/\/*$/, "") ?? "";
  assert.ok(picture.startsWith(site) && existsSync(`dist/${picture.slice(site.length)}`), picture);
});

test("a diagnostic, a difference and a pinned reason each lead to their place in the docs", async () => {
  const page = await app.open();
  const texts = [
    "struct S { char a; double d; char b; };\n__global__ void k(S s) {}",
    "declare amdgpu_kernel void @k({ i16, i16 } %s)",
    readFileSync("examples/launches/simulate.py", "utf8"),
  ];
  const places = new Set();
  for (const text of texts) {
    await paste(page, text);
    await page.locator(".cell").first().click();
    for (const link of await page.locator("a.guide, a.docs").all()) places.add((await link.getAttribute("href")).replace("docs/", ""));
  }
  places.forEach(assertInDocs);
  for (const place of ["diagnostics.html#member-order", "garbage.html#alignment", "lowering.html#amdgpu-the-kernarg-segment"]) {
    assert.ok(places.has(place), place);
  }
});

test("a reason beside its load leads to the docs, with nothing pinned", async () => {
  const page = await app.open();
  const reasons = await page.locator(".reason").all();
  assert.notEqual(reasons.length, 0);
  for (const reason of reasons) assert.equal(await reason.getByRole("link").getAttribute("href"), "docs/lowering.html#nvptx-flatten-plan-emit");
});

test("every link in the docs leads somewhere, and an example opens in the site", async () => {
  for (const file of readdirSync("dist/docs").filter((name) => name.endsWith(".html"))) {
    const links = [...readFileSync(`dist/docs/${file}`, "utf8").matchAll(/(?:href|src)="([^"]+)"/g)].map(([, link]) => link);
    for (const link of links.filter((link) => !/^(\w+:|\.\.\/)/.test(link))) assertInDocs(link.startsWith("#") ? file + link : link);
    assert.deepEqual(links.filter((link) => link.includes("127.0.0.1")), []);
  }
  const page = await app.open();
  await page.goto(`${app.site.url}docs/lowering.html`);
  await page.getByRole("link", { name: "Open the example" }).first().click();
  await settled(page);
  await titleShows(page, "f");
});

test("the drawing follows the cursor, to a kernel that is typed below the example and back", async () => {
  const page = await app.open();
  await append(page, "__global__ void mine(short n) {}");
  await titleShows(page, "mine");
  await editor(page).getByText("pixels").click();
  await titleShows(page, "draw");
});

test("what is lit is scrolled into sight, in the listing and in the editor", async () => {
  const page = await app.open();
  await paste(page, `__global__ void k(struct S s);\n${"//\n".repeat(80)}struct S {\n${manyFields(30)}};\n${"//\n".repeat(80)}`);
  await page.locator(".field .cell", { hasText: "value29" }).click();
  await comesIntoSight(page.locator(".line.lit").last());
  await comesIntoSight(page.locator(".related", { hasText: "value29" }));
});

test("a struct of 700 bytes can be seen whole, with its holes", async () => {
  const page = await app.open();
  await paste(page, `struct S {\n${manyFields(44)}};\n__global__ void k(S s) {}`);
  await summaryShows(page, "704 bytes");
  await page.getByLabel("Overview").check();
  const holes = await page.locator(".cell.padding").all();
  assert.equal(holes.length, 44);
  for (const hole of holes) assert.ok(await isInSight(hole));
});

test("messages speak of the page's controls", async () => {
  const page = await app.open();
  await paste(page, "__global__ void k(long n) {}");
  await button(page, "Compare").click();
  await page.locator(".second summary", { hasText: "Options" }).click();
  await page.getByLabel("Host of side B").selectOption("windows");
  await page.locator(".callout", { hasText: "Options › Host" }).waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /--\w/);
});
