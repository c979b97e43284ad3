// Runs the interpreter, the check or the reducer on a thread of its own, so that none can keep the output waiting.

import { Build } from "../api/build.ts";
import { toolsOf } from "../api/tools.ts";
import type { FromTool, ToTool } from "./protocol.ts";

const tools = toolsOf(new Build(new URL("./splinter-full.wasm", import.meta.url)));
let newest = new AbortController();

self.onmessage = async ({ data: { id, task } }: MessageEvent<ToTool>) => {
  newest.abort();
  send({ id });
  if (!task) return;
  newest = new AbortController();
  const request = { ...task.request, signal: newest.signal, onProgress: (progress: unknown) => send({ id, progress }) };
  try {
    send({ id, value: await Reflect.apply(tools[task.method], undefined, [request]) });
  } catch (error) {
    send({ id, error: error as Error });
  }
};

function send(message: FromTool): void {
  self.postMessage(message);
}
