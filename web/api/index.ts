// The npm package's entry. splinter.d.ts holds its types and their documentation.

import type { Diagnostic, RunRequest, RunResult, Splinter } from "splinter-ir";
import { version } from "../../package.json";
import { Build } from "./build.ts";
import { checkText, decode, openedLink, requestCall, stateCall } from "./calls.ts";
import { needsFullBuild } from "./needs.ts";
import { toolsOf } from "./tools.ts";

export async function load(): Promise<Splinter> {
  // Bundlers find the wasm files by this exact form of expression.
  const first = new Build(new URL("./splinter.wasm", import.meta.url));
  const full = new Build(new URL("./splinter-full.wasm", import.meta.url));
  await first.load();
  return {
    ...toolsOf(full),
    run: (request) => run(needsFullBuild(request) ? full : first, request),
    link: async (state) => first.call("link", stateCall(state)),
    open: async (url) => openedLink(await first.call("open", { source: String(url) })),
    digest: async (output) => first.call("digest", { source: checkText("output", output) }),
    async report(state, link) {
      const call = { ...requestCall(state), repair: true };
      const settings = { ...call.settings, version, link: String(link ?? "") };
      return (needsFullBuild(state) ? full : first).call("report", { ...call, settings });
    },
    reproFile: async (state) => full.call("reproFile", { ...requestCall(state), repair: true }),
    test: async (request) => full.call("test", requestCall(request)),
    writeChecks: async (request) => decode(await full.call("writeChecks", requestCall(request))),
    loadTargets: () => full.load(),
  };
}

async function run(build: Build, request: RunRequest): Promise<RunResult> {
  const diagnostics: Diagnostic[] = [];
  const remarks: Diagnostic[] = [];
  const onMessage = (message: Diagnostic) => (message.severity === "remark" ? remarks : diagnostics).push(message);
  const answer = await build.call("run", { ...requestCall(request), onMessage });
  return { ...answer, output: decode(answer.output), repaired: decode(answer.repaired), diagnostics, remarks };
}
