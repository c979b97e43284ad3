import { type Answers, type Call, Instance } from "./instance.ts";

/** One wasm file: fetched when first needed, restarted after a crash, and given its jobs in turn. */
export class Build {
  readonly #url: URL;
  #module: WebAssembly.Module | undefined;
  #instance: Instance | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(url: URL) {
    this.#url = url;
  }

  async load(): Promise<void> {
    await this.#inTurn(() => this.#running());
  }

  call<K extends keyof Answers>(operation: K, call: Call): Promise<Answers[K]> {
    return this.#inTurn(async () => {
      call.signal?.throwIfAborted();
      return (await this.#running()).call(operation, call).finally(() => call.signal?.throwIfAborted());
    });
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    const outcome = this.#queue.then(task);
    const forget = () => {};
    this.#queue = outcome.then(forget, forget);
    return outcome;
  }

  async #running(): Promise<Instance> {
    if (!this.#instance || this.#instance.crashed) {
      this.#module ??= await compile(this.#url).catch((cause) => {
        throw new Error(`Could not load ${this.#url}: ${cause.message}`, { cause });
      });
      this.#instance = await Instance.start(this.#module);
    }
    return this.#instance;
  }
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  if (url.protocol === "file:") {
    // Node's fetch reads no files, and an import of node:fs would trouble bundlers for the browser.
    return WebAssembly.compile(await process.getBuiltinModule("node:fs/promises").readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  // Streaming lets the browser keep the compiled code, but needs a header that not every static host sends.
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}
