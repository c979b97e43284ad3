import { Compartment } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { RunResult } from "splinter-ir";
import { count, make, sentence } from "../page/dom.ts";
import { basics } from "../page/editor/basics.ts";
import { difference } from "../page/editor/difference.ts";
import { highlighting } from "../page/editor/highlight.ts";
import { readOnly } from "../page/editor/roles.ts";
import type { AllSettings } from "../page/state.ts";

/** Lines that say only that the text came from no file. They would be a third of a small example's output. */
const NAMELESS_HEADER = /^; ModuleID = '<stdin>'\n(?:source_filename = "<stdin>"\n)?\n?/;

/** An editor under a caption. */
export function pane(name: string, view: EditorView, ...caption: (Node | string)[]): HTMLElement {
  const editor = make("div", { className: "editor" }, view.dom);
  return make("div", { className: `pane ${name}` }, make("div", { className: "caption" }, ...caption), editor);
}

/** An embed's output. When a run gives none, the last good one stays, dimmed. */
export class Output {
  readonly element: HTMLElement;
  readonly #view: EditorView;
  readonly #language = new Compartment();
  readonly #status = make("span", { role: "status" }, "Loading the engine…");
  readonly #retry = make("button", { type: "button", className: "retry", hidden: true }, "Try again");
  /** The settings that the bar does not show. */
  readonly #detail: string;

  constructor(root: ShadowRoot, { target, triple, cpu, optLevel, choice }: AllSettings, onRetry: () => void) {
    this.#detail = [target, triple, cpu, optLevel && `-O${optLevel}`, choice].filter(Boolean).join(" · ");
    this.#view = new EditorView({ root, extensions: [basics("Output"), readOnly, this.#language.of([])] });
    this.#retry.onclick = onRetry;
    this.element = pane("output", this.#view, make("b", {}, "Output"), this.#status, this.#retry);
  }

  destroy(): void {
    this.#view.destroy();
  }

  showBusy(): void {
    this.element.ariaBusy = "true";
  }

  show({ output, language, diagnostics }: RunResult): void {
    this.#retry.hidden = true;
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    if (errors > 0) {
      const kept = this.#view.state.doc.length > 0 ? " · showing the last good output" : "";
      this.#settle(count(errors, "error") + kept, true);
      return;
    }
    this.#view.dispatch({
      changes: difference(this.#view.state.doc.toString(), output.replace(NAMELESS_HEADER, "").trimEnd()),
      effects: this.#language.reconfigure(highlighting(language)),
    });
    this.#settle(this.#detail, false);
  }

  /** Says that the engine itself failed to load or to finish. */
  showFailure(message: string): void {
    this.#retry.hidden = false;
    this.#settle(sentence(message), true);
  }

  #settle(status: string, stale: boolean): void {
    if (this.#status.textContent !== status) this.#status.textContent = status;
    this.element.classList.toggle("stale", stale);
    this.element.ariaBusy = "false";
  }
}
