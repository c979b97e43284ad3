// Runs the npm API off the page's thread, always for the newest job only.

import type { Splinter } from "splinter-ir";
import { load } from "../api/index.ts";
import type { FromWorker, Job, Outcome, ToWorker } from "./protocol.ts";

/** How long after an answer the worker counts as idle, and fetches the back ends. */
const IDLE_MILLISECONDS = 1500;

let engine: Promise<Splinter> | undefined;
let newest = new AbortController();
let idleTimer: number | undefined;

self.onmessage = async ({ data: { id, job } }: MessageEvent<ToWorker>) => {
  newest.abort();
  self.clearTimeout(idleTimer);
  send({ id });
  if (!job) return;
  newest = new AbortController();
  const { signal } = newest;
  const outcome = await run(job, signal).catch((error: Error) => ({ failure: error.message }));
  if (signal.aborted) return;
  send({ id, outcome });
  idleTimer = self.setTimeout(prefetchTargets, IDLE_MILLISECONDS);
};

function send(message: FromWorker): void {
  self.postMessage(message);
}

async function run(job: Job, signal: AbortSignal): Promise<Outcome> {
  engine ??= load().catch((error) => {
    engine = undefined; // the next job tries again
    throw error;
  });
  const splinter = await engine;
  if (job.target) await splinter.loadTargets(); // so that the download is not timed
  const start = performance.now();
  const result = await splinter.run({ ...job, signal });
  return { result, milliseconds: performance.now() - start };
}

function prefetchTargets(): void {
  // A failure here is reported by the first job that needs a target, which fetches again.
  engine?.then((splinter) => splinter.loadTargets()).catch(() => {});
}
