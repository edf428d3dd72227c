// The npm package's tarball, installed in an empty folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { build } from "esbuild";
import { wasmLoader } from "esbuild-plugin-wasm";
import { launch, serve } from "./site.js";

const folder = mkdtempSync(join(tmpdir(), "argscope-"));
const run = (program, ...args) => execFileSync(program, args, { cwd: folder, encoding: "utf8" }).trim();
const PROGRAM = `
import { analyze, annotate, compare, readBinary } from "argscope";
const text = "__global__ void fade(double *samples, double gain, char mode) {}";
const binary = readBinary(new Uint8Array(${JSON.stringify([...readFileSync("tests/recorded/binaries/ptx.fatbin")])}));
const size = analyze({ text, options: { target: "sm_80" } }).functions[0].size;
const read = annotate("ld.param.f64 %fd1, [fade_param_1];", [text]).functions[0].accesses[0].reads[0];
const opcode = analyze(text).functions[0].params[2].accesses[0].opcode;
console.log(size, compare(text, text).verdict, compare(text, binary).pairs[0].differences[0].cause, read, opcode);`;
const PRINTED = "17 match width gain ld.param.s8";

const BUFFERS = `
import { decode, pack } from "argscope";
const source = "struct P { short id; float x; }; __global__ void one(int n, P p) {} __global__ void two(Gone g) {}";
const one = { text: source, function: "one" };
const memory = new DataView(new ArrayBuffer(16), 4);
memory.setFloat32(8, 1.5, true);
const values = [memory, new Float32Array([0, 0, 1.5]), memory.buffer.slice(4), "00000000 00000000 0000c03f"]
  .map((buffer) => decode(one, buffer).values[2].value);
console.log(...values, decode(one, "00").length_error !== null, pack(one, "rust").includes("struct one_args"));
const refused = [
  () => decode(one, "0"),
  () => decode("__global__ void a(int n) {} __global__ void b(int n) {}", "00"),
  () => pack(source, "c"),
];
for (const call of refused) {
  try { call(); } catch (error) { console.log(String(error)); }
}`;

const CHECK = `
import { check } from "argscope";
const found = check({
  files: [
    { name: "common.txt", text: "typedef float real;" },
    { name: "k.kern", text: "__kernel void dim(real gain) {} __kernel void spare(int n) {}" },
    { name: "run.py", text: "import numpy, pyopencl\\npyopencl.Kernel(program, 'dim')(queue, (1,), None, numpy.int8(1))" },
  ],
  prelude: ["common.txt"],
  languages: { ".kern": "opencl" },
  wrappers: [{ function: "launch", role: "launch", kernel: 0 }],
});
console.log(found.verdict, found.unlaunched[0].kernel, found.diagnostics[0].code);`;

const DEEP = `
import { analyze } from "argscope";
const outcomes = new Set();
for (const depth of [8, 20, 30, 41, 60, 61, 62, 63, 84, 126, 254, 510, 1500]) {
  const nest = (open, innermost, close) => open.repeat(depth) + innermost + close.repeat(depth);
  const rust = (type) => ["rust", "#[repr(C)] struct W<T>(T); type S = " + type + '; extern "C" { fn k(s: S); }'];
  const cuda = (type) => ["cuda", "template <class T> struct W { T t; }; typedef " + type + " S; __global__ void k(S s) {}"];
  for (const [lang, text] of [
    rust(nest("[", "u8", "; 1]")),
    rust(nest("W<", "u8", ">")),
    rust("[u8; " + nest("(0 + ", "1", ")") + "]"),
    rust("[u8; " + nest("{ ", "1", " }") + "]"),
    cuda(nest("W<", "int", ">")),
    cuda("struct { " + nest("struct { ", "int i;", " } m;") + " }"),
  ]) {
    const report = analyze({ text, options: { lang } });
    const isRefused = report.diagnostics.some((found) => found.code === "limit");
    outcomes.add(report.functions[0]?.size ? "answered" : isRefused ? "refused" : text);
  }
}
console.log(...outcomes);`;

before(() => {
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", `./${run("npm", "pack", "--silent", resolve("js/pkg"))}`);
  writeFileSync(join(folder, "main.js"), PROGRAM);
});
after(() => rmSync(folder, { recursive: true }));

test("under Node", () => assert.equal(run("node", "main.js"), PRINTED));

test("in a bundler", async () => {
  const plugins = [wasmLoader({ mode: "embedded" })];
  await build({ entryPoints: [join(folder, "main.js")], bundle: true, format: "esm", platform: "browser", target: "es2022", plugins, outfile: join(folder, "out.js") });
  assert.equal(run("node", "out.js"), PRINTED);
});

test("in a browser with no bundler", async (t) => {
  const imports = { argscope: "./node_modules/argscope/web/argscope.js" };
  const page = `<script type="importmap">${JSON.stringify({ imports })}</script><script type="module" src="main.js"></script>`;
  writeFileSync(join(folder, "index.html"), page);
  const site = await serve(folder);
  t.after(site.close);
  const browser = await launch();
  t.after(() => browser.close());
  const tab = await browser.newPage();
  const printed = tab.waitForEvent("console", (message) => message.type() === "log");
  await tab.goto(site.url);
  assert.equal((await printed).text(), PRINTED);
});

test("pack and decode take any buffer, and say why they refuse", () => {
  writeFileSync(join(folder, "buffers.js"), BUFFERS);
  const [answers, dump, several, unknown] = run("node", "buffers.js").split("\n");
  assert.equal(answers, "1.5 1.5 1.5 1.5 true true");
  assert.match(dump, /line 1: `0` is not whole bytes/);
  assert.match(several, /choose one with `function`/);
  assert.match(unknown, /line 1: .*Gone/);
});

test("check takes a prelude, languages and wrappers", () => {
  writeFileSync(join(folder, "check.js"), CHECK);
  assert.equal(run("node", "check.js"), "mismatch spare unused-setting");
});

// The stack that a level takes depends on the optimiser, and an overflow is a trap.
test("deep nesting is answered or refused by name", () => {
  writeFileSync(join(folder, "deep.js"), DEEP);
  assert.equal(run("node", "deep.js"), "answered refused");
});

test("its types accept the right options and refuse a wrong one", () => {
  writeFileSync(join(folder, "main.ts"), `${PROGRAM}${CHECK}${BUFFERS}\n// @ts-expect-error: no such host\nanalyze({ text, options: { host: "amiga" } });`);
  assert.equal(run("node", resolve("node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "main.ts"), "");
});
