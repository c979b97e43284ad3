// Joins the page's parts: each change of text or setup becomes a job, and the newest job's outcome fills the panes.

import { examples } from "splinter:menus";
import type { Diagnostic } from "splinter-ir";
import type { Outcome } from "../worker/protocol.ts";
import { EngineClient } from "./client.ts";
import { InputPane } from "./input.ts";
import { MessageList } from "./messages.ts";
import { OutputPane } from "./output.ts";
import { connectSources, setupOf } from "./sources.ts";
import { Store } from "./state.ts";
import { connectToolbar } from "./toolbar.ts";

/** Sending a text of more characters than this on every key would slow typing, so it waits for a pause. */
const LARGE_TEXT = 2_000_000;
const PAUSE_MILLISECONDS = 200;

const store = new Store(setupOf(examples[0]));
const client = new EngineClient(show);
const input = new InputPane(examples[0].source, store, runAfterEdit);
const output = new OutputPane(run);
const messages = new MessageList((diagnostic) => input.reveal(diagnostic));
let pause: number | undefined;

store.watch(run);
connectToolbar(store);
connectSources(store, input);
window.addEventListener("beforeunload", (event) => {
  if (input.edited) event.preventDefault();
});

function run(): void {
  const { passes, target } = store.setup;
  window.clearTimeout(pause);
  output.showBusy();
  client.run({ source: input.text.toString(), passes, target, remarks: true });
}

function runAfterEdit(): void {
  if (input.text.length <= LARGE_TEXT) {
    run();
    return;
  }
  window.clearTimeout(pause);
  output.showBusy();
  client.cancel();
  pause = window.setTimeout(run, PAUSE_MILLISECONDS);
}

function show(outcome: Outcome): void {
  let diagnostics: Diagnostic[] = [];
  if ("failure" in outcome) {
    output.showFailure(outcome.failure);
  } else {
    output.showResult(outcome.result, outcome.milliseconds);
    diagnostics = [...outcome.result.diagnostics, ...outcome.result.remarks];
  }
  input.mark(diagnostics);
  messages.show(diagnostics);
}
