// Writes the HTML that puts a playground on another page.

/** What an embed shows. */
export interface EmbedState {
  source: string;
  passes: string;
  target?: string | undefined;
  /** The same state as `splinter.link` gives it, with or without its "#". The iframe form carries it. */
  fragment: string;
  readOnly?: boolean | undefined;
  /** The default, "auto", follows the reader's system. */
  theme?: "auto" | "light" | "dark" | undefined;
}

/** The two forms of an embed. Each is safe to paste into HTML or Markdown. */
export interface EmbedCode {
  element: string;
  iframe: string;
}

/** `base` is the playground's address; its query and fragment are ignored. */
export function embedCode(state: EmbedState, base: string | URL): EmbedCode {
  const script = `<script async src="${inAttribute(new URL("embed.js", base).href)}"></script>`;
  return { element: `${elementForm(state)}\n${script}`, iframe: `${iframeForm(state, base)}\n${script}` };
}

function elementForm({ source, passes, target, readOnly, theme }: EmbedState): string {
  const attributes = Object.entries({ passes, target, theme: theme === "auto" ? "" : theme })
    .map(([name, value]) => (value ? ` ${name}="${inAttribute(value)}"` : ""))
    .join("");
  // Markdown leaves HTML alone from a tag on a line of its own up to the next blank line, so none may be blank.
  const text = asText(source).replace(/\n(?=[ \t]*\n)/g, reference);
  const pre = `<pre>${source.startsWith("\n") ? "&#10;" : "\n"}${text}</pre>`;
  return `<splinter-playground${attributes}${readOnly ? " readonly" : ""}>\n${pre}\n</splinter-playground>`;
}

function iframeForm({ source, fragment, readOnly, theme }: EmbedState, base: string | URL): string {
  const url = new URL("embed.html", base);
  url.search = [readOnly && "readonly", theme && theme !== "auto" && `theme=${theme}`].filter(Boolean).join("&");
  url.hash = fragment;
  const size = `width="100%" height="${likelyHeight(source)}"`;
  return `<iframe src="${inAttribute(url.href)}" title="Splinter playground" ${size} loading="lazy" style="border: 0"></iframe>`;
}

/** For sites that strip the script, which would measure the frame: room for an output as long as the input. */
function likelyHeight(source: string): number {
  const lines = source.trimEnd().split("\n", 16).length;
  return 130 + 2 * 19 * Math.max(lines, 4);
}

/** Beyond HTML's own characters, this hides backticks from Markdown, and `{{`, `{%` and `{#` from site templates. */
function asText(text: string): string {
  return text.replace(/[&<>`\r]|\{(?=[{%#])/g, reference);
}

function inAttribute(text: string): string {
  return asText(text).replace(/["'\n]/g, reference);
}

const NAMED: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function reference(character: string): string {
  return NAMED[character] ?? `&#${character.charCodeAt(0)};`;
}
