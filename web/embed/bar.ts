import { make } from "../page/dom.ts";
import type { Brief } from "./protocol.ts";

/** The top of an embed: the pipeline, a way back to the author's text, and the link to the playground. */
export class Bar {
  readonly element: HTMLElement;
  readonly #passes: HTMLInputElement;
  readonly #reset = make("button", { type: "button", className: "action", hidden: true }, "Reset");
  readonly #open = make(
    "a",
    { className: "action", target: "_blank", rel: "noreferrer", ariaLabel: "Open in playground" },
    "Open",
    make("span", { className: "roomy" }, " in playground"),
    " ↗\uFE0E",
  );

  constructor({ settings, readOnly }: Brief, onEdit: () => void, onReset: () => void) {
    this.#passes = make("input", {
      defaultValue: settings.passes,
      readOnly,
      spellcheck: false,
      autocapitalize: "off",
      autocomplete: "off",
      oninput: onEdit,
    });
    this.#reset.onclick = () => {
      this.#passes.value = this.#passes.defaultValue;
      onReset();
    };
    const hidden = readOnly && !settings.passes;
    const pipeline = make("label", { className: "pipeline", hidden }, "-passes=", this.#passes);
    this.element = make("div", { className: "bar" }, pipeline, this.#reset, this.#open);
  }

  get passes(): string {
    return this.#passes.value;
  }

  showEdited(isTextEdited: boolean): void {
    this.#reset.hidden = !isTextEdited && this.#passes.value === this.#passes.defaultValue;
  }

  /** Takes the link, or why there is none. */
  showLink(link: URL | Error): void {
    this.#open.title = link instanceof Error ? link.message : "";
    if (link instanceof Error) this.#open.removeAttribute("href");
    else this.#open.href = link.href;
  }
}
