// What the Rust page needs from JavaScript. The same bundle is the worker's script, so it has one hashed URL.

import { Editor } from "./editor";
import { Engine, serve } from "./engine";
import { installKeyboard } from "./keyboard";
import { copy, crashed, download, downloadPng } from "./output";
import { load, save } from "./storage";

if (typeof document === "undefined") {
  serve();
} else {
  Engine.script = (document.currentScript as HTMLScriptElement).src;
  Object.assign(globalThis, { argscopeHost: { Editor, Engine, copy, crashed, download, downloadPng, load, save } });
  installKeyboard();
  if (isSecureContext && "serviceWorker" in navigator) {
    // Without it the page still works, only not offline.
    addEventListener("load", () => void navigator.serviceWorker.register("sw.js").catch(() => undefined));
  }
}
