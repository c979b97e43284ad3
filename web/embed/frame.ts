// The iframe form: one embed, of the link in this frame's fragment. The query holds `readonly` and `theme`.

import { find, make, sentence } from "../page/dom.ts";
import { acceptParent } from "./channel.ts";
import { definePlayground, TAG } from "./element.ts";
import { sendToEngine } from "./engine.ts";
import { askBy, attributesFor } from "./protocol.ts";

const ask = askBy(sendToEngine);
const options = new URLSearchParams(location.search);
const notice = find("notice", HTMLElement);

document.body.dataset.theme = options.get("theme") ?? "auto";
definePlayground(new URL(".", import.meta.url), ask);
window.addEventListener("hashchange", () => location.reload());

const shown = show().catch((error: Error) => {
  notice.role = "alert";
  notice.textContent = sentence(error.message);
});

acceptParent(async (port) => {
  // The author's height stands until there is something to measure.
  await shown;
  const { body } = document;
  body.classList.add("measured");
  new ResizeObserver(() => port.postMessage(Math.ceil(body.getBoundingClientRect().height))).observe(body);
});

async function show(): Promise<void> {
  const link = await ask("open", location.href);
  // Part of a text could be repaired into a module that its author never wrote.
  if (link.damage) {
    notice.after(make("pre", {}, link.source));
    throw new Error(link.damage);
  }
  const embed = document.createElement(TAG);
  for (const [name, value] of attributesFor(link)) embed.setAttribute(name, value);
  embed.toggleAttribute("readonly", options.has("readonly"));
  embed.append(make("pre", {}, link.source));
  notice.replaceWith(embed);
}
