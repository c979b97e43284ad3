// How a page and one of Splinter's frames meet: the page hands the frame a port, and all else goes through that.
// The page listens to no window message, so no other frame can speak for Splinter's.

const GREETING = "splinter:connect";

/** The page's side. The browser delivers the port only if the frame is still on Splinter's origin. */
export function connectTo(frame: HTMLIFrameElement, base: URL): MessagePort {
  const { port1, port2 } = new MessageChannel();
  frame.contentWindow?.postMessage(GREETING, base.origin, [port2]);
  return port1;
}

/** The frame's side. A page of any origin may embed Splinter, but only the page that holds this frame is heard. */
export function acceptParent(onPort: (port: MessagePort) => void): void {
  window.addEventListener("message", ({ source, data, ports: [port] }) => {
    if (source === window.parent && data === GREETING && port) onPort(port);
  });
}
