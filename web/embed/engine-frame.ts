// The hidden frame. It answers its page's questions, and holds nothing that the page did not give it.

import { acceptParent } from "./channel.ts";
import { sendToEngine } from "./engine.ts";
import type { Question } from "./protocol.ts";

acceptParent((port) => {
  port.onmessage = async ({ data, ports: [reply] }: MessageEvent<Question>) => {
    reply?.postMessage(await sendToEngine(data));
  };
  port.postMessage("ready");
});
