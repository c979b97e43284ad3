// Modules that cmd/build makes while bundling.

declare module "splinter:go" {
  /** The runtime support of the Go release that built the wasm. */
  export interface Go {
    importObject: WebAssembly.Imports;
    /** Settles when the program stops. */
    run(instance: WebAssembly.Instance): Promise<void>;
  }

  /** Makes a runtime that takes `scope` for the global object, and so leaves the real one alone. */
  export function createGo(scope: object): Go;
}

declare module "splinter:later-passes" {
  /** The passes that only the full wasm can run, with spaces between them. */
  const names: string;
  export default names;
}

declare module "splinter:menus" {
  /** One row of the engine's catalog. */
  export interface Choice {
    Name: string;
    Summary: string;
    Options: Choice[] | null;
  }

  /** One file of examples/. */
  export interface Example {
    file: string;
    group: string;
    title: string;
    note: string;
    source: string;
    passes: string;
    target: string;
  }

  export const catalog: { Passes: Choice[]; Presets: Choice[]; Targets: Choice[] };
  /** The first is the one that the page opens with. */
  export const examples: [Example, ...Example[]];
}

declare module "*.css?text" {
  /** The style sheet, with its imports. */
  const text: string;
  export default text;
}
