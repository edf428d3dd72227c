// For `cargo xtask bench interfaces`: prints the median milliseconds from the drop, click or paste that asks for each
// feature to the frame that shows it. Each run has a new profile, so the parts of the engine that it needs are fetched too.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { button, drop, exported, launch, open, serve, settled } from "./site.js";

const RUNS = 3;

const [site, browser] = await Promise.all([serve(), launch()]);
const read = (name) => readFileSync(join(process.argv[2], name), "utf8");
const dropFiles = (page, names, zone) => drop(page, Object.fromEntries(names.map((name) => [name, read(name)])), zone);

/** The time from the last event that `act` causes, until an element that `selector` picks holds `words`. */
async function timeUntil(page, act, selector, words) {
  await page.evaluate(
    ([selector, words]) => {
      let asked;
      for (const kind of ["drop", "click", "input"]) addEventListener(kind, () => (asked = performance.now()), { capture: true });
      const isShown = () => asked && [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(words));
      window.elapsed = undefined;
      const onFrame = () => (isShown() ? (window.elapsed = performance.now() - asked) : requestAnimationFrame(onFrame));
      onFrame();
    },
    [selector, words],
  );
  await act();
  return (await page.waitForFunction(() => window.elapsed)).jsonValue();
}

const dropping = (names, selector, words) => (page) => timeUntil(page, () => dropFiles(page, names), selector, words);
const showKernels = dropping(["kernels.cu"], ".heading h2", "k0");

/** For a feature that is asked of kernels which are already on show. */
const withKernels = (measure) => async (page) => {
  await showKernels(page);
  await settled(page);
  return measure(page);
};
const clicking = (name, selector, words) => withKernels((page) => timeUntil(page, () => button(page, name).click(), selector, words));

const features = {
  layout: showKernels,
  asm: dropping(["kernels.cu"], ".line", "k0_param_0"),
  JSON: withKernels(async (page) => {
    await page.evaluate(() => {
      const { createObjectURL } = URL;
      let asked;
      addEventListener("click", () => (asked = performance.now()), { capture: true });
      URL.createObjectURL = (blob) => ((window.elapsed = performance.now() - asked), createObjectURL(blob));
    });
    await exported(page, /JSON/);
    return page.evaluate(() => window.elapsed);
  }),
  compare: withKernels((page) => timeUntil(page, () => dropFiles(page, ["changed.cu"], "compare"), ".callout", "First difference")),
  check: dropping(["run.cpp", "kernels.cu"], ".heading h2", "k0"),
  annotate: dropping(["kernels.ptx", "kernels.cu"], ".line", "p.step"),
  pack: clicking("Pack", "pre.code", "K0_ARGS_SIZE"),
  decode: withKernels(async (page) => {
    await button(page, "Decode").click();
    return timeUntil(page, () => page.locator("textarea.dump").fill(read("buffer.txt")), ".value .cell", "16843009");
  }),
  releases: clicking("Releases", ".callout", "on show"),
  advice: dropping(["advised.cu"], ".app", "would take"),
  link: clicking("Share", "body", "on the clipboard"),
};

for (const [name, measure] of Object.entries(features)) {
  const runs = [];
  while (runs.length < RUNS) {
    const page = await open(browser, site.url);
    runs.push(await measure(page));
    await page.context().close();
  }
  console.log(name, runs.sort((a, b) => a - b)[RUNS >> 1]);
}
await browser.close();
site.close();
