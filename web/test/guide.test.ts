// What the guide says of each embed's output is true of the embed that a reader sees.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { Locator } from "playwright-core";
import { outputOf, replaceInput, textOf, useEmbedding } from "./embedding.ts";
import { skipWithout } from "./support.ts";

/** Whether `text` has `words`, and not only as a part of a longer name. */
function mentions(text: string, words: string): boolean {
  return new RegExp(`(?<![\\w.%-])${words.replace(/\W/g, "\\$&")}(?!\\w)`).test(text);
}

/** Checks the claims of some paragraphs, and gives each with whether it is to be found. */
async function checkClaims(paragraphs: Locator, embed: Locator): Promise<[string, boolean][]> {
  const said = await saidBy(embed);
  const present = await paragraphs.locator("samp").allInnerTexts();
  const absent = await paragraphs.locator("code.gone").allInnerTexts();
  const claims = [...present, ...absent].map((words, index): [string, boolean] => [words, index < present.length]);
  assert.notEqual(claims.length, 0);
  for (const [words, isThere] of claims) assert.equal(mentions(said, words), isThere, `"${words}" in\n${said}`);
  return claims;
}

async function saidBy(embed: Locator): Promise<string> {
  return [await outputOf(embed), ...(await embed.locator(".remark .message").allTextContents())].join("\n");
}

async function followAdvice(advice: Locator, embed: Locator): Promise<void> {
  const [before, after] = [await advice.locator("del").innerText(), await advice.locator("ins").innerText()];
  const pipeline = embed.getByLabel("-passes=");
  if ((await pipeline.inputValue()) === before) return pipeline.fill(after);
  const parts = (await textOf(embed, "Input")).split(before);
  assert.equal(parts.length, 2, `"${before}" is in the input once`);
  return replaceInput(embed, parts.join(after));
}

describe("the guide", { skip: skipWithout("chromium") }, () => {
  const start = useEmbedding();

  test("is linked from the page, and says what its embeds show", async (context) => {
    const { page, base } = await start(context);
    await page.goto(base);
    await page.goto(new URL((await page.getByRole("link", { name: "Guide" }).getAttribute("href")) ?? "", base).href);
    const sections = await page.locator("section").all();
    assert.ok(sections.length >= 7);
    assert.equal(await page.locator("splinter-playground").count(), sections.length);
    for (const section of sections) {
      await context.test(await section.locator("h2").innerText(), async () => {
        const embed = section.locator("splinter-playground");
        await checkClaims(section.locator("> p:not(.try)"), embed);
        assert.equal(await embed.locator(".repair, .warning").count(), 0);
        const advice = section.locator("> p.try");
        if ((await advice.count()) === 0) return;
        const before = await saidBy(embed);
        await followAdvice(advice, embed);
        for (const [words, isThere] of await checkClaims(advice, embed)) {
          assert.notEqual(mentions(before, words), isThere, `"${words}" is the edit's doing`);
        }
      });
    }
  });

  test("fits a phone", async (context) => {
    const { page, base } = await start(context, { viewport: { width: 390, height: 800 } });
    await page.goto(`${base}guide.html`);
    for (const embed of await page.locator("splinter-playground").all()) await outputOf(embed);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  });
});
