// The passes that only the full wasm has, and the switch for optnone.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { load } from "splinter-ir";
import { useSite } from "./playground.ts";
import { settled, skipWithout } from "./support.ts";

const splinter = await load();

const SLOT = `define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  %same = add i32 %v, 0
  ret i32 %same
}
`;
const OPTNONE = SLOT.replace(") {", ") noinline optnone {");

test("a pipeline with a pass of the full wasm runs there", async () => {
  const { output, diagnostics } = await splinter.run({ source: SLOT, passes: "function(sroa,instsimplify)" });
  assert.deepEqual(diagnostics, []);
  assert.match(output, /ret i32 %x/);
});

test("what check-debugify reports comes as remarks", async () => {
  const { remarks } = await splinter.run({ source: SLOT, passes: "debugify,mem2reg,check-debugify", remarks: true });
  assert.equal(remarks.at(-1)?.message, "CheckModuleDebugify: PASS");
});

describe("optnone in the page", { skip: skipWithout("chromium") }, () => {
  const visit = useSite();

  test("is honoured until the switch is used, and a link keeps the switch", async (context) => {
    const playground = await visit(context);
    const { page } = playground;
    const output = page.locator("#result");
    await playground.paste(OPTNONE);
    await settled(page);
    assert.match(await output.innerText(), /alloca/);

    await page.getByRole("button", { name: "Ignore optnone", exact: true }).click();
    await settled(page);
    assert.doesNotMatch(await output.innerText(), /alloca/);
    assert.equal(await page.locator("#flag-text").innerText(), "-ignore-optnone");
    assert.equal((await splinter.open(await playground.share("Copy link"))).optnone, "ignore");
  });
});
