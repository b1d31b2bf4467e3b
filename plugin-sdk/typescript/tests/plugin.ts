// A plugin that uses all of the SDK. tests/suites/kit/typescript.rs runs it in the host.

import * as sdk from "prompthost";
import { fs, git, http, prompt, resource, uri, url, want } from "prompthost";
import { mistakes } from "./mistakes.ts";
import { probe } from "./probes.ts";

console.info("built with %s", "care", { list: [1] });

const config = sdk.settings({
  backend: { default: "https://example.com" },
  retries: { kind: "integer", default: 2 },
  labels: { list: true, default: ["bug"] },
  extra: { kind: "json", optional: true },
  beta: { kind: "boolean", default: false },
});

const kinds = prompt({
  name: "kinds",
  icons: [{ src: "https://example.com/icon.png" }],
  run: () => ({
    description: "Every kind.",
    meta: { "example.com/count": 7 },
    messages: [
      `half a pair: ${"🌍".slice(0, 1)}`,
      sdk.assistant(sdk.publicUri("note://a"), { annotations: { priority: 0.5 } }),
      sdk.image(Uint8Array.of(0, 1, 2, 3).subarray(1), "image/png"),
      sdk.audio(Uint8Array.of(4), "audio/wav"),
      sdk.inline("note://inline", "given", "text/plain"),
      sdk.link({ uri: "note://linked", name: "linked", size: 3 }),
      sdk.embed(uri`note://${"a b"}?n=1&n=2`),
    ],
  }),
});

export const typed = prompt({
  name: "typed",
  arguments: {
    size: { choices: ["small", { value: "large", title: "Large" }] },
    loud: { kind: "boolean", default: false },
    city: { optional: true, complete: ({ known }) => sdk.ranked([`${known.size}`, "z", "a"]) },
    budget: { kind: "number", onDemand: true },
  },
  run: (values) =>
    values.budget ? JSON.stringify([values, config()]) : sdk.ask("How much?", "budget"),
});

export const note = resource({
  uri: "note://{name}{?n*}",
  name: "note",
  ttlMs: 60_000,
  arguments: { name: {}, n: { kind: "integer", list: true } },
  run: ({ name, n }) => `${name}: ${n.reduce((sum, it) => sum + it, 0)}`,
});

const parts = resource({
  uri: "parts://all",
  name: "parts",
  run: () => ({ contents: [{ data: "one" }, { data: Uint8Array.of(255), mimeType: "x/y" }] }),
});

export const request = prompt({
  name: "request",
  arguments: { path: {}, base: { optional: true } },
  run: ({ base = config().backend, path }) =>
    http.json<string>(url`${base}/${path.split("/")}?key=k`),
});

export const file = prompt({
  name: "file",
  arguments: { path: {} },
  run: ({ path }) => fs.readText(path),
});

export const files = prompt({
  name: "files",
  run: () =>
    JSON.stringify([
      [...fs.walk("/project")],
      fs.stat("/project/a.txt").size,
      [...fs.read("/project/a.txt", { offset: 1, length: 2 })],
      [fs.exists("/project/b"), fs.exists("/project/c")],
      [fs.grantOf("project"), fs.grantOf("other")],
    ]),
});

export const changes = prompt({
  name: "changes",
  run() {
    const project = git.folder("project");
    return [
      JSON.stringify([project.branch(), project.branches(), project.status().files]),
      `${project.log(5).map((it) => it.subject)} ${project.commit(project.resolve("HEAD")).subject}`,
      git.diffText(project.diff({ workingTree: "HEAD" })),
      git.diffText(project.diff("unstaged", { patchBytes: 1 })),
      git.diffText(project.diff({ between: ["HEAD", "HEAD"] })),
    ];
  },
});

const mistake = prompt({
  name: "mistake",
  arguments: { name: {} },
  run: ({ name }) => mistakes[name]?.() as string,
});

const always = [
  ...[kinds, typed, request, file, files, changes, mistake],
  prompt({ name: "probe", run: () => probe(config().backend) }),
  prompt({ name: "dice", run: () => [`${Math.random()}`, crypto.randomUUID()] }),
];
const beta = prompt({ name: "beta", run: (_, context) => `${context?.settings()}` });

const review = sdk.skill({
  name: "review",
  description: 'Reviews: "all" of it.',
  instructions: "See [the list](more/the%20list.md).\n",
  files: { "more/the list.md": "- años\n" },
});

export const { manifest, prompts, resources, completions, skills } = sdk.plugin({
  name: "all",
  version: "1.0.0",
  description: "Uses all of the SDK.",
  settings: config,
  wants: () => [
    want.dir("project", "To read it."),
    want.dir("other", "To be refused."),
    want.http(config().backend, "To ask it.", { methods: ["POST"] }),
    want.http("*", "To ask others."),
  ],
  prompts: () => (config().beta ? [...always, beta] : always),
  resources: [note, parts],
  skills: [review],
  list: (cursor) => ({
    resources: [{ uri: uri`note://${cursor ?? "first"}`, name: cursor ?? "first" }],
    nextCursor: cursor ? undefined : "second",
  }),
});
