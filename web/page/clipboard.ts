const NOTICE_MILLISECONDS = 1500;
const notices = new WeakMap<HTMLElement, number>();

/** Copies a text that may still be on its way, and says so on `label`. If that is refused, `select` selects it. */
export async function copy(label: HTMLElement, text: string | Promise<string>, select: (text: string) => void) {
  label.dataset.label ??= label.textContent;
  const restore = () => label.replaceChildren(label.dataset.label ?? "");
  // The notice of an earlier copy says nothing of this one.
  window.clearTimeout(notices.get(label));
  restore();
  try {
    // Safari allows the write only if it is asked for during the click.
    const blob = Promise.resolve(text).then((ready) => new Blob([ready], { type: "text/plain" }));
    blob.catch(() => {});
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    label.textContent = "Copied";
  } catch {
    // Browsers withhold the clipboard from plain HTTP, and the user may too.
    select(await text);
    label.textContent = "Selected: copy by hand";
  }
  notices.set(label, window.setTimeout(restore, NOTICE_MILLISECONDS));
}
