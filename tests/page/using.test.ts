// Finding, filling in and copying prompts.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { copied, follow, PHONE, press, region, results, sees, signIn, visit } from "./browser.ts";
import { CONFIG, Host, TEAM, tokenOf, tokenTable } from "./host.ts";

const FILES = {
  [CONFIG]: `${TEAM}[plugins.meals]\nsource = "builtin:meal-planner"\n`,
  "team/minutes.md": "---\ndescription: Summarise the notes of a meeting\n---\nSum up: $ARGUMENTS",
  "team/翻译.md": `---
template: jinja
description: Translate a text
arguments:
  language: { required: true, choices: [French, Finnish, German] }
  text: { required: true }
  tone: { on_demand: true, choices: { dry: Dry as dust, warm: Warm } }
---
{% if language == "German" and not tone %}{{ ask("How formal?", "tone") }}{% endif %}
Put this into {{ tone | default("plain") }} {{ language }}: {{ text }}
{{ assistant() }}Gladly.`,
};

test("a prompt is found, read, filled in and copied", async (t) => {
  const page = await visit(t, await new Host(t, FILES).serve());
  await page.getByRole("searchbox").fill("meeting notes");
  await sees(page, /^1 prompt$/);
  await results(page).click();
  await sees(region(page, "What it says"), "Sum up: $ARGUMENTS");
  await page.getByLabel("Your text").fill("  two\n\nlines <b>");
  await press(page, "Show result");
  await press(page, "Copy");
  assert.equal(await copied(page), "Sum up:   two\n\nlines <b>");

  await page.getByLabel("Your text").fill("other");
  await sees(region(page, "Result"), "Out of date");
  assert.equal(await page.getByRole("button", { name: /Cop/ }).count(), 0);
});

test("the keyboard alone searches, completes, answers a question and copies", async (t) => {
  const page = await visit(t, await new Host(t, FILES).serve());
  const keys = async (...names: string[]): Promise<void> => {
    for (const name of names) await page.keyboard.press(name);
  };
  await results(page).first().waitFor();
  await keys("/");
  await page.keyboard.type("translate");
  await sees(page, /^1 prompt$/);
  await keys("ArrowDown", "Enter");
  await page.locator("h1:focus").waitFor();
  await keys("Tab", "Tab");
  await page.getByRole("option", { name: "Finnish" }).waitFor();
  await keys("g");
  await page.getByRole("option", { name: "Finnish" }).waitFor({ state: "detached" });
  await keys("ArrowDown", "Enter", "Tab", "H", "i", "Control+Enter");
  await page.getByRole("group", { name: "How formal?" }).locator("select:focus").waitFor();
  await keys("ArrowDown", "Tab", "Enter");
  await region(page, "Result").locator("button:focus").waitFor();
  await keys("Enter");
  assert.equal(await copied(page), "[user]\nPut this into dry German: Hi\n\n[assistant]\nGladly.");
});

test("a compiled prompt shows its refusals and copies its attachments", async (t) => {
  const page = await visit(t, `${await new Host(t, FILES).serve()}#prompt=plan-meal`);
  await sees(region(page, "What it says"), "put together when you ask");
  const fields = page.getByRole("textbox");
  await fields.nth(0).fill("martian");
  await fields.nth(1).fill("cena");
  await fields.nth(1).press("Enter");
  await sees(page.getByRole("alert"), "martian");
  await fields.nth(0).fill("ind");
  await page.getByRole("option", { name: "india" }).click();
  await press(page, "Show result");
  await press(page, "Copy");
  assert.match(await copied(page), /\[resource recipe:\/\/india\/cena\]\n.+\n\[end of resource\]/s);
});

for (const colorScheme of ["light", "dark"] as const) {
  for (const [device, options] of Object.entries({ desktop: {}, phone: PHONE })) {
    test(`every view fits and is accessible on a ${device}, in ${colorScheme}`, async (t) => {
      const config = `${tokenTable("sales")}${FILES[CONFIG]}[plugins.x]\nsource = "x"`;
      const host = new Host(t, { ...FILES, [CONFIG]: config });
      // Between them, these two show all that the page has.
      const isShared = colorScheme === "light";
      const url = await (isShared ? host.serve() : host.ui("--no-open"));
      const page = await visit(t, url, { colorScheme, ...options });
      await page.evaluate(axe.source);
      if (isShared) {
        await sees(page, "Paste the token");
        await inspect(page);
        await signIn(page, tokenOf("sales"));
      }
      await results(page).first().waitFor();
      const color = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(Number(/\d+/.exec(color)) < 128, colorScheme === "dark");
      await inspect(page);
      await follow(page, "minutes");
      await press(page, "Show result");
      await region(page, "Result").waitFor();
      assert.equal(await page.getByRole("searchbox").isVisible(), device === "desktop");
      await inspect(page);
      for (const [view, text] of Object.entries({
        Plugins: "Unavailable",
        Connect: "claude mcp",
      })) {
        await follow(page, view);
        await sees(page, text);
        await inspect(page);
      }
    });
  }
}

async function inspect(page: Page): Promise<void> {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize()?.width);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21aa', 'wcag22aa'], preload: false })",
  );
  assert.deepEqual(
    violations.flatMap(({ help, nodes }) => nodes.map((node) => `${help}: ${node.html}`)),
    [],
  );
}

test("10,000 prompts cost the browser one page of them", async (t) => {
  const prompts = Array.from({ length: 10_000 }, (_, number) => [
    `team/${number % 100}/p${number}.md`,
    `---\ndescription: Review ${number === 7_777 ? "a contract" : `report ${number}`}\n---\nText`,
  ]);
  const host = new Host(t, { [CONFIG]: TEAM, ...Object.fromEntries(prompts) });
  const page = await visit(t, await host.serve());
  await sees(page, "10,000 prompts");
  const first = await results(page).first().innerText();
  await press(page, "Next");
  await sees(page, "51–100");
  assert.notEqual(await results(page).first().innerText(), first);
  assert.equal(await results(page).count(), 50);
  await page.getByRole("searchbox").fill("contracts");
  await page.getByRole("searchbox").press("Enter");
  await page.getByRole("heading", { name: "p7777" }).waitFor();
  const sizes = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((it) => it.toJSON().decodedBodySize),
  );
  const bytes = sizes.reduce((sum, size) => sum + size);
  assert.ok(bytes > 0 && bytes < 150_000, `the page loaded ${bytes} bytes`);
});

test("a very long text is shown in part, and copied whole", async (t) => {
  const text = `${"word ".repeat(40_000)}end`;
  const host = new Host(t, { [CONFIG]: TEAM, "team/long.md": text });
  const page = await visit(t, `${await host.serve()}#prompt=long`);
  await press(page, "Show result");
  await press(page, "Copy");
  assert.equal(await copied(page), text);
  await press(page, "Show 150,003 more characters");
  await sees(region(page, "Result"), /word end$/);
});
