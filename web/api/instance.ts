// One running copy of the wasm program. wasm/main.go is the other half of this protocol.

import { createGo } from "splinter:go";
import type { Diagnostic, RunRequest, RunResult } from "splinter-ir";

interface Job {
  source: Uint8Array;
  fileName: string;
  passes: string;
  target: string;
  remarks: boolean;
  pause(resume: (wanted: boolean) => void): void;
  report(severity: Diagnostic["severity"], message: string, pass: string, ...place: [number, number, number]): void;
  finish(output: Uint8Array, language: string): void;
}

/** Runs one job at a time. After a crash it is of no further use. */
export class Instance {
  crashed = false;
  #startJob!: (job: Job) => void;
  #failJob: (error: Error) => void = () => {};

  static async start(module: WebAssembly.Module): Promise<Instance> {
    const instance = new Instance();
    const globals = { Array, Date, Object, Uint8Array, TextDecoder, TextEncoder, crypto, performance };
    await new Promise<void>((resolve, reject) => {
      const ready = (startJob: (job: Job) => void) => {
        instance.#startJob = startJob;
        resolve();
      };
      const go = createGo({ ...globals, ready });
      instance.#failJob = reject;
      WebAssembly.instantiate(module, go.importObject)
        .then((program) => go.run(program))
        .then(() => Promise.reject(new Error("it stopped, perhaps for lack of memory")))
        .catch((cause) => instance.#crash(cause));
    });
    return instance;
  }

  /** If the request's signal aborts, this resolves early with a result that means nothing. */
  run({ source, fileName, passes, target, remarks, signal }: RunRequest): Promise<RunResult> {
    return new Promise((resolve, reject) => {
      const messages: Pick<RunResult, "diagnostics" | "remarks"> = { diagnostics: [], remarks: [] };
      const job: Job = {
        source: typeof source === "string" ? new TextEncoder().encode(source) : source,
        fileName: fileName ?? "",
        passes: passes ?? "",
        target: target ?? "",
        remarks: Boolean(remarks),
        pause: (resume) => afterPendingEvents(() => this.#enter(() => resume(!signal?.aborted))),
        report(severity, message, pass, line, column, endColumn) {
          const list = severity === "remark" ? messages.remarks : messages.diagnostics;
          list.push({ severity, message, pass, line, column, endColumn });
        },
        finish: (output, language) => resolve({ output: new TextDecoder().decode(output), language, ...messages }),
      };
      this.#failJob = reject;
      this.#enter(() => this.#startJob(job));
    });
  }

  /** A trap or an overflow of the host's stack unwinds through Go, and leaves its runtime in no state to go on. */
  #enter(call: () => void): void {
    try {
      call();
    } catch (cause) {
      this.#crash(cause);
    }
  }

  #crash(cause: unknown): void {
    this.crashed = true;
    this.#failJob(new Error(`Splinter's engine crashed: ${cause instanceof Error ? cause.message : cause}`, { cause }));
  }
}

/** Unlike a timer, a message is never delayed on purpose. */
function afterPendingEvents(callback: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    callback();
  };
  port2.postMessage(null);
}
