// Writes the HTML that puts a playground on another page.

import type { Settings } from "splinter-ir";
import { attributesFor } from "./protocol.ts";

/** What an embed shows. */
export interface EmbedState extends Settings {
  source: string;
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

function elementForm({ source, readOnly, theme, ...settings }: EmbedState): string {
  const attributes = attributesFor(settings).map(([name, value]) => ` ${name}="${inAttribute(value)}"`);
  if (theme && theme !== "auto") attributes.push(` theme="${inAttribute(theme)}"`);
  if (readOnly) attributes.push(" readonly");
  // Markdown leaves HTML alone from a tag on a line of its own up to the next blank line, so none may be blank.
  // The parser drops the line break that follows <pre>.
  const pre = `<pre>${asText(`\n${source}`).replace(/\n(?=[ \t]*\n)/g, reference)}</pre>`;
  return `<splinter-playground${attributes.join("")}>\n${pre}\n</splinter-playground>`;
}

function iframeForm({ source, fragment, readOnly, theme }: EmbedState, base: string | URL): string {
  const url = new URL("embed.html", base);
  url.search = [readOnly && "readonly", theme && theme !== "auto" && `theme=${theme}`].filter(Boolean).join("&");
  url.hash = fragment;
  const style = 'style="border: 0; border-radius: 8px"';
  const size = `width="100%" height="${likelyHeight(source)}"`;
  return `<iframe src="${inAttribute(url.href)}" title="Splinter playground" ${size} loading="lazy" ${style}></iframe>`;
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
