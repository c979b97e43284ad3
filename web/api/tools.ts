// The interpreter, the check and the reducer, all of which need the full wasm.

import type { Diagnostic, Reduction, Tools } from "splinter-ir";
import type { Build } from "./build.ts";
import { checkText, decode, requestCall } from "./calls.ts";
import type { Answers, Call } from "./instance.ts";

export function toolsOf(full: Build): Tools {
  async function call<K extends keyof Answers>(operation: K, base: Call, more: Call["settings"]) {
    const diagnostics: Diagnostic[] = [];
    const settings = { ...base.settings, ...more };
    const answer = await full.call(operation, { ...base, settings, onMessage: (message) => diagnostics.push(message) });
    return { answer, diagnostics };
  }
  return {
    async functions(request) {
      const { answer, diagnostics } = await call("functions", requestCall(request), {});
      return { functions: answer, diagnostics };
    },
    async execute(request) {
      const { answer, diagnostics } = await call("execute", requestCall(request), {
        function: checkText("function", request.function) || "main",
        maxSteps: checkCount("maxSteps", request.maxSteps),
        ...argumentFields(request.arguments ?? []),
      });
      return { ...answer, printed: decode(answer.printed), diagnostics };
    },
    async check(request) {
      const { answer, diagnostics } = await call("check", requestCall(request), {
        after: checkText("after", request.after),
        hasAfter: request.after === undefined ? "" : "yes",
        function: checkText("function", request.function),
        replay: checkText("replay", request.replay),
        seed: checkCount("seed", request.seed),
        runs: checkCount("runs", request.runs),
      });
      return { ...answer, diagnostics };
    },
    async reduce(request) {
      const { signal, ...base } = requestCall(request);
      const onProgress = (best: Answers["reduce"]) => request.onProgress?.(reduction(best));
      const condition = { condition: checkText("condition", request.condition), text: checkText("text", request.text) };
      return reduction((await call("reduce", { ...base, stop: signal, onProgress }, condition)).answer);
    },
  };
}

function reduction(best: Answers["reduce"]): Reduction {
  return { ...best, text: decode(best.text) };
}

function argumentFields(list: string[]): Record<string, string> {
  if (!Array.isArray(list)) throw new TypeError("arguments must be an array of strings");
  const fields = list.map((text, index) => [`argument${index}`, checkText("each argument", text)]);
  return { ...Object.fromEntries(fields), arguments: String(list.length) };
}

function checkCount(name: string, value: number | undefined): string {
  const amount = value ?? 0;
  if (!Number.isSafeInteger(amount) || amount < 0) throw new TypeError(`${name} must be a whole number`);
  return String(amount);
}
