// The npm package's entry. splinter.d.ts holds its types and their documentation.

import type { RunRequest, Splinter } from "splinter-ir";
import { Build } from "./build.ts";

export async function load(): Promise<Splinter> {
  // Bundlers find the wasm files by this exact form of expression.
  const first = new Build(new URL("./splinter.wasm", import.meta.url));
  const full = new Build(new URL("./splinter-full.wasm", import.meta.url));
  await first.load();
  return {
    async run(request) {
      checkTypes(request);
      return (request.target ? full : first).run({ ...request });
    },
    loadTargets: () => full.load(),
  };
}

function checkTypes(request: RunRequest): void {
  if (typeof request?.source !== "string" && !(request?.source instanceof Uint8Array)) {
    throw new TypeError("source must be a string or a Uint8Array");
  }
  for (const field of ["passes", "target", "fileName"] as const) {
    if (typeof (request[field] ?? "") !== "string") throw new TypeError(`${field} must be a string`);
  }
}
