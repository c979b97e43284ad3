// The pipeline and target controls, drawn from the engine's catalog.

import { type Choice, catalog } from "splinter:menus";
import { find, make } from "./dom.ts";
import type { Store } from "./state.ts";

const NO_FLAGS = { triple: "", dataLayout: "", cpu: "", optLevel: "" };

export function connectToolbar(store: Store): void {
  connectPipeline(store);
  connectTarget(store);
  connectFlags(store);
  find("pass-help", HTMLElement).append(...catalog.Passes.flatMap((pass) => describe(pass, "pass")));
}

function connectPipeline(store: Store): void {
  const presets = find("preset", HTMLSelectElement);
  const field = find("passes", HTMLInputElement);
  const custom = make("option", { disabled: true, hidden: true }, "Custom");
  presets.append(...catalog.Presets.map(({ Name, Summary }) => new Option(Summary, Name)), custom);
  presets.onchange = () => store.update({ passes: presets.value });
  field.oninput = () => store.update({ passes: field.value.trim() });
  store.watch(({ passes }) => {
    if (field.value.trim() !== passes) field.value = passes;
    presets.value = passes;
    if (presets.selectedIndex < 0) custom.selected = true;
  });
}

function connectTarget(store: Store): void {
  const targets = find("target", HTMLSelectElement);
  const other = make("option", { disabled: true, hidden: true });
  targets.append(
    new Option("LLVM IR", ""),
    ...catalog.Targets.map(({ Name, Summary }) => make("option", { value: Name, title: Summary }, Name)),
    other,
  );
  targets.onchange = () => store.update({ target: targets.value, ...NO_FLAGS });
  store.watch(({ target }) => {
    targets.value = target;
    if (targets.selectedIndex < 0)
      Object.assign(other, { text: target === "auto" ? "By triple" : target, selected: true });
  });
}

/** These come from a RUN line or a link. They have no controls, but can be seen and taken away. */
function connectFlags(store: Store): void {
  find("drop-flags", HTMLButtonElement).onclick = () => store.update(NO_FLAGS);
  store.watch(({ triple, dataLayout, cpu, optLevel }) => {
    const flags = Object.entries({ "-mtriple=": triple, "-data-layout=": dataLayout, "-mcpu=": cpu, "-O": optLevel })
      .filter(([, value]) => value)
      .map((flag) => flag.join(""));
    find("flags", HTMLElement).hidden = flags.length === 0;
    find("flag-text", HTMLElement).textContent = flags.join(" ");
  });
}

function describe({ Name, Summary, Options }: Choice, className: "pass" | "option"): HTMLElement[] {
  return [
    make("dt", { className }, className === "option" ? `<${Name}>` : Name),
    make("dd", { className }, Summary),
    ...(Options ?? []).flatMap((option) => describe(option, "option")),
  ];
}
