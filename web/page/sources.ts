// Where text comes from, other than typing: the examples menu, the Open button and dropped files.

import { type Example, examples } from "splinter:menus";
import { find, make } from "./dom.ts";
import type { InputPane } from "./input.ts";
import type { Setup, Store } from "./state.ts";

const MAX_FILE_MEGABYTES = 128;

export function setupOf({ passes, target, file }: Example): Setup {
  return { passes, target, fileName: file, isExample: true };
}

export function connectSources(store: Store, input: InputPane): void {
  connectExamples(store, input);
  const open = async (file: File | undefined) => {
    if (!file) return;
    try {
      if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MEGABYTES} MB.`);
      input.replace(await file.text(), { fileName: file.name, isExample: false });
    } catch (error) {
      showNote(`${file.name} was not opened: ${(error as Error).message}`, true);
    }
  };
  connectOpenButton(open);
  connectDrops(open);
}

function connectExamples(store: Store, input: InputPane): void {
  const menu = find("examples", HTMLSelectElement);
  menu.append(make("option", { value: "", disabled: true, hidden: true }, "Choose…"));
  for (const label of new Set(examples.map(({ group }) => group))) {
    const members = examples.filter(({ group }) => group === label);
    menu.append(make("optgroup", { label }, ...members.map(({ title, file }) => new Option(title, file))));
  }
  menu.onchange = () => {
    const example = exampleIn(menu.value);
    if (example) input.replace(example.source, setupOf(example));
  };
  store.watch(({ fileName, isExample }) => {
    const example = isExample ? exampleIn(fileName) : undefined;
    menu.value = example?.file ?? "";
    find("file-name", HTMLElement).textContent = fileName;
    showNote(example?.note ?? "", false);
  });
}

function exampleIn(fileName: string): Example | undefined {
  return examples.find(({ file }) => file === fileName);
}

function showNote(text: string, isProblem: boolean): void {
  const note = find("note", HTMLElement);
  note.role = isProblem ? "alert" : null;
  note.textContent = text;
  note.hidden = !text;
}

function connectOpenButton(open: (file: File | undefined) => void): void {
  const picker = find("file", HTMLInputElement);
  find("open", HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    open(picker.files?.[0]);
    picker.value = ""; // so that the same file can be opened again
  };
}

/** Takes a file dropped anywhere, before the editor inserts it or the browser leaves the page for it. */
function connectDrops(open: (file: File | undefined) => void): void {
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") open(event.dataTransfer.files[0]);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) window.addEventListener(type, onDrag, true);
}
