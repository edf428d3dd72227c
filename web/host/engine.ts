// Runs the engine on wasm instances of its own, so that a panic cannot stop the page.
//
// The engine comes in parts. When a question calls into one that is missing, that part is fetched, and the question
// is put again to a new instance.

import { Instance, type Parts, type Reply } from "./instance";
import { fetchWhole } from "./network";

/** Whether a question brings a document, is about the last one, or needs none. */
type Topic = "new document" | "last document" | "none";
type Progress = { done: number; total: number };
/** `done` counts bytes while a part is fetched, and files otherwise. */
type OnActivity = (isFetching: boolean, done: number, total: number) => void;

/** What `ask` rejects with. */
class Failure {
  constructor(
    readonly kind: "bug" | "unreachable" | "cancelled",
    readonly cause = "",
  ) {}
}

const SHORT_DOCUMENT_BYTES = 32_000;
const KEYSTROKE_BYTES = 16;
const QUICK_ANSWER_MS = 50;
/** An instance keeps what it has read, so one that is about to answer is worth waiting for. */
const GRACE_MS = 300;
const PROGRESS_MS = 100;

/** The worker's side: its first message is the parts, and the rest are questions. */
export function serve(): void {
  let instance: Promise<Instance> | undefined;
  let lastReport = 0;
  const report = (done: number, total: number) => {
    if (performance.now() - lastReport < PROGRESS_MS) return;
    lastReport = performance.now();
    self.postMessage({ done, total });
  };
  self.onmessage = async ({ data }: MessageEvent<Parts | Uint8Array>) => {
    if (Array.isArray(data)) instance = Instance.create(data, report);
    else self.postMessage(await instance?.then((ready) => ready.ask(data)).catch((error: unknown) => ({ error: String(error) })));
  };
}

/** The build writes them into the page, each after those that it needs. */
const partTags = (): HTMLMetaElement[] => [...document.querySelectorAll<HTMLMetaElement>('meta[name="argscope-engine"]')];
const needsOf = (tag: HTMLMetaElement): string[] => tag.dataset.needs?.split(" ").filter(Boolean) ?? [];

/** The parts that have been asked for. A download that fails is forgotten, so that it can be tried again. */
class Library {
  onBytes: (count: number) => void = () => undefined;
  private readonly downloads = new Map<string, Promise<void>>();
  private readonly modules = new Map<string, WebAssembly.Module>();

  /** With those that it needs. The first part by default. */
  async fetch(name = partTags()[0]?.dataset.part ?? ""): Promise<void> {
    const tag = partTags().find((tag) => tag.dataset.part === name);
    if (!tag) throw new Error(`the page names no part ${name}`);
    const download = this.downloads.get(name) ?? this.download(name, tag.content);
    this.downloads.set(name, download);
    await Promise.all([download, ...needsOf(tag).map((needed) => this.fetch(needed))]);
  }

  private async download(name: string, file: string): Promise<void> {
    try {
      const response = await fetchWhole(new URL(file, document.baseURI).href, {}, (count) => this.onBytes(count));
      this.modules.set(name, await WebAssembly.compile(await response.arrayBuffer()));
    } catch (error) {
      this.downloads.delete(name);
      throw error;
    }
  }

  /** Those that have all that they need. */
  parts(): Parts {
    const parts: Parts = [];
    for (const tag of partTags()) {
      const part = tag.dataset.part ?? "";
      const module = this.modules.get(part);
      if (module && needsOf(tag).every((needed) => parts.some(([name]) => name === needed))) parts.push([part, module]);
    }
    return parts;
  }
}

const library = new Library();

/** Begins to fetch what every question needs, while the interface is still on its way. */
export function prefetch(): void {
  library.fetch().catch(() => undefined);
}

/**
 * The worker's answer comes a frame late. So a keystroke in a short document that was just answered quickly
 * is answered by an instance on this thread, and painted with the text.
 */
