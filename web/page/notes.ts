// The one-line notes above the panes.

import { examples } from "splinter:menus";
import type { RunResult } from "splinter-ir";
import type { EngineClient } from "./client.ts";
import { find } from "./dom.ts";
import type { InputPane } from "./input.ts";
import type { Store } from "./state.ts";

/** The note above the input is about one text, and goes with it. */
export function connectNote(store: Store): void {
  let shownFor = "";
  store.watch(({ draft, fileName, isExample }) => {
    if (draft === shownFor) return;
    shownFor = draft;
    show(isExample ? examples.find(({ file }) => file === fileName)?.note : "", null);
  });
  find("dismiss", HTMLButtonElement).onclick = () => show("", null);
}

export function showProblem(text: string): void {
  show(text, "alert");
}

function show(text: string | undefined, role: "alert" | null): void {
  const note = find("note", HTMLElement);
  note.role = role;
  note.hidden = !text;
  find("note-text", HTMLElement).textContent = text ?? "";
}

/** Says so above the output if a link, as it came, gives another output than its author saw. */
export async function compareWithAuthor(
  input: InputPane,
  client: EngineClient,
  result: RunResult | undefined,
): Promise<void> {
  const { pristine } = input;
  const wanted = pristine?.link?.digest;
  const found = wanted && result ? await client.ask("digest", result.output).catch(() => wanted) : wanted;
  find("differs", HTMLElement).hidden = found === wanted || input.pristine !== pristine;
}
