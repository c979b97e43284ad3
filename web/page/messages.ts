import type { Diagnostic } from "splinter-ir";
import { count, find, make } from "./dom.ts";

const SEVERITIES = ["error", "warning", "remark"] as const;

/** The list of errors, warnings and remarks under the input, the gravest first. */
export class MessageList {
  readonly #onPick: (diagnostic: Diagnostic) => void;
  #shown = "";

  constructor(onPick: (diagnostic: Diagnostic) => void) {
    this.#onPick = onPick;
  }

  show(diagnostics: Diagnostic[]): void {
    // Most edits leave the list as it is, and it may have a thousand rows.
    const key = JSON.stringify(diagnostics);
    if (key === this.#shown) return;
    this.#shown = key;
    const groups = SEVERITIES.map((name) => ({
      name,
      members: diagnostics.filter(({ severity }) => severity === name),
    })).filter(({ members }) => members.length > 0);
    const counts = groups.map(({ name, members }) => count(members.length, name));
    const rows = groups.flatMap(({ members }) => members.map((diagnostic) => this.#row(diagnostic)));
    find("messages", HTMLElement).hidden = rows.length === 0;
    find("message-counts", HTMLElement).textContent = counts.join(", ");
    find("message-list", HTMLElement).replaceChildren(...rows);
  }

  #row(diagnostic: Diagnostic): HTMLElement {
    const { severity, line, column, message, pass } = diagnostic;
    const button = make(
      "button",
      { type: "button", className: severity, disabled: line === 0, onclick: () => this.#onPick(diagnostic) },
      make("span", { className: "severity" }, severity),
      make("span", { className: "place" }, line > 0 ? `${line}:${column}` : ""),
      make("span", { className: "message" }, message),
      make("span", { className: "pass" }, pass),
    );
    return make("li", {}, button);
  }
}
