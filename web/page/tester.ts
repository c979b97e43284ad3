import type { RunResult, Settings, TestResult, Verdict } from "splinter-ir";
import type { EngineClient } from "./client.ts";
import { count, find, make, sentence } from "./dom.ts";
import { signOf } from "./editor/verdicts.ts";
import type { InputPane } from "./input.ts";
import { showProblem } from "./notes.ts";
import type { OutputPane } from "./output.ts";
import { type Store, sameSettings, settingsOf } from "./state.ts";

/** A test runs once the output has stood this long. */
const PAUSE_MILLISECONDS = 120;
const MAX_ROWS = 200;

/** Runs the text's RUN lines after each output and shows the verdicts, and writes fresh CHECK lines. */
export class Tester {
  readonly #store: Store;
  readonly #input: InputPane;
  readonly #output: OutputPane;
  readonly #client: EngineClient;
  readonly #tray = find("test", HTMLElement);
  readonly #write = find("write-checks", HTMLButtonElement);
  #pause: number | undefined;
  /** Counts changes, so that an answer about an older text is dropped. */
  #changes = 0;

  constructor(store: Store, input: InputPane, output: OutputPane, client: EngineClient) {
    this.#store = store;
    this.#input = input;
    this.#output = output;
    this.#client = client;
    this.#write.onclick = () => this.#writeChecks();
  }

  /** Takes note that the verdicts on show are out of date. */
  forget(): void {
    this.#changes++;
    this.#tray.ariaBusy = "true";
    window.clearTimeout(this.#pause);
  }

  /** Takes the result that the output pane has just been given. */
  follow(result: RunResult | undefined): void {
    this.#write.disabled = !result?.output;
    if (result?.runLines.length) {
      this.#pause = window.setTimeout(() => this.#run(result.runLines), PAUSE_MILLISECONDS);
    } else if (!this.#tray.hidden) {
      this.#show([], [], []);
      this.#tray.hidden = true;
    }
  }

  async #run(runLines: RunResult["runLines"]): Promise<void> {
    const changes = this.#changes;
    const result = await this.#client.ask("test", this.#input.request).catch((error: Error) => error);
    if (changes !== this.#changes) return;
    if (result instanceof Error) {
      this.#show([`The test was not run. ${sentence(result.message)}`], [], []);
      return;
    }
    const jobs = runLines.map((settings) => settings && { ...settingsOf(settings), choice: this.#store.setup.choice });
    const isShown = jobs.map((job) => job !== null && sameSettings(job, this.#store.setup));
    const failures = result.checks.filter(({ status }) => status === "fail");
    // A failed RUN line says less than its failed CHECK lines do.
    const runRows = result.runs.flatMap((run, index) =>
      result.runs.length === 1 && isShown[0] && (result.passed || failures.length > 0)
        ? []
        : this.#runRow(run, isShown[index] ? null : jobs[index], failures.length > 0),
    );
    const rows = [...failures.slice(0, MAX_ROWS).map((check) => this.#checkRow(check)), ...runRows.slice(0, MAX_ROWS)];
    this.#show(summary(result), [...result.runs, ...result.checks], rows);
  }

  #show(heading: (Node | string)[], verdicts: Verdict[], rows: HTMLElement[]): void {
    this.#input.showVerdicts(verdicts);
    this.#output.showMisses(verdicts);
    find("test-summary", HTMLElement).replaceChildren(...heading);
    find("test-list", HTMLElement).replaceChildren(...rows);
    this.#tray.hidden = false;
    this.#tray.ariaBusy = "false";
  }

  /** `job` is what the line asks for, if the output pane shows something else. */
  #runRow(run: Verdict, job: Settings | null | undefined, isExplained: boolean): HTMLElement {
    const text = this.#directive(run);
    const row = this.#row(
      run,
      make("code", {}, text),
      isExplained && /^FileCheck\b/.test(run.message) ? "" : run.message,
    );
    const onclick = () => job && this.#store.update(settingsOf(job));
    if (job) row.append(make("button", { type: "button", className: "outlined", onclick }, "Show output"));
    return row;
  }

  #checkRow(check: Verdict): HTMLElement {
    const comparison = make("span", { className: "comparison" }, make("span", {}, "wanted"));
    comparison.append(make("code", {}, this.#directive(check).replace(/^[^:]*: (?=\S)/, "")));
    if (check.missLine > 0) comparison.append(make("span", {}, "nearest"), make("samp", {}, check.missText.trim()));
    return this.#row(check, check.message, comparison);
  }

  #row(verdict: Verdict, ...lines: (Node | string)[]): HTMLElement {
    const onclick = () => {
      this.#output.revealMiss(verdict);
      this.#input.reveal(verdict);
    };
    const message = make(
      "span",
      { className: "message" },
      ...lines.filter(Boolean).map((line) => make("span", {}, line)),
    );
    const place = make("span", { className: "place" }, String(verdict.line));
    return make("li", {}, make("button", { type: "button", onclick }, signOf(verdict.status), place, message));
  }

  /** A line of the source, from its directive on. */
  #directive({ line }: Verdict): string {
    const { text } = this.#input;
    return text
      .line(Math.min(line, text.lines))
      .text.replace(/^.*?(?:;|\/\/)+\s*/, "")
      .replace(/:\s+/, ": ");
  }

  async #writeChecks(): Promise<void> {
    const changes = this.#changes;
    const source = await this.#client.ask("writeChecks", this.#input.request).catch((error: Error) => error);
    if (source instanceof Error) showProblem(`No CHECK lines were written: ${source.message}.`);
    else if (changes === this.#changes) this.#input.rewrite(source);
  }
}

function summary({ passed, expectsFailure, runs, checks }: TestResult): (Node | string)[] {
  const tally = (verdicts: Verdict[], noun: string) => {
    const good = verdicts.filter(({ status }) => status === "pass").length;
    return `${passed ? "" : `${good.toLocaleString("en")} of `}${count(verdicts.length, noun)}`;
  };
  const tallies = [tally(runs, "RUN line"), ...(checks.length > 0 ? [tally(checks, "CHECK line")] : [])].join(", ");
  const detail = make("span", { className: "detail" }, passed ? tallies : `${tallies} pass`);
  const [plain, withXfail] = passed ? ["passes", "passes, despite XFAIL"] : ["fails", "fails, as XFAIL expects"];
  return [signOf(passed === expectsFailure ? "fail" : "pass"), ` Test ${expectsFailure ? withXfail : plain} `, detail];
}
