// Runs the engine on wasm instances of its own, so that a panic cannot stop the page.
//
// There are two builds. The lean one is the page's own module. The full one has every reader and tool, and
// is fetched when the lean one cannot answer.

interface Glue {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  answer(question: Uint8Array): Uint8Array;
}

interface Build {
  /** The address of wasm-bindgen's JavaScript for the module. */
  glue: string;
  module: WebAssembly.Module;
}

/** Whether a question brings a document, is about the last one, or needs none. */
type Topic = "new document" | "last document" | "none";

type Reply = { answer: Uint8Array } | { error: string };

async function instantiate({ glue, module }: Build): Promise<Glue> {
  const imported = (await import(glue)) as Glue;
  await imported.default({ module_or_path: module });
  return imported;
}

/** The worker's side: its first message is the build, and the rest are questions. */
export function serve(): void {
  let instance: Promise<Glue> | undefined;
  self.onmessage = async ({ data }: MessageEvent<Build | Uint8Array>) => {
    if (!(data instanceof Uint8Array)) {
      instance = instantiate(data);
      return;
    }
    try {
      self.postMessage({ answer: (await instance)?.answer(data) });
    } catch (error) {
      self.postMessage({ error: String(error) });
    }
  };
}

/** `web/host/stamp.js` writes the full build's hashed names into the page. */
function fullBuildAddress(part: "glue" | "module"): string {
  const name = document.querySelector<HTMLMetaElement>(`meta[name="argscope-engine-${part}"]`)?.content;
  return new URL(name ?? "", document.baseURI).href;
}

const SHORT_DOCUMENT_BYTES = 32_000;
const KEYSTROKE_BYTES = 16;
const QUICK_ANSWER_MS = 50;

/**
 * The worker's answer comes a frame late. So a keystroke in a short document that was just answered quickly
 * is answered by an instance on this thread, and painted with the text.
 */
export class Engine {
  static workerScript = "";
  private build: Build;
  private worker?: Worker;
  private local?: Glue;
  private isLocalStarted = false;
  private localStarts = 0;
  private isDocumentLocal = false;
  private lastDocument = { bytes: 0, ms: Infinity };
  private queue: Promise<unknown> = Promise.resolve();

  constructor(module: WebAssembly.Module) {
    const glue = document.querySelector<HTMLLinkElement>("link[rel=modulepreload]")?.href ?? "";
    this.build = { glue, module };
  }

  /** Answers one question at a time. After a panic the next question gets a fresh instance. */
  ask(question: Uint8Array, topic: Topic): Promise<Uint8Array> {
    return this.enqueue(() => this.route(question, topic));
  }

  /** Moves to the full build, which starts without a document. */
  useFullBuild(): Promise<void> {
    return this.enqueue(async () => {
      if (this.build.glue === fullBuildAddress("glue")) return;
      const response = await fetch(fullBuildAddress("module"));
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      this.build = { glue: fullBuildAddress("glue"), module: await WebAssembly.compile(await response.arrayBuffer()) };
      this.dropInstances();
    });
  }

  private enqueue<T>(task: () => Promise<T>): Promise<T> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => this.dropInstances());
    return result.catch((error: unknown) => Promise.reject(String(error)));
  }

  private dropInstances(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.local = undefined;
    this.isLocalStarted = false;
  }

  /** A question about the last document goes to the instance that has it. */
  private async route(question: Uint8Array, topic: Topic): Promise<Uint8Array> {
    const bytes = question.length;
    const begun = performance.now();
    const hasDocument = topic === "new document";
    if (hasDocument) {
      const isKeystroke = Math.abs(bytes - this.lastDocument.bytes) <= KEYSTROKE_BYTES;
      const isQuick = bytes < SHORT_DOCUMENT_BYTES && this.lastDocument.ms < QUICK_ANSWER_MS;
      this.isDocumentLocal = this.local !== undefined && isKeystroke && isQuick;
    }
    const local = this.isDocumentLocal && topic !== "none" ? this.local : undefined;
    const answer = local ? local.answer(question) : await this.askWorker(question);
    if (hasDocument) this.lastDocument = { bytes, ms: performance.now() - begun };
    if (!this.isLocalStarted) void this.startLocal();
    return answer;
  }

  /** Each fragment gives a new instance of the same cached file. If that fails, the worker answers everything. */
  private async startLocal(): Promise<void> {
    this.isLocalStarted = true;
    this.localStarts += 1;
    const { build } = this;
    const glue = `${build.glue}#${this.localStarts}`;
    const instance = await instantiate({ glue, module: build.module }).catch(() => undefined);
    if (build === this.build) this.local = instance;
  }

  private askWorker(question: Uint8Array): Promise<Uint8Array> {
    if (!this.worker) {
      this.worker = new Worker(Engine.workerScript);
      this.worker.postMessage(this.build);
    }
    const { worker } = this;
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }: MessageEvent<Reply>) => ("error" in data ? reject(data.error) : resolve(data.answer));
      worker.onerror = (event) => reject(event.message || "the worker could not start");
      worker.postMessage(question, [question.buffer]);
    });
  }
}
