// What the Rust page needs from JavaScript. The same bundle is the worker's script, so it has one hashed URL.

import { migrateDraft, withoutOptions } from "./draft";
import { Engine, prefetch, serve } from "./engine";
import { chosenEntries, droppedEntries } from "./folders";
import { installKeyboard } from "./keyboard";
import { installSplitters, offsetUnderRuler, revealLit } from "./layout";
import { fetchWhole } from "./network";
import { copy, crashed, download, downloadPng } from "./output";
import { hasUnsaved, keepEntryOverReload, list as listRecent, Recent, remove as deleteRecent, rename as renameRecent } from "./recent";

/** The editor is a bundle of its own, which adds itself to the host, so that no diagram waits for it. */
async function loadEditor(): Promise<void> {
  const file = document.querySelector<HTMLMetaElement>('meta[name="argscope-editor"]')?.content ?? "";
  const script = document.createElement("script");
  script.textContent = await (await fetchWhole(new URL(file, document.baseURI).href)).text();
  document.head.append(script);
}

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
    Engine,
    Recent,
    chosenEntries,
    copy,
    crashed,
    deleteRecent,
    download,
    downloadPng,
    droppedEntries,
    hasUnsaved,
    keepForOffline,
    listRecent,
    loadEditor,
    migrateDraft,
    offsetUnderRuler,
    renameRecent,
    revealLit,
    withoutOptions,
  };
  Object.assign(globalThis, { argscopeHost });
  prefetch();
  installKeyboard();
  keepEntryOverReload();
  installSplitters();
}
