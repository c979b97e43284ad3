import { Compartment } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { RunResult, Verdict } from "splinter-ir";
import { copy } from "./clipboard.ts";
import { count, find } from "./dom.ts";
import { basics } from "./editor/basics.ts";
import { difference } from "./editor/difference.ts";
import { highlighting } from "./editor/highlight.ts";
import { readOnly } from "./editor/roles.ts";
import { missHighlight, setMisses } from "./editor/verdicts.ts";

/** The read-only output. When a run gives none, the last good one stays, dimmed. */
export class OutputPane {
  readonly #pane = find("output", HTMLElement);
  readonly #status = find("status", HTMLElement);
  readonly #copy = find("copy", HTMLButtonElement);
  readonly #failure = find("failure", HTMLElement);
  readonly #language = new Compartment();
  readonly #view = new EditorView({
    parent: find("result", HTMLElement),
    extensions: [basics("Output"), this.#language.of([]), missHighlight, readOnly],
  });
  #output = "";

  constructor(onRetry: () => void) {
    find("retry", HTMLButtonElement).onclick = onRetry;
    this.#copy.onclick = () => copy(this.#copy, this.#output, () => this.#selectAll());
  }

  scrollToTop(): void {
    this.#view.scrollDOM.scrollTo(0, 0);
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

  /** Highlights the nearest misses of failed checks. */
  showMisses(verdicts: Verdict[]): void {
    const lines = verdicts.filter((verdict) => this.#holdsMiss(verdict)).map(({ missLine }) => missLine);
    this.#view.dispatch({ effects: setMisses(this.#view.state.doc, [...new Set(lines)]) });
  }

  revealMiss(verdict: Verdict): void {
    if (!this.#holdsMiss(verdict)) return;
    const { from } = this.#view.state.doc.line(verdict.missLine);
    this.#view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "center" }) });
  }

  /** The miss may be in another RUN line's output. */
  #holdsMiss({ missLine, missText }: Verdict): boolean {
    const { doc } = this.#view.state;
    return missLine > 0 && missLine <= doc.lines && doc.line(missLine).text === missText;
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

  #selectAll(): void {
    this.#view.dispatch({ selection: { anchor: 0, head: this.#view.state.doc.length } });
    this.#view.focus();
  }
}
