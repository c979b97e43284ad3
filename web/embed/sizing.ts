// The page's side of the iframe form: each of Splinter's frames reports its content's height, and gets it.

import { connectTo } from "./channel.ts";

/** Sizes the frames that are there now, and those that load later. */
export function sizeFrames(base: URL): void {
  const address = new URL("embed.html", base).href;
  const follow = (frame: unknown) => {
    // A frame with a document that we can read, and that is blank, has not loaded yet.
    if (!(frame instanceof HTMLIFrameElement) || frame.contentDocument?.URL === "about:blank") return;
    if (frame.src.split(/[?#]/, 1)[0] !== address) return;
    connectTo(frame, base).onmessage = ({ data }: MessageEvent<number>) => {
      frame.style.boxSizing = "content-box";
      frame.style.height = `${data}px`;
    };
  };
  document.querySelectorAll("iframe").forEach(follow);
  document.addEventListener("load", ({ target }) => follow(target), { capture: true });
}
