// The recent documents. `docs/permalinks.md` gives the format.
//
// Each document has its own key in local storage, which is written at once, so a reload straight after a
// keystroke loses nothing. A long document has a base in IndexedDB, and local storage holds what has changed
// since. Only the tab that holds a document's lock writes to it; another tab's changes go to a copy. What
// storage has no room for stays in this tab's memory, and counts as a recent document until it can be written.

import { del, get, set } from "idb-keyval";

/** The document's JSON is the base's first `head` characters, then `middle`, then the base's last `tail`. */
interface Stored {
  title: string;
  /** The user's, which takes the title's place. */
  name?: string;
  /** Only such a document is ever forgotten to make room. */
  scratch?: boolean;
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
  isScratch: boolean;
  isUnsaved: boolean;
}

interface Version {
  title: string;
  json: string;
  isScratch: boolean;
  saved: number;
}

const PREFIX = "argscope.recent.v1.";
const MAX_SCRATCH = 30;
/** So that many documents fit in the 5 million characters that browsers allow. */
const MAX_MIDDLE_LENGTH = 100_000;

const newId = (): string => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");

function readStored(id: string): Stored | undefined {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + id) ?? "null") as Stored | null) ?? undefined;
  } catch {
    // Storage is blocked, or the entry is damaged. Saving reports the former.
    return undefined;
  }
}

/** By id, the documents whose latest change is not yet in storage. They may have been closed since. */
const behind = new Map<string, Recent>();
/** By id, the documents that this tab has closed, until their last write is done and their lock is free. */
const closing = new Map<string, Promise<void>>();

let lastTime = 0;
/** Never the same twice, so that the order of two saves is certain. */
const now = (): number => (lastTime = Math.max(Date.now(), lastTime + 1));

export const hasUnsaved = (): boolean => behind.size > 0;

function storedIds(): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
  } catch {
    return [];
  }
}

/** The latest first. */
export function list(): Listed[] {
  const listed: Listed[] = [];
  for (const id of new Set([...storedIds(), ...behind.keys()])) {
    const [stored, unsaved] = [readStored(id), behind.get(id)?.wanted];
    const latest = unsaved ?? stored;
    if (!latest) continue;
    const isScratch = !unsaved && stored?.scratch === true && stored.name === undefined;
    listed.push({ id, title: String(stored?.name ?? latest.title), saved: Number(latest.saved), isScratch, isUnsaved: Boolean(unsaved) });
  }
  return listed.sort((first, second) => second.saved - first.saved);
}

/** Whether the browser allowed it. */
function amend(id: string, change: Partial<Stored>): boolean {
  const stored = readStored(id);
  try {
    if (stored) localStorage.setItem(PREFIX + id, JSON.stringify({ ...stored, ...change }));
    return stored !== undefined;
  } catch {
    return false;
  }
}

export const rename = (id: string, name: string): boolean => amend(id, { name });

/** Resolves once the lock is free again. */
type Release = () => Promise<void>;

/** Resolves to nothing if another tab holds the lock. */
function tryLock(id: string): Promise<Release | undefined> {
  // Pages served over plain HTTP have no locks. They write only to the documents that they have made.
  if (!("locks" in navigator)) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const hold = (lock: Lock | null) =>
      lock ? new Promise<void>((letGo) => resolve(() => (letGo(), request))) : resolve(undefined);
    const request: Promise<void> = navigator.locks.request(PREFIX + id, { ifAvailable: true }, hold).then(
      () => undefined,
      () => resolve(undefined),
    );
  });
}

async function erase(id: string): Promise<void> {
  const base = readStored(id)?.base;
  behind.delete(id);
  if (storedIds().includes(id)) localStorage.removeItem(PREFIX + id);
  if (base) await del(base);
}

export async function remove(id: string): Promise<void> {
  await closing.get(id);
  await erase(id);
  // There may be room for them now.
  await Promise.allSettled([...behind.values()].map((recent) => recent.write()));
}

/** Forgets the oldest scratch documents, but none that a tab has open. */
async function trim(): Promise<void> {
  for (const { id } of list().filter((entry) => entry.isScratch).slice(MAX_SCRATCH)) {
    const release = await tryLock(id);
    if (release || !("locks" in navigator)) await erase(id);
    await release?.();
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
  wanted: Version = { title: "", json: "", isScratch: true, saved: 0 };
  private rebasing?: Promise<void>;

  private constructor(
    readonly id: string,
    readonly isWritable: boolean,
    private readonly lock: Promise<Release | undefined>,
  ) {}

  static create(): Recent {
    const id = newId();
    void trim().catch(() => undefined);
    return new Recent(id, true, tryLock(id));
  }

  static async open(id: string): Promise<Recent | undefined> {
    await closing.get(id);
    const lock = tryLock(id);
    const recent = new Recent(id, (await lock) !== undefined || behind.has(id), lock);
    const unsaved = behind.get(id);
    if (unsaved) {
      Object.assign(recent, { json: unsaved.wanted.json, wanted: unsaved.wanted, base: unsaved.base });
      behind.set(id, recent);
      return recent;
    }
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

  /** Makes it the latest, which is the one that the next visit opens. */
  touch(): void {
    if (this.isWritable) amend(this.id, { saved: now() });
  }

  /** Writes before it returns, wherever the browser has room for that. It rejects if nothing could be kept. */
  save(title: string, json: string, isScratch: boolean): Promise<void> {
    this.wanted = { title, json, isScratch, saved: now() };
    return this.write();
  }

  async write(): Promise<void> {
    if (this.writeWanted()) return;
    this.rebasing ??= this.rebase().finally(() => (this.rebasing = undefined));
    await this.rebasing;
  }

  /** Whether the entry is now up to date, and short enough to stay as it is. */
  private writeWanted(): boolean {
    const { title, json, isScratch, saved } = this.wanted;
    const change = difference(this.base?.json ?? "", json);
    const stored: Stored = { title, name: readStored(this.id)?.name, scratch: isScratch, saved, base: this.base?.key, ...change };
    try {
      localStorage.setItem(PREFIX + this.id, JSON.stringify(stored));
    } catch {
      behind.set(this.id, this);
      return false;
    }
    behind.delete(this.id);
    return change.middle.length <= MAX_MIDDLE_LENGTH;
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

  /** For a document that has been emptied, or undone. */
  async forget(): Promise<void> {
    const { wanted } = this;
    if (this.rebasing) await Promise.allSettled([this.rebasing]);
    // It has been written to again in the meantime.
    if (this.wanted !== wanted) return;
    this.base = undefined;
    await erase(this.id);
  }

  close(): void {
    const released = Promise.allSettled([this.rebasing]).then(async () => (await this.lock)?.());
    closing.set(this.id, released);
  }
}
