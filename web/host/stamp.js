// Trunk's post_build hook. Trunk hashes only the main module's name, so this does it for the full engine,
// and writes the new names into the page. An open page can then never meet another release's engine.

import { createHash } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const site = process.argv[2] ?? process.env.TRUNK_STAGING_DIR;
const files = { glue: "engine.js", module: "engine_bg.wasm" };

const hash = createHash("sha256");
for (const name of Object.values(files)) hash.update(readFileSync(join(site, name)));
const stem = `engine-${hash.digest("hex").slice(0, 16)}`;

let tags = "";
for (const [part, name] of Object.entries(files)) {
  const stamped = name.replace("engine", stem);
  renameSync(join(site, name), join(site, stamped));
  tags += `<meta name="argscope-engine-${part}" content="${stamped}">`;
}

const page = join(site, "index.html");
writeFileSync(page, readFileSync(page, "utf8").replace("</head>", `${tags}</head>`));
