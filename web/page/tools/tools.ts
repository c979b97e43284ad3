// Joins Run, Reduce and the check to the page.

import type { RunResult } from "splinter-ir";
import type { InputPane } from "../input.ts";
import type { Store } from "../state.ts";
import { Checker } from "./checker.ts";
import { Reducer } from "./reducer.ts";
import { Runner } from "./runner.ts";
import { Tabs } from "./tabs.ts";

/** The page calls `forget` on each change, and `follow` with each result that it shows. */
export function connectTools(store: Store, input: InputPane) {
  const tabs = new Tabs();
  const runner = new Runner(input);
  const reducer = new Reducer(input);
  const checker = new Checker(store, input, () => {
    tabs.open("reduce");
    reducer.start("check");
  });
  tabs.onOpen = (tool) => {
    if (tool === "run") runner.list();
    if (tool === "check") checker.opened();
  };
  return {
    forget(): void {
      runner.forget();
      checker.forget();
    },
    follow(result: RunResult | undefined): void {
      runner.follow(result);
      checker.follow(result);
    },
  };
}
