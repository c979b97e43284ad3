// The pipeline and target controls, drawn from the engine's catalog.

import { type Choice, catalog } from "splinter:menus";
import type { RunResult } from "splinter-ir";
import { find, make } from "./dom.ts";
import type { Store } from "./state.ts";

const NO_TARGET_FLAGS = { triple: "", dataLayout: "", cpu: "", optLevel: "" };
const IGNORE_OPTNONE = "-ignore-optnone";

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
  targets.onchange = () => store.update({ target: targets.value, ...NO_TARGET_FLAGS });
  store.watch(({ target }) => {
    targets.value = target;
    if (targets.selectedIndex < 0)
      Object.assign(other, { text: target === "auto" ? "By triple" : target, selected: true });
  });
}

/** These come from a RUN line, a link or a remark. They have no controls, but can be seen and taken away. */
function connectFlags(store: Store): void {
  find("drop-flags", HTMLButtonElement).onclick = () =>
    store.update({ ...NO_TARGET_FLAGS, optnone: "", debugInfo: "" });
  find("ignore-optnone", HTMLButtonElement).onclick = () => store.update({ optnone: "ignore" });
  store.watch(({ triple, dataLayout, cpu, optLevel, optnone, debugInfo }) => {
    const flags = Object.entries({ "-mtriple=": triple, "-data-layout=": dataLayout, "-mcpu=": cpu, "-O": optLevel })
      .filter(([, value]) => value)
      .map((flag) => flag.join(""));
    if (optnone === "ignore") flags.push(IGNORE_OPTNONE);
    if (debugInfo === "strip") flags.push("-strip-debug");
    find("flags", HTMLElement).hidden = flags.length === 0;
    find("flag-text", HTMLElement).textContent = flags.join(" ");
  });
}

/** Shows the switch for as long as a remark advises it. */
export function offerToIgnoreOptnone(result: RunResult | undefined): void {
  const advised = result?.remarks.some(({ message }) => message.includes(IGNORE_OPTNONE));
  find("ignore-optnone", HTMLButtonElement).hidden = !advised;
}

function describe({ Name, Summary, Options }: Choice, className: "pass" | "option"): HTMLElement[] {
  return [
    make("dt", { className }, className === "option" ? `<${Name}>` : Name),
    make("dd", { className }, Summary),
    ...(Options ?? []).flatMap((option) => describe(option, "option")),
  ];
}
