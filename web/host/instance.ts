// One instance of the engine, made of those of its parts that have been fetched. `xtask/src/site/split.rs` makes them.

/** By name, each after those that it needs. The first has the memory. */
export type Parts = [name: string, module: WebAssembly.Module][];
export type OnProgress = (done: number, total: number) => void;
/** After `missing` or `error` the instance was left in mid-call, and is of no more use. */
export type Reply = { answer: Uint8Array } | { missing: string } | { error: string };

interface Base {
  memory: WebAssembly.Memory;
  message(length: number): number;
  answer(): number;
}

class MissingPart {
  constructor(readonly name: string) {}
}

/** Stands for a function of a part that is not there. That part puts the real one in its place. */
const missing = (part: string) => () => {
  throw new MissingPart(part);
};

export class Instance {
  private readonly exports = new Map<string, WebAssembly.Exports>();

  static async create(parts: Parts, progress: OnProgress): Promise<Instance> {
    const instance = new Instance();
    for (const [name, module] of parts) {
      const imports: WebAssembly.Imports = { page: { progress } };
      for (const { module: part, name } of WebAssembly.Module.imports(module)) {
        (imports[part] ??= {})[name] ??= instance.exports.get(part)?.[name] ?? missing(part);
      }
      instance.exports.set(name, (await WebAssembly.instantiate(module, imports)).exports);
    }
    return instance;
  }

  ask(question: Uint8Array): Reply {
    const base = this.exports.values().next().value as unknown as Base;
    // Memory may grow at any call, which makes earlier views of it void.
    const message = (length: number) => {
      const address = base.message(length) >>> 0;
      return new Uint8Array(base.memory.buffer, address, length);
    };
    try {
      message(question.length).set(question);
      return { answer: message(base.answer()).slice() };
    } catch (error) {
      return error instanceof MissingPart ? { missing: error.name } : { error: String(error) };
    }
  }
}
