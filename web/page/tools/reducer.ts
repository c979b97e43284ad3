import type { Condition, Reduction } from "splinter-ir";
import { count, find } from "../dom.ts";
import type { InputPane } from "../input.ts";
import { type AllSettings, settingsOf } from "../state.ts";
import { ToolClient } from "./client.ts";
import { failure, headline, hint, type Part } from "./report.ts";

/** The preview holds this many characters of the best text. */
const PREVIEW_LENGTH = 20_000;

const CONDITIONS: Record<Condition, { label: string; field?: string; placeholder?: string }> = {
  alloca: { label: "an alloca survives", field: "Its name", placeholder: "any alloca" },
  message: { label: "an error or remark appears", field: "It contains", placeholder: "as the first error" },
  output: { label: "the output matches a pattern", field: "Pattern", placeholder: "a regular expression" },
  check: { label: "the check finds a difference" },
};

/** The Reduce panel. It works on a copy of the input, which stays free to edit. */
export class Reducer {
  readonly #input: InputPane;
  readonly #client = new ToolClient();
  readonly #condition = find("reduce-condition", HTMLSelectElement);
  readonly #text = find("reduce-text", HTMLInputElement);
  readonly #start = find("reduce-start", HTMLButtonElement);
  readonly #stop = find("reduce-stop", HTMLButtonElement);
  readonly #take = find("reduce-take", HTMLButtonElement);
  readonly #preview = find("reduce-best", HTMLElement);
  /** The condition holds only under the settings that the reduction had. */
  #settings: AllSettings | undefined;
  #firstLines = 0;
  #best: Reduction | undefined;

  constructor(input: InputPane) {
    this.#input = input;
    this.#condition.append(...Object.entries(CONDITIONS).map(([name, { label }]) => new Option(label, name)));
    this.#condition.onchange = () => this.#showField();
    this.#showField();
    find("reduce-form", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      this.start(this.#condition.value as Condition);
    };
    this.#stop.onclick = () => {
      this.#stop.disabled = true;
      this.#client.stop();
    };
    this.#take.onclick = () => this.#takeBest();
  }

  start(condition: Condition): void {
    this.#condition.value = condition;
    this.#showField();
    const { request, text } = this.#input;
    this.#settings = { ...settingsOf(request), choice: "" };
    this.#firstLines = text.lines - Number(text.line(text.lines).length === 0);
    this.#best = undefined;
    this.#show(true, headline("not reached", "Starting…"));
    this.#client.start(
      "reduce",
      { ...request, condition, text: CONDITIONS[condition].field ? this.#text.value : "" },
      (outcome) => this.#end(outcome),
      (best) => {
        this.#best = best;
        this.#show(true, headline("not reached", "Reducing:", ...this.#tally(best, ` · ${best.stage}`)));
      },
    );
  }

  #showField(): void {
    const { field = "", placeholder = "" } = CONDITIONS[this.#condition.value as Condition];
    find("reduce-text-field", HTMLElement).hidden = !field;
    find("reduce-text-name", HTMLElement).textContent = field;
    this.#text.placeholder = placeholder;
    this.#text.required = this.#condition.value === "output";
  }

  #end(outcome: Reduction | Error): void {
    if (outcome instanceof Error) {
      this.#show(false, failure(this.#best ? "Cut short:" : "Not reduced:", outcome));
      return;
    }
    this.#best = outcome;
    this.#show(false, headline("pass", outcome.stopped ? "Stopped:" : "Reduced:", ...this.#tally(outcome, "")));
  }

  #tally({ lines, tries }: Reduction, more: string): Part[] {
    const effort = `${tries.toLocaleString("en")} ${tries === 1 ? "try" : "tries"}${more}`;
    return [`${this.#firstLines.toLocaleString("en")} → ${count(lines, "line")} `, hint(`· ${effort}`)];
  }

  #show(isRunning: boolean, status: HTMLElement): void {
    const best = this.#best?.text ?? "";
    const hadFocus = document.activeElement === this.#start || document.activeElement === this.#stop;
    find("reduce-status", HTMLElement).replaceChildren(...status.childNodes);
    find("reduce-tab", HTMLElement).textContent = isRunning ? "Reducing…" : "Reduce";
    this.#preview.hidden = !best;
    this.#preview.textContent = best.length > PREVIEW_LENGTH ? `${best.slice(0, PREVIEW_LENGTH)}…` : best;
    this.#start.hidden = this.#condition.disabled = this.#text.disabled = isRunning;
    this.#stop.hidden = !isRunning;
    this.#stop.disabled &&= isRunning;
    this.#take.hidden = isRunning || !this.#best;
    this.#start.className = this.#best ? "outlined" : "primary";
    if (hadFocus) [this.#stop, this.#take, this.#start].find(({ hidden }) => !hidden)?.focus();
  }

  #takeBest(): void {
    if (!this.#best) return;
    this.#input.replace(this.#best.text, { ...this.#settings, followed: undefined });
    this.#best = undefined;
    this.#show(false, headline("pass", "The result is now the input.", "Share it, or Undo to get your text back."));
  }
}
