// Which of the two wasm files a job needs.

import laterPasses from "splinter:later-passes";

const LATER_PASSES = new Set(laterPasses.split(" "));

export function needsFullBuild(job: { passes?: string | undefined; target?: string | undefined } | undefined): boolean {
  const words = String(job?.passes ?? "").split(/[^\w-]+/);
  return Boolean(job?.target) || words.some((word) => LATER_PASSES.has(word));
}
