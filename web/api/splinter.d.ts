/** One job for the engine. */
export interface RunRequest {
  /** LLVM IR, as text or as UTF-8 bytes. */
  source: string | Uint8Array;
  /** A pipeline as `opt -passes=` takes it. Without one, the module is only read, verified and printed. */
  passes?: string | undefined;
  /** What to lower to after the passes, such as "hexagon" or "dxil". Without one, the output is LLVM IR. */
  target?: string | undefined;
  /** Names the module in the output. The default is `<stdin>`. */
  fileName?: string | undefined;
  /** Whether passes should say why they declined to do something. */
  remarks?: boolean | undefined;
  /** Abandons the run, waiting or under way. Its promise then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** One message about one place. A message about the whole request, such as a bad pipeline, has 0 for its place. */
export interface Diagnostic {
  severity: "error" | "warning" | "remark";
  message: string;
  /** The pass or target that speaks; empty for the reader and the verifier. */
  pass: string;
  /** Counts from 1. */
  line: number;
  /** Counts UTF-8 bytes from 1, as LLVM does. */
  column: number;
  /** One past the last byte of the word at `column`. */
  endColumn: number;
}

/** The engine's answer. */
export interface RunResult {
  /** Empty if there is an error among the diagnostics. */
  output: string;
  /** Of the output: "llvm" or "hexagon". */
  language: string;
  /** Errors and warnings, in source order. */
  diagnostics: Diagnostic[];
  /** In source order; empty unless the request asked for them. */
  remarks: Diagnostic[];
}

/** A loaded engine. It works on the calling thread, and lets the event loop turn every few milliseconds. */
export interface Splinter {
  /** Runs a job after those already asked for. Bad input gives diagnostics, not a rejection. */
  run(request: RunRequest): Promise<RunResult>;
  /** Fetches the back ends now. Otherwise the first run with a target does. */
  loadTargets(): Promise<void>;
}

/** Loads the engine from the wasm file beside this module. */
export function load(): Promise<Splinter>;
