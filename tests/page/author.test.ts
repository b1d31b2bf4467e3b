// `prompthost ui`, as an author uses it.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { copied, follow, press, region, results, sees, visit } from "./browser.ts";
import { CONFIG, Host, root, TEAM } from "./host.ts";

const greeting = (body: string): string => `---\ntemplate: jinja\narguments: [who]\n---\n${body}`;

test("each saved edit shows, and what was typed stays", async (t) => {
  const files = { "team/greet.md": greeting("Hello {{ who }}"), "team/other.md": "Other" };
  const host = new Host(t, { [CONFIG]: TEAM, ...files });
  const page = await visit(t, await host.ui("--no-open"));
  await follow(page, "greet");
  await page.getByLabel("Who").fill("Ada");
  await press(page, "Show result");
  await sees(region(page, "Result"), "Hello Ada");

  await page.getByLabel("Who").focus();
  host.save("team/greet.md", greeting("Goodbye {{ who }}"));
  await sees(region(page, "Result"), "Goodbye Ada");
  await sees(region(page, "What it says"), "Goodbye {{ who }}");
  assert.equal(await page.locator("textarea:focus").inputValue(), "Ada");

  host.save("team/greet.md", greeting("Goodbye {{ whom }}"));
  await sees(page.getByRole("status"), /greet\.md.*whom/);
  await sees(page, "This prompt cannot be shown");
  host.save("team/greet.md", greeting("Welcome {{ who }}"));
  await sees(region(page, "Result"), "Welcome Ada");

  host.save("team/broken.md", greeting("{% if %}"));
  await sees(page.getByRole("status"), "broken.md");
  host.save("team/new.md", "New");
  await results(page).filter({ hasText: "new" }).waitFor();
  host.save(CONFIG, `${TEAM}[oops`);
  await sees(page.getByRole("status"), "prompthost.toml");
});

test("it serves git-ignored prompts, and the project that it was started in", async (t) => {
  const host = new Host(t, {
    [CONFIG]: `${TEAM}dirs.project = { current = true }`,
    "team/.gitignore": "mine.md",
    "team/mine.md": "Read @notes.txt",
    "work/.git/HEAD": "ref: refs/heads/main",
    "work/notes.txt": "A private note",
  });
  host.folder = join(host.home, "work");
  const page = await visit(t, await host.ui("--no-open"));
  await follow(page, "mine");
  await press(page, "Show result");
  await press(page, "Copy");
  assert.match(await copied(page), /A private note/);
});

test("it shows every plugin, with its paths, grants and errors", async (t) => {
  const config = `${TEAM}allow = ["ops"]
    [plugins.files]
    source = "builtin:workspace"
    dirs.workspace = "team"
    [plugins.git]
    source = "builtin:git"
    [plugins.lost]
    source = "lost.wasm"`;
  const host = new Host(t, { [CONFIG]: config, "team/deploy.md": "Deploy" });
  const page = await visit(t, await host.ui("--no-open"));
  await results(page).filter({ hasText: "deploy" }).waitFor();
  await follow(page, "Plugins");
  await sees(region(page, "team"), join(host.home, "team"));
  await sees(region(page, "files"), new RegExp(`Granted: .*${host.home}/team`));
  await sees(region(page, "git"), "[plugins.git.dirs]");
  await sees(region(page, "lost").locator("pre"), "lost.wasm");
  await follow(page, "Connect");
  await page.getByLabel("Cursor").check();
  await sees(page, join(host.home, ".cursor/mcp.json"));
  await sees(page, `prompthost connect cursor --config ${join(host.home, CONFIG)} --apply`);
});

test("the browser gets the token by a private file, and keeps it out of the address", async (t) => {
  const launcher = '#!/bin/sh\necho "$@" >"$HOME/opened"\n';
  const host = new Host(t, { "bin/xdg-open": launcher });
  chmodSync(join(host.home, "bin/xdg-open"), 0o700);
  const url = await host.ui(join(root, "plugins/code-assist"));
  const token = url.split("#token=")[1] ?? assert.fail(url);
  const record = join(host.home, "opened");
  while (!existsSync(record) || !statSync(record).size) await sleep(20, null, { signal: t.signal });
  const file = readFileSync(record, "utf8").trim();
  assert.ok(!file.includes(token));
  assert.equal(statSync(file).mode & 0o777, 0o600);

  const page = await visit(t, `file://${file}`);
  await sees(page, "Analyze code");
  assert.ok(!page.url().includes(token));
  await page.reload();
  await sees(page, "Analyze code");
  assert.ok(!host.log.includes(token));

  const stranger = await visit(t, page.url());
  await stranger.getByLabel("Token").waitFor();
  assert.equal(await results(stranger).count(), 0);
  await host.stop();
  assert.ok(!existsSync(file));
});
