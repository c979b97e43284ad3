// The pieces that the tools' reports are made of.

import type { Diagnostic, Verdict } from "splinter-ir";
import { make } from "../dom.ts";
import { signOf } from "../editor/verdicts.ts";

export type Part = Node | string;

/** One line that opens with a sign and a few bold words. */
export function headline(status: Verdict["status"], words: string, ...rest: Part[]): HTMLElement {
  return make("p", {}, plainSign(status), make("b", {}, words), " ", ...rest);
}

/** A sign for the eye alone, where the words beside it say the same. */
export function plainSign(status: Verdict["status"]): HTMLElement {
  return Object.assign(signOf(status), { title: "", ariaHidden: "true" });
}

export function hint(text: string): HTMLElement {
  return make("span", { className: "hint" }, text);
}

/** A link to a line of code. */
export function jump(label: Part, onclick: () => void): HTMLElement {
  return make("button", { type: "button", className: "jump", onclick }, label);
}

/** A button on a line of its own, for the step that a report leads to. */
export function action(label: string, onclick: () => void): HTMLElement {
  return make("p", {}, make("button", { type: "button", className: "outlined", onclick }, label));
}

export function failure(words: string, cause: Error | Diagnostic): HTMLElement {
  const place = "line" in cause && cause.line > 0 ? `line ${cause.line}: ` : "";
  return headline("fail", words, place + cause.message);
}
