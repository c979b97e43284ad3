/** All that the user has chosen, apart from the source text, which the editor holds. */
export interface Setup {
  passes: string;
  target: string;
  /** The file that the text came from; empty once the user has replaced all of it. */
  fileName: string;
  /** Whether that file is one of the examples. */
  isExample: boolean;
}

/** Holds the setup, and tells the views when it changes. */
export class Store {
  #setup: Setup;
  readonly #watchers: ((setup: Setup) => void)[] = [];

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  get setup(): Setup {
    return this.#setup;
  }

  update(change: Partial<Setup>): void {
    this.#setup = { ...this.#setup, ...change };
    for (const watcher of this.#watchers) watcher(this.#setup);
  }

  /** Calls `watcher` now, and after each update. */
  watch(watcher: (setup: Setup) => void): void {
    this.#watchers.push(watcher);
    watcher(this.#setup);
  }
}
