// Paste repair and lit tests, in the API and in the page.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { load } from "splinter-ir";
import { type Playground, useSite } from "./playground.ts";
import { pair } from "./sources.ts";
import { commandOutput, settled, skipWithout } from "./support.ts";

const splinter = await load();
const PASTES = "../shared/cases/paste";

const FENCED = `It fails here:\n\n\`\`\`llvm\n${pair("f")}\`\`\`\n`;

const DIFF = `--- a/f.ll
+++ b/f.ll
@@ -1,3 +1,3 @@
 define i32 @f() {
-  ret i32 111
+  ret i32 222
 }
`;

/** Line 3 passes, line 4 fails, and line 5 is not reached. */
const FAILING = `; RUN: opt -S -passes=mem2reg,sroa %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK: %sum = add i32 %b, %a
; CHECK-NEXT: ret i32 %sum
${pair("f")}`;

function quoted(text: string): string {
  return `You wrote:\n${text.replace(/^(?=.*\n)/gm, "> ")}`;
}

/** The gutter's signs by line number, once the test has run. */
async function verdicts({ page }: Playground): Promise<Record<string, string>> {
  await settled(page);
  await page.locator("#test[aria-busy=false]").waitFor();
  return page.evaluate(() => {
    const top = (element: Element) => Math.round(element.getBoundingClientRect().top);
    const numbers = [...document.querySelectorAll("#source .cm-lineNumbers .cm-gutterElement")];
    const signs = [...document.querySelectorAll(".verdict-gutter .sign")];
    return Object.fromEntries(
      signs.map((sign) => [numbers.findLast((number) => top(number) === top(sign))?.textContent, sign.textContent]),
    );
  });
}

describe("pastes and tests in the API", () => {
  test("repair is off unless asked for", async () => {
    assert.equal((await splinter.run({ source: FENCED })).diagnostics[0]?.severity, "error");
    const { output, repairs, repaired } = await splinter.run({ source: FENCED, passes: "sroa", repair: true });
    assert.equal(output, commandOutput(pair("f"), "sroa"));
    assert.equal(commandOutput(repaired, "sroa"), output);
    assert.equal(repairs[0]?.line, 1);
  });

  test("RUN lines give their settings", async () => {
    const source = "; RUN: opt -passes=sroa %s | llc -mtriple=hexagon -O0\n; RUN: clang %s\n";
    assert.deepEqual((await splinter.run({ source, runLines: true })).runLines, [
      { passes: "sroa", target: "hexagon", triple: "hexagon", optLevel: "0" },
      null,
    ]);
  });

  test("a test fails at its line, and passes with fresh CHECK lines", async () => {
    const { passed, checks } = await splinter.test({ source: FAILING });
    assert.deepEqual([passed, ...checks.map(({ status }) => status)], [false, "pass", "fail", "not reached"]);
    assert.equal(checks[1]?.missText, "  %sum = add i32 %a, %b");
    const source = await splinter.writeChecks({ source: FAILING, passes: "mem2reg,sroa" });
    assert.ok((await splinter.test({ source })).passed);
    await assert.rejects(splinter.writeChecks({ source: "bad" }), RangeError);
  });
});

