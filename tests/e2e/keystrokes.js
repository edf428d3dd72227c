// For `cargo xtask bench`: prints the 95th percentile and the median of the milliseconds from a keystroke to the frame that
// shows its effect on the diagram, in 200 lines of CUDA and in one line of IR.

import { readFileSync } from "node:fs";
import { launch, open, paste, serve } from "./site.js";

const KEYSTROKES = 100;
const [site, browser] = await Promise.all([serve(), launch()]);
const page = await open(browser, site.url);
const helper = (n) => `__device__ float step${n}(float x, int n) {\n  for (int i = 0; i < n; i++)\n    x = x * x + ${n}.0f;\n  return x;\n}\n`;
const helpers = Array.from({ length: 37 }, (_, n) => helper(n)).join("");
const [head] = readFileSync("examples/particles.cu", "utf8").split(") {\n");
await page.evaluate(() => {
  window.nextFrame = () =>
    new Promise((resolve) => {
      let start;
      addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
      const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
      });
      observer.observe(document.querySelector(".diagram"), { subtree: true, childList: true, characterData: true });
    });
});
/** `tail` follows the name that is typed at. */
async function measure(name, text, tail) {
  await paste(page, text + tail);
  for (let left = 0; left < tail.length; left++) await page.keyboard.press("ArrowLeft");
  await page.waitForTimeout(500);
  const times = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    await page.evaluate(() => void (window.pending = window.nextFrame()));
    await page.keyboard.press(count % 2 ? "Backspace" : "x");
    times.push(await page.evaluate(() => window.pending));
    await page.waitForTimeout(60);
  }
  times.sort((a, b) => a - b);
  console.log(name, times[Math.floor(KEYSTROKES * 0.95)], times[KEYSTROKES / 2]);
}
await measure("cuda", helpers + head, ") {}");
await measure("ir", "declare ptx_kernel void @k({ i8, double } %pair, i32 %n", ")");
await browser.close();
site.close();
