import type { Diagnostic, Repair, RunResult } from "splinter-ir";
import { count, find, make } from "./dom.ts";

const KINDS = ["error", "warning", "repair", "remark"] as const;
/** A paste may need a repair on every line. */
const MAX_REPAIR_ROWS = 1000;

export type Message = Diagnostic | (Repair & { severity: "repair" });

/** The list of errors, warnings, repairs and remarks under the input, the gravest first. */
export class MessageList {
  readonly #onPick: (message: Message) => void;
  readonly #root: NonElementParentNode;
  #shown = "";

  constructor(onPick: (message: Message) => void, root: NonElementParentNode = document) {
    this.#onPick = onPick;
    this.#root = root;
  }

  show(result: RunResult | undefined): void {
    const { diagnostics = [], remarks = [], repairs = [], choices = [], capped = false } = result ?? {};
    const listedRepairs = repairs
      .slice(0, MAX_REPAIR_ROWS)
      .map((repair) => ({ ...repair, severity: "repair" as const }));
    const messages = [...diagnostics, ...listedRepairs, ...remarks];
    const isCut = capped || repairs.length > MAX_REPAIR_ROWS;
    find("messages", HTMLElement, this.#root).hidden = messages.length === 0 && choices.length < 2;
    // Most edits leave the list as it is, and it may have a thousand rows.
    const key = JSON.stringify([messages, isCut]);
    if (key === this.#shown) return;
    this.#shown = key;
    const groups = KINDS.map((name) => ({
      name,
      members: messages.filter(({ severity }) => severity === name),
    })).filter(({ members }) => members.length > 0);
    const counts = groups.map(({ name, members }) => count(members.length, name)).join(", ");
    const rows = groups.flatMap(({ members }) => members.map((message) => this.#row(message)));
    find("message-counts", HTMLElement, this.#root).textContent = isCut ? `${counts}; any more are not listed` : counts;
    find("message-list", HTMLElement, this.#root).replaceChildren(...rows);
  }

  #row(message: Message): HTMLElement {
    const { severity, line } = message;
    const [place, pass] = "column" in message ? [`${line}:${message.column}`, message.pass] : [`${line}`, ""];
    const button = make(
      "button",
      { type: "button", className: severity, disabled: line === 0, onclick: () => this.#onPick(message) },
      make("span", { className: "severity" }, severity),
      make("span", { className: "place" }, line > 0 ? place : ""),
      make("span", { className: "message" }, message.message),
      make("span", { className: "pass" }, pass),
    );
    return make("li", {}, button);
  }
}