describe("pastes and tests in the page", { skip: skipWithout("chromium") }, () => {
  const visit = useSite();

  test("repairs are listed, and applied only on request and undoably", async (context) => {
    const user = await visit(context);
    const { page } = user;
    await user.paste(FENCED);
    assert.equal(await user.output(), commandOutput(pair("f"), "sroa"));
    assert.equal(await user.input(), FENCED);
    await page.locator("#message-list .repair").first().click();
    await page.keyboard.press("ControlOrMeta+c");
    assert.equal(await user.clipboard(), "It fails here:");

    await page.getByRole("button", { name: "Apply repairs" }).click();
    await page.locator("#messages").waitFor({ state: "hidden" });
    assert.equal(commandOutput(await user.input(), "sroa"), await user.output());
    await page.getByRole("button", { name: "Undo" }).click();
    assert.equal(await user.input(), FENCED);
  });

  test("a diff offers both sides, and a link keeps the choice", async (context) => {
    const user = await visit(context);
    await user.paste(DIFF);
    assert.match(await user.output(), /ret i32 222/);
    const old = await user.page.locator("#choice option", { hasText: /old/i }).getAttribute("value");
    await user.page.locator("#choice").selectOption(old);
    assert.match(await user.output(), /ret i32 111/);
    const reader = await visit(context, new URL(await user.share("Copy link")).hash);
    assert.match(await reader.output(), /ret i32 111/);
  });

  test("a log offers each dump", async (context) => {
    const user = await visit(context);
    await user.paste(
      ["one", "two", "three"]
        .map((name) => `; *** IR Dump After ${name} ***\n${pair("f").replaceAll("%sum", `%${name}`)}`)
        .join(""),
    );
    await settled(user.page);
    await user.page.locator("#choice").selectOption({ index: 1 });
    assert.equal(await user.output(), commandOutput(pair("f").replaceAll("%sum", "%two"), "sroa"));
  });

  test("real pastes go in unedited", { skip: skipWithout(PASTES, "opt-22") }, async (context) => {
    const user = await visit(context);
    const { page } = user;
    for (const name of ["web-page-with-gutter.txt", "mailing-list-patch.txt"]) {
      const text = readFileSync(`${PASTES}/${name}`, "utf8");
      await user.paste(text);
      assert.match(await user.output(), /\S/, name);
      assert.equal(await user.input(), text);
      await page.getByRole("button", { name: "Apply repairs" }).click();
      execFileSync("opt-22", ["-passes=verify", "-disable-output"], { input: await user.input() });
    }
    assert.equal(await page.getByLabel("-passes=").inputValue(), "sroa<preserve-cfg;decompose-structs>");

    await user.paste(readFileSync(`${PASTES}/web-page-sil.txt`, "utf8"));
    await settled(page);
    await page.getByRole("button", { name: "Apply repairs" }).click();
    assert.match(await user.input(), /^\s*\/\/ RUN: .*^sil_stage canonical$/ms);
    assert.doesNotMatch(await user.input(), /mirror of|^\|$/m);
  });

  test("a test sets the pipeline, marks its lines and shows the nearest miss", async (context) => {
    const user = await visit(context);
    const { page } = user;
    await user.paste(FAILING);
    assert.deepEqual(await verdicts(user), { 1: "✕", 3: "✓", 4: "✕", 5: "·" });
    assert.equal(await page.getByLabel("-passes=").inputValue(), "mem2reg,sroa");
    assert.equal(await page.locator("#test samp").innerText(), "%sum = add i32 %a, %b");
    assert.equal(await page.locator("#result .near-miss").innerText(), "  %sum = add i32 %a, %b");

    await page.getByRole("button", { name: "Write CHECKs" }).click();
    await page.getByText("Test passes").waitFor();
    assert.match(await user.input(), /CHECK-NEXT: .* = add i32 \[\[A\]\], \[\[B\]\]/);
    assert.equal(await page.locator(".near-miss").count(), 0);
    await page.getByRole("button", { name: "Undo" }).click();
    assert.equal(await user.input(), FAILING);
    await page.getByRole("button", { name: "Undo" }).click();
    await page.locator("#test").waitFor({ state: "hidden" });
    assert.equal(await page.getByLabel("-passes=").inputValue(), "sroa");
    assert.equal(await page.locator(".verdict-gutter .sign").count(), 0);
  });

  test("a test inside a mail is marked at the mail's lines", async (context) => {
    const user = await visit(context);
    await user.paste(quoted(FAILING));
    assert.deepEqual(await verdicts(user), { 2: "✕", 4: "✓", 5: "✕", 6: "·" });
    await user.paste(`${FAILING}; XFAIL: *\n`);
    await user.page.getByText("Test fails, as XFAIL expects").waitFor();
  });

  test("a RUN line yields to the controls, also across a reload, and can be returned to", async (context) => {
    const user = await visit(context);
    const { page } = user;
    await user.paste(`; RUN: llc -mtriple=hexagon -O0 < %s | FileCheck %s\n; CHECK: f:\n${pair("f")}`);
    assert.deepEqual(await verdicts(user), { 1: "✓", 2: "✓" });
    assert.equal(await page.getByLabel("Target").inputValue(), "hexagon");
    assert.equal(await page.locator("#flag-text").innerText(), "-mtriple=hexagon -O0");
    const lowered = await user.output();

    await page.getByLabel("Target").selectOption("");
    await user.press("ControlOrMeta+End", ";");
    await user.reload();
    assert.equal(await user.output(), commandOutput(pair("f"), ""));
    await page.getByRole("button", { name: "Show output" }).click();
    assert.equal(await user.output(), lowered);
  });

  test("the output does not wait for FileCheck", async (context) => {
    const user = await visit(context, "", {}, (page) => page.context().route("**/splinter-full.wasm", () => {}));
    await user.paste(FAILING);
    assert.equal(await user.output(), commandOutput(FAILING, "mem2reg,sroa"));
    await user.paste(FAILING.replaceAll("@f", "@g"));
    assert.match(await user.output(), /@g/);
    assert.ok(await user.page.locator("#test").isHidden());
  });
});
