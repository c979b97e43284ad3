// <splinter-playground>. It shows plain code, and fetches the editor when it first nears the viewport.

import { make } from "../page/dom.ts";
import { type Content, readContent } from "./content.ts";
import { type Ask, ATTRIBUTES, type Brief, EDITOR_EVENT, type Mount } from "./protocol.ts";
import style from "./style/element.css?text";

export const TAG = "splinter-playground";
const NEAR = "600px";

/** `base` is the folder of Splinter's files, and `ask` the way to the engine. */
export function definePlayground(base: URL, ask: Ask): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(style);
  let editor: Promise<Mount> | undefined;

  class Playground extends HTMLElement {
    static observedAttributes = [...Object.values(ATTRIBUTES), "readonly"];
    readonly #root = this.attachShadow({ mode: "open" });
    readonly #nearing = new IntersectionObserver((entries) => this.#neared(entries), { rootMargin: NEAR });
    #unmount: (() => void) | undefined;
    #shown = "";

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [sheet];
      new MutationObserver(() => this.#read()).observe(this, { childList: true, characterData: true, subtree: true });
    }

    connectedCallback(): void {
      this.#read();
    }

    disconnectedCallback(): void {
      this.#nearing.disconnect();
    }

    attributeChangedCallback(): void {
      queueMicrotask(() => this.#read());
    }

    #brief(): Brief & Content {
      const values = Object.entries(ATTRIBUTES).map(([name, attribute]) => [name, this.getAttribute(attribute) ?? ""]);
      return { ...readContent(this), settings: Object.fromEntries(values), readOnly: this.hasAttribute("readonly") };
    }

    /** Starts over if the author's text or options have changed. Moving the element keeps the reader's edits. */
    #read(): void {
      const brief = this.#brief();
      const key = JSON.stringify(brief);
      if (key !== this.#shown) this.#showPlain(brief);
      this.#shown = key;
      this.#nearing.disconnect();
      if (this.isConnected && !this.#unmount && !brief.fault) this.#nearing.observe(this);
    }

    #showPlain({ source, settings: { passes }, fault }: Brief & Content): void {
      this.#unmount?.();
      this.#unmount = undefined;
      const bar = make("div", { className: "bar" }, make("code", {}, passes && `-passes=${passes}`));
      const alert = fault ? [make("p", { className: "fault", role: "alert" }, fault)] : [];
      this.#root.replaceChildren(make("div", { className: "embed" }, bar, ...alert, make("pre", {}, source)));
    }

    async #neared(entries: IntersectionObserverEntry[]): Promise<void> {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      try {
        editor ??= loadEditor(base);
        const mount = await editor;
        const brief = this.#brief();
        if (!brief.fault) this.#unmount ??= mount(this.#root, brief, base, ask);
        this.#nearing.disconnect();
      } catch (error) {
        editor = undefined; // the next embed to come near tries again
        this.#showPlain({ ...this.#brief(), fault: (error as Error).message });
      }
    }
  }
  customElements.define(TAG, Playground);
}

/** A module from another origin would need CORS, so the editor is a classic script. It answers on its own element. */
function loadEditor(base: URL): Promise<Mount> {
  return new Promise((resolve, reject) => {
    const src = new URL("embed-editor.js", base).href;
    const fail = () => reject(new Error(`Could not load ${src}.`));
    const script = make("script", { src, onload: fail, onerror: fail });
    script.addEventListener(EDITOR_EVENT, (event) => resolve((event as CustomEvent<Mount>).detail));
    document.head.append(script);
  });
}
