// dist/ on a bare static host: under a sub-path, with no type for wasm, and with files that come late or not at all.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, extname, join } from "node:path";
import { after, before, describe, type TestContext, test } from "node:test";
import type { Browser } from "playwright-core";
import { load } from "splinter-ir";
import { Playground } from "./playground.ts";
import { pair } from "./sources.ts";
import { commandOutput, launchChromium, settled, skipWithout } from "./support.ts";

const SUB_PATH = "/tools/splinter/";
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

describe("a static host", { skip: skipWithout("chromium") }, () => {
  let browser: Browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  /** `allow` may hold a file back, or refuse it. */
  async function visit(context: TestContext, allow: (file: string) => boolean | Promise<boolean>, hash = "") {
    const server = createServer(async ({ url = "" }, response) => {
      const file = url === SUB_PATH ? "index.html" : basename(url);
      if (!url.startsWith(SUB_PATH) || !(await allow(file))) return response.writeHead(404).end();
      const type = TYPES[extname(file)] ?? "application/octet-stream";
      return response.writeHead(200, { "Content-Type": type }).end(await readFile(join("dist", file)));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    context.after(() => void server.close());
    const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}`;
    const user = await Playground.start(context, browser, site);
    await user.page.goto(site + hash);
    return user;
  }

  test("shows the text before the wasm, and needs no back end for the first output", async (context) => {
    let release = (_: boolean) => {};
    const released = new Promise<boolean>((resolve) => {
      release = resolve;
    });
    const user = await visit(context, (file) => (file === "splinter.wasm" ? released : !file.endsWith(".wasm")));
    const source = await user.input();
    assert.match(source, /alloca/);
    assert.equal(await user.page.locator("#status").innerText(), "Loading the engine…");
    release(true);
    assert.equal(await user.output(), commandOutput(source, "sroa"));
  });

  test("opens a link once the wasm can be loaded, and shares under its own path", async (context) => {
    let mended = false;
    const fragment = await (await load()).link({ source: pair("f"), passes: "mem2reg" });
    const user = await visit(context, (file) => mended || file !== "splinter.wasm", `#${fragment}`);
    await settled(user.page);
    mended = true;
    await user.page.getByRole("button", { name: "Try again" }).click();
    assert.equal(await user.output(), commandOutput(pair("f"), "mem2reg"));
    assert.equal(new URL(await user.share("Copy link")).pathname, SUB_PATH);
  });

  for (const lost of ["worker.js", "splinter.wasm", "splinter-full.wasm"]) {
    test(`says when ${lost} cannot be loaded, and tries again`, async (context) => {
      let mended = false;
      const user = await visit(context, (file) => mended || file !== lost);
      // The first example brings its own target, so the choice must come after it.
      await user.page.locator("#source .cm-line", { hasText: "define" }).first().waitFor();
      await user.page.getByLabel("Target").selectOption("hexagon");
      await settled(user.page);
      assert.match(await user.page.getByRole("alert").innerText(), /could not (be )?load/i);
      mended = true;
      await user.page.getByRole("button", { name: "Try again" }).click();
      assert.equal(await user.output(), commandOutput(await user.input(), "sroa", "hexagon"));
      assert.equal(await user.page.getByRole("alert").count(), 0);
    });
  }
});
