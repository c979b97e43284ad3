import type { FromWorker, Job, Outcome, ToWorker } from "../worker/protocol.ts";

/** A working engine takes a message within milliseconds. One that stays deaf this long is stuck or gone. */
const SILENCE_MILLISECONDS = 5000;

/** The page's end of the worker. It reports only the newest job's outcome, and replaces a worker that dies. */
export class EngineClient {
  readonly #onOutcome: (outcome: Outcome) => void;
  #worker: Worker | undefined;
  /** Until then, silence may be a slow download. */
  #workerHasSpoken = false;
  #watchdog: number | undefined;
  #newest: ToWorker = { id: 0 };
  #retried = false;

  constructor(onOutcome: (outcome: Outcome) => void) {
    this.#onOutcome = onOutcome;
  }

  /** Supersedes the job under way. */
  run(job: Job): void {
    this.#newest = { id: this.#newest.id + 1, job };
    this.#retried = false;
    this.#send();
  }

  /** Abandons the job under way. */
  cancel(): void {
    this.#newest = { id: this.#newest.id + 1 };
    this.#send();
  }

  #send(): void {
    this.#worker ??= this.#start();
    this.#worker.postMessage(this.#newest);
    if (this.#workerHasSpoken) this.#watchdog ??= window.setTimeout(() => this.#restart(), SILENCE_MILLISECONDS);
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    this.#workerHasSpoken = false;
    worker.onerror = () => this.#restart();
    worker.onmessage = ({ data: { id, outcome } }: MessageEvent<FromWorker>) => {
      this.#workerHasSpoken = true;
      this.#stopWatchdog();
      if (outcome && id === this.#newest.id) this.#onOutcome(outcome);
    };
    return worker;
  }

  /** A job gets one more try, so that one which kills every worker cannot loop. */
  #restart(): void {
    this.#stopWatchdog();
    this.#worker?.terminate();
    this.#worker = undefined;
    if (!this.#newest.job) return;
    if (this.#retried) {
      this.#onOutcome({ failure: "The engine's worker stopped, or could not be loaded." });
      return;
    }
    this.#retried = true;
    this.#send();
  }

  #stopWatchdog(): void {
    window.clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
  }
}
