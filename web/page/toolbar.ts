// The pipeline and target controls, drawn from the engine's catalog.

import { type Choice, catalog } from "splinter:menus";
import { find, make } from "./dom.ts";
import type { Store } from "./state.ts";

export function connectToolbar(store: Store): void {
  connectPipeline(store);
  connectTarget(store);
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
  targets.append(
    new Option("LLVM IR", ""),
    ...catalog.Targets.map(({ Name, Summary }) => make("option", { value: Name, title: Summary }, Name)),
  );
  targets.onchange = () => store.update({ target: targets.value });
  store.watch(({ target }) => {
    targets.value = target;
  });
}

function describe({ Name, Summary, Options }: Choice, className: "pass" | "option"): HTMLElement[] {
  return [
    make("dt", { className }, className === "option" ? `<${Name}>` : Name),
    make("dd", { className }, Summary),
    ...(Options ?? []).flatMap((option) => describe(option, "option")),
  ];
}
