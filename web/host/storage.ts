// Saved documents. Web storage is written at once, so a reload straight after a keystroke loses nothing.
// What does not fit there goes to IndexedDB, and web storage holds its key.

import { get, set } from "idb-keyval";

const LONGEST = 1_000_000;
const ELSEWHERE = "indexeddb:";

const area = (isPerTab: boolean): Storage => (isPerTab ? sessionStorage : localStorage);

export async function save(key: string, isPerTab: boolean, value: string): Promise<void> {
  if (value.length <= LONGEST) return area(isPerTab).setItem(key, value);
  await set(key, value);
  area(isPerTab).setItem(key, ELSEWHERE + key);
}

export async function load(key: string, isPerTab: boolean): Promise<string | undefined> {
  const value = area(isPerTab).getItem(key);
  return value?.startsWith(ELSEWHERE) ? get<string>(key) : (value ?? undefined);
}
