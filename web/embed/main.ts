// dist/embed.js: the one script tag that a page needs for the element, the iframe form and marked code fences.

import { bridgeTo } from "./bridge.ts";
import { definePlayground, TAG } from "./element.ts";
import { convertFences } from "./fences.ts";
import { sizeFrames } from "./sizing.ts";

const script = document.currentScript;
if (!(script instanceof HTMLScriptElement)) throw new Error("Load Splinter's embed.js with a plain script tag.");
const base = new URL(".", script.src);

function start(): void {
  // Each piece of embed code brings its own script tag.
  if (customElements.get(TAG)) return;
  definePlayground(base, bridgeTo(base));
  sizeFrames(base);
  convertFences();
}

// Until the page is parsed, an embed may have only part of its text.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else start();
