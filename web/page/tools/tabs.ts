import { find } from "../dom.ts";

const TOOLS = ["run", "reduce", "check"] as const;
type Tool = (typeof TOOLS)[number];

/** The bar at the foot of the page. At most one tool's panel is open. */
export class Tabs {
  onOpen: (tool: Tool) => void = () => {};
  #open: Tool | undefined;

  constructor() {
    for (const tool of TOOLS) tabOf(tool).onclick = () => this.open(tool === this.#open ? undefined : tool);
    const close = () => {
      if (this.#open) tabOf(this.#open).focus();
      this.open(undefined);
    };
    find("close-panel", HTMLButtonElement).onclick = close;
    document.querySelector("footer")?.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  }

  open(wanted: Tool | undefined): void {
    this.#open = wanted;
    for (const tool of TOOLS) {
      tabOf(tool).ariaExpanded = String(tool === wanted);
      find(`${tool}-panel`, HTMLElement).hidden = tool !== wanted;
    }
    find("close-panel", HTMLButtonElement).hidden = !wanted;
    if (wanted) this.onOpen(wanted);
  }
}

function tabOf(tool: Tool): HTMLButtonElement {
  return find(`${tool}-tab`, HTMLButtonElement);
}
