// Turns marked code blocks into embeds. Renderers disagree on what survives of a fence's info string, so the mark is
// a comment on the code's first line, which all of them keep:
//
//   ; splinter: passes=sroa target=hexagon theme=dark readonly

import { make } from "../page/dom.ts";
import { textOf } from "./content.ts";
import { TAG } from "./element.ts";
import { ATTRIBUTES } from "./protocol.ts";

const MARK = /^\s*;[ \t]*splinter:(.*)\n?/;
const OPTIONS = [...Object.values(ATTRIBUTES), "theme", "readonly"];

/** Converts the blocks that are there now, and those that a script renders later. */
export function convertFences(): void {
  const seen = new WeakSet<Element>();
  const convertNew = () => {
    for (const block of document.querySelectorAll<HTMLElement>(`pre:not(${TAG} pre)`)) {
      if (seen.has(block) || !block.textContent) continue;
      seen.add(block);
      if (!block.isContentEditable) convert(block);
    }
  };
  convertNew();
  new MutationObserver(convertNew).observe(document, { childList: true, subtree: true });
}

function convert(block: HTMLElement): void {
  // Themes put buttons and line numbers beside the code element.
  const { text } = textOf(block.querySelector("code") ?? block, []);
  const [mark, options = ""] = MARK.exec(text) ?? [];
  if (!mark) return;
  const embed = document.createElement(TAG);
  for (const option of options.match(/\S+/g) ?? []) {
    const [name = "", ...value] = option.split("=");
    if (!OPTIONS.includes(name)) {
      const advice = `The options are ${OPTIONS.join(", ")}; none may hold a space.`;
      block.before(make("p", { role: "alert" }, `Splinter does not know the option “${option}” below. ${advice}`));
      return;
    }
    embed.setAttribute(name, value.join("="));
  }
  embed.append(make("pre", {}, text.slice(mark.length)));
  block.replaceWith(embed);
}
