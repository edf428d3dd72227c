// What the Rust page needs from JavaScript. The same bundle is the worker's script, so it has one hashed URL.

import { migrateDraft, withoutOptions } from "./draft";
import { Editor } from "./editor";
import { Engine, serve } from "./engine";
import { chosenFiles, droppedFiles } from "./folders";
import { installKeyboard } from "./keyboard";
import { installSplitters, offsetUnderRuler } from "./layout";
import { copy, crashed, download, downloadPng } from "./output";
import { installLeaveGuard, keepEntryOverReload, list as listRecent, Recent } from "./recent";

/** It fetches the whole site, so the page calls this only after its first diagram. */
function keepForOffline(): void {
  // Without a service worker the page still works, only not offline.
  if (isSecureContext && "serviceWorker" in navigator) navigator.serviceWorker.register("sw.js").catch(() => undefined);
}

if (typeof document === "undefined") {
  serve();
} else {
  Engine.workerScript = (document.currentScript as HTMLScriptElement).src;
  const argscopeHost = {
    Editor,
    Engine,
    Recent,
    chosenFiles,
    copy,
    crashed,
    download,
    downloadPng,
    droppedFiles,
    keepForOffline,
    listRecent,
    migrateDraft,
    offsetUnderRuler,
    withoutOptions,
  };
  Object.assign(globalThis, { argscopeHost });
  installKeyboard();
  Editor.installUndoKey();
  installLeaveGuard();
  keepEntryOverReload();
  installSplitters();
}
