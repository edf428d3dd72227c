// The entry for a browser with no bundler. The import ends when the WebAssembly beside this file is ready.

import load from "./bindings.js";

await load();

export * from "./bindings.js";
