// Whatever a plugin or a person writes stays text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { follow, press, region, sees, visit } from "./browser.ts";
import { CONFIG, Host, TEAM } from "./host.ts";

/** Markup that would end any element or attribute, and leave an element that the page never has. */
const markup = (label: string): string =>
  `'></pre></textarea><u>${label}</u><img src=x onerror=f()>`;
const quoted = (label: string): string => JSON.stringify(markup(label));

const FILES = {
  [CONFIG]: `${TEAM}allow = [${quoted("group")}]\n[plugins.lost]\nsource = ${quoted("source")}`,
  "team/prompthost-pack.toml": `version = "<u>1"\ndescription = ${quoted("plugin")}`,
  "team/<u>file.md": "---\ntemplate: jinja\n---\n{% if %}",
  "team/notes.html": markup("attachment"),
  "team/marked.md": `---
template: jinja
title: ${quoted("title")}
description: ${quoted("description")}
icons: [{ src: "https://mcp.example.com/icon.png" }]
arguments:
  first:
    title: ${quoted("label")}
    description: ${quoted("help")}
    default: ${quoted("default")}
    suggestions: [${quoted("suggestion")}]
  number: { type: integer }
  later: { on_demand: true, choices: { a: ${quoted("choice")} } }
---
{% if not later %}{{ ask(${quoted("question")}, "later") }}{% endif %}
${markup("body")} {{ first }}
{{ embed("notes.html") }}
{{ link("javascript:f()", name=${quoted("link")}) }}`,
};

test("markup in any field stays text", async (t) => {
  const page = await visit(t, await new Host(t, FILES).ui("--no-open"));
  const staysText = async (place: string, ...labels: string[]): Promise<void> => {
    for (const label of labels) await sees(page.locator(place), markup(label));
    assert.equal(await page.locator("u, main img, a:not([href^='#'])").count(), 0);
  };
  await staysText("#results", "title", "description");
  await follow(page, "title");
  await staysText("#prompt", "title", "description", "label", "help", "body");
  await page.getByPlaceholder(markup("default")).focus();
  await staysText("[role=listbox]", "suggestion");
  await page.getByPlaceholder(markup("default")).fill(markup("typed"));
  await page.getByLabel("Number").fill("<u>9");
  await page.keyboard.press("Enter");
  await sees(page.getByRole("alert"), "<u>9");
  await page.getByLabel("Number").fill("9");
  await page.keyboard.press("Enter");
  await staysText("legend", "question");
  await page.getByLabel("Later").selectOption({ label: markup("choice") });
  await press(page, "Show result");
  await region(page, "Result").getByText("Attached").click();
  await staysText("#result", "body", "typed", "attachment", "link");

  await follow(page, "Plugins");
  await sees(region(page, "team"), "<u>file.md");
  await sees(region(page, "team"), "<u>1");
  await staysText("#plugins", "plugin", "group", "source");
  await page.goto(page.url().replace(/#.*/, `#prompt=${encodeURIComponent(markup("address"))}`));
  await staysText("#prompt", "address");
});

test("the content policy refuses markup even from the page's own script", async (t) => {
  const url = await new Host(t, { [CONFIG]: TEAM, "team/a.md": "A" }).serve();
  // A page of its own, since `visit` counts every refusal as a fault.
  const page = await (await visit(t, url)).context().newPage();
  await page.goto(url);
  const insert = page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<u>"));
  await assert.rejects(insert, /TrustedHTML/);
});
