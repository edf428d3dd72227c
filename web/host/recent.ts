// The recent documents. `docs/permalinks.md` gives the format.
//
// Each document has its own key in local storage, which is written at once, so a reload straight after a
// keystroke loses nothing. A long document has a base in IndexedDB, and local storage holds what has changed
// since. Only the tab that holds a document's lock writes to it; another tab's changes go to a copy.

import { del, get, set } from "idb-keyval";

/** The document's JSON is the base's first `head` characters, then `middle`, then the base's last `tail`. */
interface Stored {
  title: string;
  /** In milliseconds since 1970. */
  saved: number;
  /** A key in IndexedDB. */
  base?: string;
  head: number;
  middle: string;
  tail: number;
}

interface Base {
  key: string;
  json: string;
}

export interface Listed {
  id: string;
  title: string;
  saved: number;
}

const PREFIX = "argscope.recent.v1.";
const MOST_DOCUMENTS = 30;
/** So that all of the documents fit in the 5 million characters that browsers allow. */
const LONGEST_MIDDLE = 100_000;

const newId = (): string => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");

function readStored(id: string): Stored | undefined {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + id) ?? "null") as Stored | null) ?? undefined;
  } catch {
    // Storage is blocked, or the entry is damaged. Saving reports the former.
    return undefined;
  }
}

/** The latest first. */
export function list(): Listed[] {
  let keys: string[];
  try {
    keys = Object.keys(localStorage);
  } catch {
    return [];
  }
  const listed: Listed[] = [];
  for (const key of keys.filter((key) => key.startsWith(PREFIX))) {
    const id = key.slice(PREFIX.length);
    const stored = readStored(id);
    if (stored) listed.push({ id, title: String(stored.title), saved: Number(stored.saved) });
  }
  return listed.sort((first, second) => second.saved - first.saved);
}

/** Resolves to a function that releases the lock, or to nothing if another tab holds it. */
function tryLock(id: string): Promise<(() => void) | undefined> {
  // Pages served over plain HTTP have no locks. They write only to the documents that they have made.
  if (!("locks" in navigator)) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const hold = (lock: Lock | null) => (lock ? new Promise<void>((release) => resolve(release)) : resolve(undefined));
    navigator.locks.request(PREFIX + id, { ifAvailable: true }, hold).catch(() => resolve(undefined));
  });
}

async function remove(id: string): Promise<void> {
  const base = readStored(id)?.base;
  localStorage.removeItem(PREFIX + id);
  if (base) await del(base);
}

/** Forgets the oldest documents, but none that a tab has open. */
async function trim(): Promise<void> {
  for (const { id } of list().slice(MOST_DOCUMENTS)) {
    const release = await tryLock(id);
    if (release || !("locks" in navigator)) await remove(id);
    release?.();
  }
}

function difference(base: string, json: string): Pick<Stored, "head" | "middle" | "tail"> {
  const shorter = Math.min(base.length, json.length);
  let head = 0;
  while (head < shorter && base.charCodeAt(head) === json.charCodeAt(head)) head++;
  let tail = 0;
  while (head + tail < shorter && base.charCodeAt(base.length - 1 - tail) === json.charCodeAt(json.length - 1 - tail)) tail++;
  return { head, middle: json.slice(head, json.length - tail), tail };
}

/** The documents whose latest change is not yet in storage. */
const behind = new Set<Recent>();

/** The browser then asks before it leaves a page whose text is still being written, or could not be. */
export function installLeaveGuard(): void {
  addEventListener("beforeunload", (event) => {
    if (behind.size > 0) event.preventDefault();
  });
}

/**
 * A history entry names its recent document. Chromium can lose that in a reload that follows at once, and the page
 * would then open the link in its address, which is a few keystrokes behind.
 */
export function keepEntryOverReload(): void {
  const KEY = "argscope.entry";
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  try {
    const id = sessionStorage.getItem(KEY);
    if (navigation?.type === "reload" && id) history.replaceState(id, "");
    sessionStorage.removeItem(KEY);
  } catch {
    // Storage is blocked, so there is no recent document either.
    return;
  }
  addEventListener("pagehide", () => sessionStorage.setItem(KEY, typeof history.state === "string" ? history.state : ""));
}

/** One recent document, as this tab has it open. */
export class Recent {
  /** As it was when it was opened. */
  json = "";
  private base?: Base;
  /** The latest that was asked to be saved. */
  private wanted = { title: "", json: "" };
  private rebasing?: Promise<void>;

  private constructor(
    readonly id: string,
    readonly isWritable: boolean,
    private readonly lock: Promise<(() => void) | undefined>,
  ) {}

  static create(): Recent {
    const id = newId();
    void trim().catch(() => undefined);
    return new Recent(id, true, tryLock(id));
  }

  static async open(id: string): Promise<Recent | undefined> {
    const lock = tryLock(id);
    const recent = new Recent(id, (await lock) !== undefined, lock);
    const stored = readStored(id);
    const base = stored?.base ? await get<string>(stored.base).catch(() => undefined) : "";
    if (!stored || base === undefined) {
      recent.close();
      return undefined;
    }
    if (stored.base) recent.base = { key: stored.base, json: base };
    recent.json = base.slice(0, stored.head) + stored.middle + base.slice(base.length - stored.tail);
    return recent;
  }

  /** Writes before it returns, wherever the browser has room for that. It rejects if nothing could be kept. */
  async save(title: string, json: string): Promise<void> {
    this.wanted = { title, json };
    if (this.writeWanted()) return;
    this.rebasing ??= this.rebase().finally(() => (this.rebasing = undefined));
    await this.rebasing;
  }

  /** Whether the entry is now up to date, and short enough to stay as it is. */
  private writeWanted(): boolean {
    const { title, json } = this.wanted;
    const change = difference(this.base?.json ?? "", json);
    const stored: Stored = { title, saved: Date.now(), base: this.base?.key, ...change };
    try {
      localStorage.setItem(PREFIX + this.id, JSON.stringify(stored));
    } catch {
      behind.add(this);
      return false;
    }
    behind.delete(this);
    return change.middle.length <= LONGEST_MIDDLE;
  }

  /** The entry names a base only once that is committed, so it is whole at every moment. */
  private async rebase(): Promise<void> {
    const oldKey = readStored(this.id)?.base;
    const base = { key: `${PREFIX}${this.id}.${newId()}`, json: this.wanted.json };
    await set(base.key, base.json);
    this.base = base;
    const isWritten = this.writeWanted();
    const isInUse = readStored(this.id)?.base === base.key;
    const unusedKey = isInUse ? oldKey : base.key;
    if (!isInUse) this.base = undefined;
    if (unusedKey) await del(unusedKey);
    if (isWritten && this.wanted.json === base.json) return;
    if (this.wanted.json === base.json) throw new Error("local storage is full or blocked");
    // More was typed in the meantime.
    if (!this.writeWanted()) await this.rebase();
  }

  /** For a document that has been emptied. */
  async forget(): Promise<void> {
    const { wanted } = this;
    await this.rebasing;
    // It has been written to again in the meantime.
    if (this.wanted !== wanted) return;
    behind.delete(this);
    this.base = undefined;
    await remove(this.id);
  }

  close(): void {
    void Promise.allSettled([this.rebasing]).then(async () => {
      behind.delete(this);
      (await this.lock)?.();
    });
  }
}
