// The SDK as a plugin's own tests use it: natively, with the stand-ins.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { beforeEach, test } from "node:test";
import { ask, uri, url } from "prompthost";
import * as testing from "prompthost/testing";
import { changes, file, files, manifest, request, typed } from "./plugin.ts";

beforeEach(testing.reset);

test("nothing is granted until a test says so", async () => {
  assert.throws(() => file.run({ path: "/project/a.txt" }), { kind: "denied" });
  assert.throws(() => changes.run({}), { kind: "denied" });
  await assert.rejects(request.run({ path: "a" }), { kind: "denied" });
});

test("settings have their defaults, also in place of a value of the wrong type", () => {
  assert.deepEqual(typed.run({ size: "small", loud: true }), ask("How much?", "budget"));
  testing.settings({ backend: 7, retries: 5, extra: { a: [] } });
  const [, settings] = JSON.parse(typed.run({ size: "small", loud: true, budget: 1 }) as string);
  const defaults = { backend: "https://example.com", labels: ["bug"], beta: false };
  assert.deepEqual(settings, { ...defaults, retries: 5, extra: { a: [] } });
});

test("wants and prompts follow the settings", () => {
  assert.ok(!manifest.describe().prompts.some((it) => it.name === "beta"));
  testing.settings({ backend: "https://own.example", beta: true });
  const { wants, prompts } = manifest.describe();
  assert.match(JSON.stringify(wants), /own\.example/);
  assert.ok(prompts.some((it) => it.name === "beta"));
});

test("each status has its kind of failure, which never shows the query", async () => {
  for (const [status, kind, message] of [
    [200, "unavailable", /com\/a returned nonsense/],
    [400, "internal", /com\/a refused/],
    [401, "denied", /com\/a denied access/],
    [403, "denied", /com\/a denied access/],
    [404, "not-found", /com\/a was not found/],
    [410, "not-found", /com\/a was not found/],
    [408, "unavailable", /com\/a is too slow/],
    [429, "unavailable", /com\/a has rate-limited .* in 7 s/],
    [500, "unavailable", /com\/a is down/],
    [504, "unavailable", /com\/a is too slow/],
  ] as const) {
    testing.http(() => new Response("<html>", { status, headers: { "retry-after": "7" } }));
    await assert.rejects(request.run({ path: "a" }), { kind, message });
  }
  testing.http((it) => Response.json(it.url));
  assert.equal(await request.run({ path: "a b/c" }), "https://example.com/a%20b/c?key=k");
});

test("values stay values in a URI or URL", () => {
  assert.equal(uri`a://${"b/c'\ud800"}/${["d e", 1]}`, "a://b%2Fc%27%EF%BF%BD/d%20e/1");
  assert.equal(url`${"https://a.example/b/"}/c?q=${".."}`, "https://a.example/b/c?q=..");
  for (const value of ["..", ".", ["a", ".."]]) {
    assert.throws(() => url`https://a.example/${value}`, { kind: "invalid-argument" });
  }
});

test("a real folder stands in for a granted one", () => {
  using folder = mkdtempDisposableSync(`${tmpdir()}/prompthost-`);
  mkdirSync(`${folder.path}/b`);
  writeFileSync(`${folder.path}/a.txt`, "abcd");
  writeFileSync(`${folder.path}/b/c.bin`, Uint8Array.of(255));
  testing.dir("project", folder.path);
  assert.deepEqual(JSON.parse(files.run({})), [
    ["/project/a.txt", "/project/b/c.bin"],
    4,
    [98, 99],
    [true, false],
    ["granted", "not-granted"],
  ]);
  assert.throws(() => file.run({ path: "/project/c" }), { kind: "not-found" });
  assert.throws(() => file.run({ path: "/project/b" }), /is a folder/);
  assert.throws(() => file.run({ path: "/project/b/c.bin" }), /not UTF-8/);
});

test("prepared answers stand in for git", () => {
  const blank = { parents: [], author: "", email: "", time: "", date: "", age: "", message: "" };
  testing.git("project", {
    branch: "main",
    commits: [{ ...blank, id: "abc1", shortId: "abc", subject: "Start" }],
    diffs: [[{ workingTree: "HEAD" }, [{ path: "a", change: "modified", patch: "+a\n" }]]],
  });
  assert.deepEqual(changes.run({}), ['["main",["main"],[]]', "Start Start", "+a\n", "", ""]);
});
