import { Compartment, EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { RunResult } from "splinter-ir";
import { count, find } from "./dom.ts";
import { basics } from "./editor/basics.ts";
import { highlighting } from "./editor/highlight.ts";

const COPY_NOTICE_MILLISECONDS = 1500;

/** The read-only output. When a run gives none, the last good one stays, dimmed. */
export class OutputPane {
  readonly #pane = find("output", HTMLElement);
  readonly #status = find("status", HTMLElement);
  readonly #copy = find("copy", HTMLButtonElement);
  readonly #failure = find("failure", HTMLElement);
  readonly #language = new Compartment();
  readonly #view = new EditorView({
    parent: find("result", HTMLElement),
    extensions: [
      basics("Output"),
      this.#language.of([]),
      EditorState.readOnly.of(true),
      // The caret stays, for selecting by keyboard; a phone's keyboard does not open.
      EditorView.contentAttributes.of({ inputmode: "none" }),
    ],
  });
  #output = "";

  constructor(onRetry: () => void) {
    find("retry", HTMLButtonElement).onclick = onRetry;
    this.#copy.onclick = () => this.#copyOutput();
  }

  showBusy(): void {
    this.#pane.ariaBusy = "true";
  }

  showResult({ output, language, diagnostics }: RunResult, milliseconds: number): void {
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    this.#failure.hidden = true;
    if (errors > 0) {
      this.#showStale(count(errors, "error"));
      return;
    }
    this.#replaceText(output, language);
    const lines = this.#view.state.doc.lines - 1;
    this.#settle(`${count(lines, "line")} in ${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`, false);
  }

  /** Says that the engine itself failed to load or to finish. */
  showFailure(message: string): void {
    find("failure-text", HTMLElement).textContent = message;
    this.#failure.hidden = false;
    this.#showStale("Not run");
  }

  #showStale(cause: string): void {
    this.#settle(this.#output ? `${cause} · showing the last good output` : cause, true);
  }

  #settle(status: string, stale: boolean): void {
    this.#status.textContent = status;
    this.#pane.classList.toggle("stale", stale);
    this.#pane.ariaBusy = "false";
    this.#copy.disabled = stale; // it would pass for the present input's output
  }

  /** Changes only the part that differs, which is quick and keeps the reader's place. */
  #replaceText(output: string, language: string): void {
    const view = this.#view;
    const change = difference(this.#output, output);
    const changes = view.state.changes(change);
    const effects = [this.#language.reconfigure(highlighting(language))];
    const { scrollTop } = view.scrollDOM;
    const top = view.lineBlockAtHeight(scrollTop).from;
    if (scrollTop > 0 && top > change.from && top < change.to) {
      // The top line is replaced, so its number is the best guide to where the reader was.
      const next = changes.apply(view.state.doc);
      const line = next.line(Math.min(view.state.doc.lineAt(top).number, next.lines));
      effects.push(EditorView.scrollIntoView(line.from, { y: "start", yMargin: 0 }));
    }
    view.dispatch({ changes, effects });
    this.#output = output;
  }

  async #copyOutput(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.#output);
      this.#copy.textContent = "Copied";
    } catch {
      // Browsers withhold the clipboard from plain HTTP, and the user may too.
      this.#view.dispatch({ selection: { anchor: 0, head: this.#view.state.doc.length } });
      this.#view.focus();
      this.#copy.textContent = "Selected: copy by hand";
    }
    window.setTimeout(() => this.#copy.replaceChildren("Copy"), COPY_NOTICE_MILLISECONDS);
  }
}

/** The one replacement, between their common start and their common end, that turns `before` into `after`. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before.charCodeAt(start) === after.charCodeAt(start)) start++;
  let end = before.length;
  let newEnd = after.length;
  while (Math.min(end, newEnd) > start && before.charCodeAt(end - 1) === after.charCodeAt(newEnd - 1)) {
    end--;
    newEnd--;
  }
  return { from: start, to: end, insert: after.slice(start, newEnd) };
}
