import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { settled } from "./support.ts";

/** The page as a user handles it. Its test fails if a request leaves the site or a script throws. */
export class Playground {
  readonly page: Page;

  private constructor(page: Page) {
    this.page = page;
  }

  /** Makes a blank tab, for the test to send to `site`. */
  static async start(test: TestContext, browser: Browser, site: string, options: BrowserContextOptions = {}) {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const faults: string[] = [];
    context.on("request", (request) => {
      if (!request.url().startsWith(site)) faults.push(`request for ${request.url()}`);
    });
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    test.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    return new Playground(page);
  }

  /** Pastes over the whole input. */
  async paste(source: string): Promise<void> {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), source);
    await this.press("ControlOrMeta+a", "ControlOrMeta+v");
  }

  /** Presses keys in the input. */
  async press(...keys: string[]): Promise<void> {
    await this.page.getByRole("textbox", { name: "Input" }).focus();
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Opens a file through the Open button. */
  async open(path: string): Promise<void> {
    const chooser = this.page.waitForEvent("filechooser");
    await this.page.getByRole("button", { name: "Open" }).click();
    await (await chooser).setFiles(path);
  }

  /** Drops a file of `text`, so many times over, on the editor. */
  async drop(name: string, text: string, times = 1): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(Array(file.times).fill(new Blob([file.text])), file.name));
        return transfer;
      },
      { name, text, times },
    );
    await this.page.dispatchEvent("#source .cm-content", "drop", { dataTransfer });
  }

  async showsFile(name: string): Promise<void> {
    await this.page.locator("#file-name", { hasText: name }).waitFor();
  }

  /** The whole input, by selecting and copying it. */
  async input(): Promise<string> {
    await this.press("ControlOrMeta+a", "ControlOrMeta+c");
    return this.#clipboard();
  }

  /** The whole output, through the Copy button. */
  async output(): Promise<string> {
    await settled(this.page);
    assert.ok(await this.page.locator("#copy").isEnabled(), await this.page.locator("#messages").innerText());
    await this.page.locator("#copy").click();
    await this.page.locator("#copy", { hasText: "Copied" }).waitFor();
    return this.#clipboard();
  }

  #clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