export class Engine {
  static workerScript = "";
  private worker?: Worker;
  private local?: Instance;
  /** Counts the times that the instances were dropped. */
  private generation = 0;
  private localGeneration = -1;
  private isDocumentLocal = false;
  private lastDocument = { bytes: 0, ms: Infinity };
  private queue: Promise<unknown> = Promise.resolve();
  private running?: { begun: number; cancel: () => void };

  constructor(private readonly onActivity: OnActivity) {
    library.onBytes = (count) => onActivity(true, count, 0);
  }

  /** Answers one question at a time. After a failure the next question gets a fresh instance. */
  ask(question: Uint8Array, topic: Topic): Promise<Uint8Array> {
    const result = this.queue.then(() => this.answer(question, topic));
    this.queue = result.catch(() => this.dropInstances());
    return result;
  }

  /** Gives up the question that is being answered, unless its answer is about to come. */
  supersede(): void {
    const { running } = this;
    if (running) setTimeout(running.cancel, running.begun + GRACE_MS - performance.now());
  }

  private async answer(question: Uint8Array, topic: Topic): Promise<Uint8Array> {
    const cancelled = new Promise<never>((_, reject) => {
      this.running = { begun: performance.now(), cancel: () => reject(new Failure("cancelled")) };
    });
    cancelled.catch(() => undefined);
    try {
      if (library.parts().length === 0) await Promise.race([this.fetch(), cancelled]);
      for (;;) {
        const reply = await Promise.race([this.route(question, topic), cancelled]);
        if ("answer" in reply) return reply.answer;
        if ("error" in reply) throw new Failure("bug", reply.error);
        this.dropInstances();
        await Promise.race([this.fetch(reply.missing), cancelled]);
      }
    } finally {
      this.running = undefined;
    }
  }

  private async fetch(part?: string): Promise<void> {
    this.onActivity(true, 0, 0);
    try {
      await library.fetch(part);
    } catch (error) {
      throw new Failure("unreachable", error instanceof Error ? error.message : String(error));
    }
    this.onActivity(false, 0, 0);
  }

  private dropInstances(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.local = undefined;
    this.generation += 1;
  }

  /** A question about the last document goes to the instance that has it. */
  private async route(question: Uint8Array, topic: Topic): Promise<Reply> {
    const bytes = question.length;
    const begun = performance.now();
    const hasDocument = topic === "new document";
    if (hasDocument) {
      const isKeystroke = Math.abs(bytes - this.lastDocument.bytes) <= KEYSTROKE_BYTES;
      const isQuick = bytes < SHORT_DOCUMENT_BYTES && this.lastDocument.ms < QUICK_ANSWER_MS;
      this.isDocumentLocal = this.local !== undefined && isKeystroke && isQuick;
    }
    const local = this.isDocumentLocal && topic !== "none" ? this.local : undefined;
    const reply = local ? local.ask(question) : await this.askWorker(question);
    if (hasDocument) this.lastDocument = { bytes, ms: performance.now() - begun };
    if ("answer" in reply && this.localGeneration !== this.generation) void this.startLocal();
    return reply;
  }

  /** If that fails, the worker answers everything. */
  private async startLocal(): Promise<void> {
    const { generation } = this;
    this.localGeneration = generation;
    const instance = await Instance.create(library.parts(), () => undefined).catch(() => undefined);
    // It has no document, so it must not pass for the instance that has the last one.
    if (generation !== this.generation) return;
    this.isDocumentLocal = false;
    this.local = instance;
  }

  private askWorker(question: Uint8Array): Promise<Reply> {
    if (!this.worker) {
      this.worker = new Worker(Engine.workerScript);
      this.worker.postMessage(library.parts());
    }
    const { worker } = this;
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }: MessageEvent<Reply | Progress>) =>
        "done" in data ? this.onActivity(false, data.done, data.total) : resolve(data);
      worker.onerror = (event) => reject(new Failure("unreachable", event.message || "its worker could not start"));
      worker.postMessage(question);
    });
  }
}
