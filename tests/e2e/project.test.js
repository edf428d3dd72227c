// A whole project in the page: what a folder brings, and how its files are found, named and shared.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  button, calloutShows, choose, chooseFolder, documentOf, drop, editor, enter, fileTabs, openMenu, paste, settled, share,
  suite, summaryShows, text, titleShows,
} from "./site.js";

const app = suite();
const kernel = (name, type = "int") => `extern "C" __global__ void ${name}(${type} x) {}`;
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
const read = (name) => readFileSync(`examples/${name}`, "utf8");

test("a folder obeys .gitignore, skips environments and reads argscope.toml", async () => {
  const page = await app.open();
  await chooseFolder(page, {
    "app/.gitignore": "build/\n*.gen.cu\n",
    "app/argscope.toml": 'defines = ["REAL=double"]\nexclude = ["third_party"]',
    "app/src/k.cu": kernel("k", "REAL"),
    "app/src/.gitignore": "!kept.gen.cu",
    "app/src/kept.gen.cu": kernel("kept"),
    "app/src/lost.gen.cu": kernel("lost"),
    "app/run": "#!/usr/bin/env python3\n",
    "app/LICENSE": "Some words",
    "app/build/k.cu": kernel("built"),
    "app/third_party/k.cu": kernel("theirs"),
    "app/env/pyvenv.cfg": "",
    ...many(2500, (index) => [`app/env/lib/m${index}.py`, ""]),
  });
  await titleShows(page, "k");
  await summaryShows(page, "8 bytes");
  assert.deepEqual(await fileTabs(page), ["run", "k.cu", "kept.gen.cu", "argscope.toml"]);

  await button(page, "argscope.toml").click();
  await paste(page, "defnes = []");
  await page.locator(".problems .error", { hasText: /argscope.toml is not used[^]*defnes/ }).waitFor();
});

const KERNEL_AND_LAUNCH = {
  "app/src/k.cu": `#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n${kernel("k", "real")}`,
  "app/src/run.py": 'import cupy, numpy\ncupy.RawModule(path="k.cubin").get_function("k")((1,), (1,), (numpy.float32(1),))',
};
const database = (directory, file) => JSON.stringify([{ directory, file, command: `nvcc -DWIDE -c ${file}` }]);
const launchIs = (page, verdict) => page.locator(".launch").getByText(verdict, { exact: true }).waitFor();

test("a folder's compilation database is read from an ignored build folder, wherever the checkout was", async () => {
  const page = await app.open();
  await chooseFolder(page, {
    ...KERNEL_AND_LAUNCH,
    "app/.gitignore": "build/",
    "app/build/generated.cu": kernel("generated"),
    "app/build/compile_commands.json": database("/home/me/elsewhere/build", "../src/k.cu"),
  });
  await launchIs(page, "mismatch");
  assert.deepEqual(await fileTabs(page), ["k.cu", "run.py", "compile_commands.json"]);

  await button(page, "compile_commands.json").click();
  await paste(page, "[]");
  await launchIs(page, "match");
  await paste(page, database("C:\\me\\app\\build", "C:\\me\\app\\src\\k.cu"));
  await launchIs(page, "mismatch");
  await paste(page, "[{");
  await page.locator(".problems .error", { hasText: "compile_commands.json is not used" }).waitFor();
  assert.equal(await page.locator(".callout.good").count(), 0);
});

test("argscope.toml names the database and the paths, and the page says that its baseline is not read", async () => {
  const page = await app.open();
  await chooseFolder(page, {
    ...KERNEL_AND_LAUNCH,
    "app/argscope.toml": 'paths = ["src"]\ncompile-commands = ".out/gpu/flags.json"\nbaseline = "known.json"',
    "app/.out/gpu/flags.json": database("/app", "src/k.cu"),
    "app/.out/other.cu": kernel("other"),
    "app/old/run.py": KERNEL_AND_LAUNCH["app/src/run.py"],
  });
  await launchIs(page, "mismatch");
  assert.equal(await page.locator(".launch").count(), 1);
  await page.locator(".problems", { hasText: /search for launches to app\/src[^]*baseline is not read/ }).waitFor();
  assert.equal(await page.locator(".problems .error").count(), 0);
});

