// The page's way to the engine: one hidden frame on Splinter's origin, where a worker may start and fetch the wasm.

import { make } from "../page/dom.ts";
import { connectTo } from "./channel.ts";
import { type Ask, askBy, type Question, type Reply } from "./protocol.ts";

/** A frame that has loaded answers at once. One that stays silent this long is an error page. */
const SILENCE_MILLISECONDS = 5000;

/** The frame is made by the first question, and again by the next one after it has failed or been removed. */
export function bridgeTo(base: URL): Ask {
  let frame: HTMLIFrameElement | undefined;
  let connection: Promise<MessagePort>;
  return askBy(async (question) => {
    if (!frame?.isConnected) {
      frame = make("iframe", { src: new URL("embed-engine.html", base).href, title: "Splinter's engine" });
      frame.style.setProperty("display", "none", "important");
      connection = connect(frame, base);
      // Outside the body, which some sites replace as they navigate.
      document.documentElement.append(frame);
    }
    return send(await connection, question);
  });
}

function connect(frame: HTMLIFrameElement, base: URL): Promise<MessagePort> {
  return new Promise((resolve, reject) => {
    frame.onload = () => {
      const silence = window.setTimeout(() => {
        frame.remove();
        reject(new Error(`Could not load ${frame.src} in a frame.`));
      }, SILENCE_MILLISECONDS);
      const port = connectTo(frame, base);
      port.onmessage = () => {
        window.clearTimeout(silence);
        resolve(port);
      };
    };
  });
}

/** Each question carries a port of its own for the reply. */
function send(port: MessagePort, question: Question): Promise<Reply> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<Reply>) => {
      port1.close();
      resolve(data);
    };
    port.postMessage(question, [port2]);
  });
}
