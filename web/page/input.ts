import { history, historyKeymap, invertedEffects, isolateHistory, undo, undoDepth } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, StateEffect, type Text, type Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, placeholder, type ViewUpdate } from "@codemirror/view";
import type { Diagnostic } from "splinter-ir";
import { find } from "./dom.ts";
import { basics } from "./editor/basics.ts";
import { highlighting } from "./editor/highlight.ts";
import { rangeOf } from "./editor/positions.ts";
import type { Setup, Store } from "./state.ts";

/** Travels with a replacement of the whole text, so that undo brings back the pipeline and the target too. */
const changeSetup = StateEffect.define<Partial<Setup>>();

/** The source editor. */
export class InputPane {
  /** Whether the user has typed or pasted anything, which would be lost with the page. */
  edited = false;
  readonly #view: EditorView;
  readonly #store: Store;
  readonly #onChange: () => void;
  readonly #undo = find("undo", HTMLButtonElement);

  /** `onChange` is called when only the text changes. A change that comes with a setup goes to the store. */
  constructor(source: string, store: Store, onChange: () => void) {
    this.#store = store;
    this.#onChange = onChange;
    this.#view = new EditorView({
      parent: find("source", HTMLElement),
      doc: source,
      extensions: [
        lintGutter(),
        basics("Input"),
        highlighting("llvm"),
        highlightActiveLineGutter(),
        bracketMatching(),
        placeholder("Paste LLVM IR, or drop a .ll file."),
        EditorState.languageData.of(() => [{ commentTokens: { line: ";" } }]),
        history({ minDepth: 10_000 }),
        keymap.of(historyKeymap),
        invertedEffects.of((transaction) => (setupChange(transaction) ? [changeSetup.of(store.setup)] : [])),
        EditorView.updateListener.of((update) => this.#updated(update)),
      ],
    });
    this.#undo.onclick = () => undo(this.#view);
  }

  get text(): Text {
    return this.#view.state.doc;
  }

  /** Replaces the text and the setup in one step, which one undo takes back. */
  replace(source: string, setup: Partial<Setup>): void {
    this.#view.dispatch({
      changes: { from: 0, to: this.text.length, insert: source },
      selection: { anchor: 0 },
      effects: changeSetup.of(setup),
      annotations: isolateHistory.of("full"),
      scrollIntoView: true,
    });
  }

  /** Marks the diagnostics that have a place. They must be about the present text. */
  mark(diagnostics: Diagnostic[]): void {
    const marks = diagnostics
      .filter(({ line }) => line > 0)
      .map((diagnostic) => ({
        ...rangeOf(this.text, diagnostic),
        severity: diagnostic.severity === "remark" ? ("info" as const) : diagnostic.severity,
        message: diagnostic.message,
        source: diagnostic.pass,
      }));
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  /** Selects a diagnostic's place. */
  reveal(diagnostic: Diagnostic): void {
    const { from, to } = rangeOf(this.text, diagnostic);
    this.#view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    this.#view.focus();
  }

  #updated(update: ViewUpdate): void {
    this.#undo.disabled = undoDepth(update.state) === 0;
    for (const transaction of update.transactions) {
      this.edited ||= transaction.isUserEvent("input");
      const change = setupChange(transaction);
      if (change) this.#store.update(change);
      else if (transaction.docChanged) this.#onChange();
    }
  }
}

/** What a transaction does to the setup. Typing or pasting over all the text parts it from its file. */
function setupChange({ effects, changes, startState }: Transaction): Partial<Setup> | undefined {
  const stated = effects.findLast((effect) => effect.is(changeSetup));
  if (stated) return stated.value;
  let replacesAll = false;
  changes.iterChangedRanges((from, to) => {
    replacesAll ||= to > from && to - from === startState.doc.length;
  });
  return replacesAll ? { fileName: "", isExample: false } : undefined;
}