test("many files are a tree that is searched, and the open one is named, renamed and searched in", async () => {
  const page = await app.open();
  await chooseFolder(page, many(200, (index) => [`app/part${index % 10}/k${index}.cu`, kernel(`k${index}`)]));
  const tree = page.locator(".tree");
  await tree.locator("summary").click();
  assert.ok((await tree.boundingBox()).width < 500);
  await page.getByLabel("Search the files").fill("7/k137");
  assert.deepEqual(await tree.locator(".branch").allInnerTexts().then((rows) => rows.map((row) => row.trim())), ["app/", "part7/", "k137.cu"]);
  await tree.getByRole("button", { name: "k137.cu" }).click();
  await editor(page).getByText("k137").waitFor();
  assert.equal(await tree.locator("summary").textContent(), "app/part7/k137.cu");

  await openMenu(page, "File");
  await enter(page, "New name of the open file", "app/moved.cu");
  await tree.locator("summary", { hasText: "app/moved.cu" }).waitFor();
  await page.keyboard.press("Escape");
  await editor(page).press("ControlOrMeta+f");
  await page.keyboard.type("global");
  await page.locator(".cm-searchMatch").waitFor();
});

test("a file that its name keeps from being read says so, and is read once renamed", async () => {
  const page = await app.open();
  await drop(page, { "host.txt": read("launches/host.c"), "light.cl": read("launches/light.cl") });
  await page.locator(".problems .warning", { hasText: "host.txt reads like host code" }).waitFor();
  await openMenu(page, "File");
  await enter(page, "New name of the open file", "host.c");
  await calloutShows(page, "Mismatch at light");
});

test("a kernel's quotes do not make it pass for host code", async () => {
  const page = await app.open();
  await drop(page, { "k.cu": kernel("k"), "say.cl": '__kernel void say(int n) {\n  printf("%d", n);\n}' });
  await titleShows(page, "k");
  await settled(page);
  assert.equal(await page.locator(".problems .warning").count(), 0);
});

test("a link can hold just the files that the launch on show needs", async () => {
  const page = await app.open();
  await drop(page, {
    "other.cu": kernel("unrelated"),
    "host.c": read("launches/host.c"),
    "light.cl": read("launches/light.cl"),
    "private.h": "struct Secret { int key; };",
  });
  await calloutShows(page, "Mismatch at light");
  await share(page);
  await button(page, "Share only this launch's files").click();
  await page.getByText("It holds host.c, light.cl and the options").waitFor();
  const link = await page.evaluate(() => window.copied);
  assert.doesNotMatch(JSON.stringify(documentOf(link)), /Secret|unrelated/);
  await calloutShows(await app.open(new URL(link).hash), "Mismatch at light");
});

test("kernels in Python strings are listed, launched or not, and are linked to their text", async () => {
  const page = await app.open();
  await paste(page, `import cupy\nmodule = cupy.RawModule(code=r'''\n${kernel("used")}\n${kernel("idle", "double")}\n''')\nmodule.get_function('used')((1,), (1,), (cupy.int32(1),))`);
  await choose(page, "Functions (2)", /^idle/);
  await summaryShows(page, "8 bytes");
  await page.locator(".arg .cell").hover();
  await page.locator(".related", { hasText: "double x" }).waitFor();

  await paste(page, `import cupy\nk = cupy.RawKernel('${kernel("alone", "short")}', 'alone')`);
  await titleShows(page, "alone");
});

test("a Rust crate's modules are read", async () => {
  const page = await app.open();
  await chooseFolder(page, {
    "gpu/src/args.rs": "#[repr(C)] pub struct Args { pub gain: f64, pub mode: u32 }",
    "gpu/src/lib.rs": 'mod args;\nextern "C" { fn fade(args: args::Args); }',
  });
  await summaryShows(page, "16 bytes");
  await page.locator(".field .cell", { hasText: "mode" }).waitFor();
});

test("a new copy of an open file replaces it", async () => {
  const page = await app.open();
  await chooseFolder(page, { "app/src/k.cu": '#include "p.h"\n__global__ void k(P p) {}', "app/src/p.h": "struct P { int a; };" });
  await summaryShows(page, "4 bytes");
  await drop(page, { "p.h": "struct P { int a[3]; };" });
  await summaryShows(page, "12 bytes");
  await drop(page, { "k.cu": '#include "p.h"\n__global__ void k(P p, P q) {}' }, "add");
  await summaryShows(page, "24 bytes");
  assert.deepEqual(await fileTabs(page), ["k.cu", "p.h"]);
});

test("a source dropped with its launcher's prototype in C is compared with it", async () => {
  const page = await app.open();
  await drop(page, { "fade.cu": read("fade.cu"), "launcher.h": "void fade(double *samples, double gain, char mode);" });
  await calloutShows(page, "First difference at byte 8");
  await settled(page);
  assert.match(await text(page, "Source of side B"), /void fade/);
});
