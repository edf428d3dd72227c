// Runs the analysis on other instances of the page's own wasm module, so that a panic cannot stop the page.

interface Glue {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  answer(question: Uint8Array): Uint8Array;
}

type Start = { glue: string; module: WebAssembly.Module };
type Reply = { answer: Uint8Array } | { error: string };

async function start({ glue, module }: Start): Promise<Glue> {
  const imported = (await import(glue)) as Glue;
  await imported.default({ module_or_path: module });
  return imported;
}

export function serve(): void {
  let ready: Promise<Glue> | undefined;
  self.onmessage = async ({ data }: MessageEvent<Start | Uint8Array>) => {
    if (!(data instanceof Uint8Array)) {
      ready = start(data);
      return;
    }
    try {
      self.postMessage({ answer: (await ready)?.answer(data) });
    } catch (error) {
      self.postMessage({ error: String(error) });
    }
  };
}

const SHORT_BYTES = 32_000;
const KEYSTROKE_BYTES = 16;
const QUICK_MS = 50;

/**
 * The worker's answer comes a frame late. So a keystroke in a short document that was just answered quickly
 * is answered on this thread, and painted with the text.
 */
export class Engine {
  static script = "";
  private readonly glue = document.querySelector<HTMLLinkElement>("link[rel=modulepreload]")?.href ?? "";
  private worker?: Worker;
  private local?: Glue;
  private localStart?: Promise<unknown>;
  private localStarts = 0;
  private isDocumentLocal = false;
  private last = { bytes: 0, ms: Infinity };
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly module: WebAssembly.Module) {}

  /** Answers one question at a time. After a panic the next question gets a fresh instance. */
  ask(question: Uint8Array, hasDocument: boolean): Promise<Uint8Array> {
    const answer = this.queue.then(() => this.route(question, hasDocument));
    this.queue = answer.catch(() => {
      this.worker?.terminate();
      this.worker = this.local = this.localStart = undefined;
    });
    return answer.catch((error: unknown) => Promise.reject(String(error)));
  }

  /** A question without a document goes to the instance that has the last one. */
  private async route(question: Uint8Array, hasDocument: boolean): Promise<Uint8Array> {
    const [bytes, begun] = [question.length, performance.now()];
    const local = bytes < SHORT_BYTES ? this.local : undefined;
    if (hasDocument) {
      const isKeystroke = Math.abs(bytes - this.last.bytes) <= KEYSTROKE_BYTES;
      this.isDocumentLocal = local !== undefined && isKeystroke && this.last.ms < QUICK_MS;
    }
    const answer = local && this.isDocumentLocal ? local.answer(question) : await this.send(question);
    if (hasDocument) this.last = { bytes, ms: performance.now() - begun };
    this.localStart ??= this.startLocal();
    return answer;
  }

  /** Each fragment gives a new instance of the same cached file. Without one, the worker answers everything. */
  private async startLocal(): Promise<void> {
    const glue = `${this.glue}#${++this.localStarts}`;
    this.local = await start({ glue, module: this.module }).catch(() => undefined);
  }

  private send(question: Uint8Array): Promise<Uint8Array> {
    const worker = (this.worker ??= this.spawn());
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }: MessageEvent<Reply>) => ("error" in data ? reject(data.error) : resolve(data.answer));
      worker.onerror = (event) => reject(event.message || "the worker could not start");
      worker.postMessage(question, [question.buffer]);
    });
  }

  private spawn(): Worker {
    const worker = new Worker(Engine.script);
    worker.postMessage({ glue: this.glue, module: this.module });
    return worker;
  }
}
