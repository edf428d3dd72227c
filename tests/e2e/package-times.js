// For `cargo xtask bench interfaces`: prints the median milliseconds of each function of the npm package, once it is loaded.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

const LEAST_RUNS = 3;
const LEAST_MS = 500;

const argscope = createRequire(import.meta.url)(resolve("js/pkg/nodejs/argscope.js"));
const names = ["kernels.cu", "changed.cu", "advised.cu", "run.cpp", "kernels.ptx", "buffer.txt"];
const [kernels, changed, advised, host, ptx, buffer] = names.map((name) => ({ name, text: readFileSync(join(process.argv[2], name), "utf8") }));

const features = {
  asm: () => argscope.assembly(kernels),
  JSON: () => argscope.analyze(kernels),
  compare: () => argscope.compare(kernels, changed),
  check: () => argscope.check({ files: [kernels, host] }),
  annotate: () => argscope.annotate(ptx, [kernels]),
  pack: () => argscope.pack(kernels, "c"),
  decode: () => argscope.decode({ ...kernels, function: "k0" }, buffer.text),
  advice: () => argscope.analyze(advised),
};

for (const [name, call] of Object.entries(features)) {
  const runs = [];
  const begun = performance.now();
  while (runs.length < LEAST_RUNS || performance.now() - begun < LEAST_MS) {
    const start = performance.now();
    call();
    runs.push(performance.now() - start);
  }
  console.log(name, runs.sort((a, b) => a - b)[runs.length >> 1]);
}
