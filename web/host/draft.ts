// Moves what earlier releases saved, the version 1 draft and each tab's copy, into the recent documents.

import { del, get } from "idb-keyval";
import { Recent } from "./recent";

const DRAFT = "argscope.draft.v1";
const TAB_COPY = "argscope.tab.document.v1";
/** A value that starts with this is in IndexedDB, under the same key. */
const ELSEWHERE = "indexeddb:";

async function read(area: Storage, key: string): Promise<string | undefined> {
  const value = area.getItem(key);
  return value?.startsWith(ELSEWHERE) ? get<string>(key) : (value ?? undefined);
}

async function keep(title: string, documentJson: string): Promise<void> {
  const recent = Recent.create();
  try {
    await recent.save(title, `{"document":${documentJson}}`, false);
  } catch (error) {
    // It is still under its old key, so it does not count as unsaved.
    await recent.forget();
    throw error;
  } finally {
    recent.close();
  }
}

/** The old keys are removed only after their text is safe under the new ones. */
export async function migrateDraft(): Promise<void> {
  const draft = await read(localStorage, DRAFT);
  const tabCopy = await read(sessionStorage, TAB_COPY);
  if (tabCopy !== undefined && tabCopy !== draft) await keep("What this tab had open", tabCopy);
  sessionStorage.removeItem(TAB_COPY);
  if (draft === undefined) return;

  await keep("My draft", draft);
  const isElsewhere = localStorage.getItem(DRAFT)?.startsWith(ELSEWHERE);
  localStorage.removeItem(DRAFT);
  if (isElsewhere) await del(DRAFT);
}

/** For a saved document whose options come from a later release: its text can still be shown. */
export function withoutOptions(json: string): string {
  return JSON.stringify(JSON.parse(json), (key, value: unknown) => (key === "options" ? undefined : value));
}
