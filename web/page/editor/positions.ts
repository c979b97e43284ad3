import type { Text } from "@codemirror/state";
import type { Diagnostic } from "splinter-ir";

/** Turns a diagnostic's line and UTF-8 columns into the editor's UTF-16 offsets, clamped to the text. */
export function rangeOf(text: Text, { line, column, endColumn }: Diagnostic): { from: number; to: number } {
  const found = text.line(Math.min(line, text.lines));
  const offset = (byteColumn: number) => found.from + unitsIn(found.text, byteColumn - 1);
  return { from: offset(column), to: offset(endColumn) };
}

/** How many UTF-16 units the first `bytes` bytes of `line` hold. */
function unitsIn(line: string, bytes: number): number {
  return new TextEncoder().encodeInto(line, new Uint8Array(bytes)).read;
}
