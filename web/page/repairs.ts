import type { Text } from "@codemirror/state";
import type { RunResult } from "splinter-ir";
import { find } from "./dom.ts";
import type { InputPane } from "./input.ts";
import type { Store } from "./state.ts";

/** The action that applies repairs to the text, and the choice between a diff's sides or a log's dumps. */
export class RepairControls {
  readonly #input: InputPane;
  readonly #apply = find("apply-repairs", HTMLButtonElement);
  readonly #choice = find("choice", HTMLSelectElement);
  #repair: { before: Text; after: string } | undefined;

  constructor(store: Store, input: InputPane) {
    this.#input = input;
    this.#choice.onchange = () => {
      this.#repair = undefined;
      store.update({ choice: this.#choice.value });
    };
    // The repairs of an older text would take back what was typed since.
    this.#apply.onclick = () => this.#repair?.before === input.text && input.rewrite(this.#repair.after);
  }

  show(result: RunResult | undefined): void {
    const { repaired = "", choices = [], choice = "" } = result ?? {};
    this.#repair = { before: this.#input.text, after: repaired };
    this.#apply.hidden = !repaired;
    find("choice-field", HTMLElement).hidden = choices.length < 2;
    if (choices.join("\n") !== Array.from(this.#choice.options, ({ value }) => value).join("\n")) {
      this.#choice.replaceChildren(...choices.map((name) => new Option(name, name)));
    }
    this.#choice.value = choice;
  }
}
