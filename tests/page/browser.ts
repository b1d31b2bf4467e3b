// Headless Chromium, and the steps that several tests take in it.

import assert from "node:assert/strict";
import { after, type TestContext } from "node:test";
import { type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";

/** A name for this machine that neither the browser nor the server takes for a local one. */
export const PUBLIC_HOST = "mcp.example.com";
export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--no-proxy-server", `--host-resolver-rules=MAP ${PUBLIC_HOST} 127.0.0.1`],
});
after(() => browser.close());

/** The test fails if the page throws, breaks its content policy or asks another site for anything. */
export async function visit(
  test: TestContext,
  url: string,
  options: BrowserContextOptions = {},
): Promise<Page> {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ permissions, ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (line) => {
    if (/Content Security Policy|Trusted/.test(line.text())) faults.push(line.text());
  });
  page.on("request", (request) => {
    const { origin, protocol } = new URL(request.url());
    const isOwn = url.startsWith("file:") || origin === new URL(url).origin;
    if (!isOwn && protocol !== "data:") faults.push(request.url());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export function results(page: Page): Locator {
  return page.getByRole("list", { name: "Prompts" }).getByRole("link");
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function press(page: Page, name: string): Promise<void> {
  return page.getByRole("button", { name, exact: true }).first().click();
}

export function follow(page: Page, name: string): Promise<void> {
  return page.getByRole("link", { name }).first().click();
}

export function sees(place: Page | Locator, text: string | RegExp): Promise<void> {
  return place.getByText(text).filter({ visible: true }).first().waitFor();
}

export async function signIn(page: Page, token: string): Promise<void> {
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
}

export async function copied(page: Page): Promise<string> {
  await sees(page, "Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}
