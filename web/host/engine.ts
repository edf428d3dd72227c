// Runs the analysis in a worker, on a second instance of the page's own wasm module.

interface Glue {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  answer(question: Uint8Array): Uint8Array;
}

type Start = { glue: string; module: WebAssembly.Module };
type Reply = { answer: Uint8Array } | { error: string };

export function serve(): void {
  let ready: Promise<Glue> | undefined;
  const start = async ({ glue, module }: Start): Promise<Glue> => {
    const imported = (await import(glue)) as Glue;
    await imported.default({ module_or_path: module });
    return imported;
  };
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

export class Engine {
  static script = "";
  private worker?: Worker;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly module: WebAssembly.Module) {}

  /** Answers one question at a time. After a panic the next question gets a fresh worker. */
  ask(question: Uint8Array): Promise<Uint8Array> {
    const answer = this.queue.then(() => this.send(question));
    this.queue = answer.catch(() => {
      this.worker?.terminate();
      this.worker = undefined;
    });
    return answer;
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
    const glue = document.querySelector<HTMLLinkElement>("link[rel=modulepreload]")?.href;
    worker.postMessage({ glue, module: this.module });
    return worker;
  }
}
