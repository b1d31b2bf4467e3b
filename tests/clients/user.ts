// One person's machine: a new home, one client, prompthost and the mock model.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { after, before } from "node:test";
import type { Client } from "./clients.ts";
import { Model, type Step } from "./model.ts";

const ROOT = join(import.meta.dirname, "../..");
const BINARY = process.env.PROMPTHOST_TEST_BINARY || join(ROOT, "target/debug/prompthost");
const TOKEN = "a-dummy-token-that-is-long-enough";
/** Only ever waited out by a failing test. */
export const PATIENCE_MS = 120_000;

export interface Options {
  /** Prompt files, by path. */
  library?: Record<string, string>;
  /** Keys for the top of the server's config. */
  config?: string;
  /** Whether the server runs apart, behind a token. */
  http?: boolean;
}

export class User {
  readonly model = new Model();
  readonly home = mkdtempSync(join(tmpdir(), "prompthost-client-"));
  readonly project = join(this.home, "project");
  /** Where commands run. */
  folder = this.project;
  /** What the last command printed. */
  output = "";
  readonly #client: Client;
  #server?: ChildProcess;

  /** Has run `prompthost connect --apply` before the first test of the suite around it. */
  constructor(client: Client, options: Options = {}) {
    assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "use tests/clients/run");
    this.#client = client;
    before(() => this.#setUp(options));
    after(() => {
      this.#server?.kill();
      this.model.stop();
      rmSync(this.home, { recursive: true, maxRetries: 5 });
    });
  }

  async #setUp({ library = {}, config = "", http }: Options): Promise<void> {
    await this.model.start();
    const files = {
      ...this.#client.files(this.model.url, this.project),
      "project/notes.txt": "PRIVATE NOTES",
      "library/critique.md": "BEFORE<<$ARGUMENTS>>AFTER",
      ".config/prompthost/prompthost.toml": `${config}
        plugins.meals.source = "builtin:meal-planner"
        plugins.code.source = "builtin:code-assist"
        plugins.team.source = "${this.home}/library"
        ${http ? `auth.tokens.all.token = "${TOKEN}"` : ""}`,
    };
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    for (const [path, content] of Object.entries(library)) this.write(`library/${path}`, content);
    // OpenCode looks for a referenced file in the repository, and elsewhere in `/`.
    await this.run(["git", "init"]);
    // Compiles the plugins, which a debug build does more slowly than some clients will wait.
    await this.prompthost("validate");
    const remote = http ? ["--url", await this.#serve()] : [];
    await this.prompthost("connect", this.#client.id, "--apply", ...remote);
  }

  async #serve(): Promise<string> {
    const server = this.#start([BINARY, "serve", "--http", "0"]);
    this.#server = server;
    assert(server.stderr);
    for await (const line of createInterface(server.stderr)) {
      const url = /http:\S+/.exec(line)?.[0];
      if (url) {
        setImmediate(() => server.stderr?.resume());
        return url;
      }
    }
    throw new Error("the server did not start");
  }

  write(path: string, content: unknown): void {
    const file = join(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  }

  #start([program = "", ...args]: string[]): ChildProcess {
    const env = {
      HOME: this.home,
      TMPDIR: this.home,
      PATH: `${process.env.CLIENTS}:${process.env.PATH}`,
      LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
      LANG: "C.UTF-8",
      SHELL: "/bin/bash",
      TERM: "xterm-256color",
      PROMPTHOST_CACHE: join(ROOT, "target/test-cache"),
      PROMPTHOST_TOKEN: TOKEN,
      ...this.#client.env(this.model.url),
    };
    return spawn(program, args, { cwd: this.folder, env, stdio: ["ignore", "pipe", "pipe"] });
  }

  /** Returns the exit status. */
  async run(command: string[]): Promise<number> {
    const child = this.#start(command);
    const timer = setTimeout(() => child.kill("SIGKILL"), PATIENCE_MS);
    const streams = [child.stdout, child.stderr].map((stream) => (stream ? text(stream) : ""));
    const [status] = await once(child, "exit");
    clearTimeout(timer);
    this.output = (await Promise.all(streams)).join("");
    return status;
  }

  async prompthost(...args: string[]): Promise<void> {
    assert.equal(await this.run([BINARY, ...args]), 0, this.output);
  }

  /** Types a line, and returns all the text that the model had when it was done. */
  async type(line: string, ...steps: Step[]): Promise<string> {
    this.model.received = "";
    this.model.steps = steps;
    assert.equal(await this.run(this.#client.headless(line)), 0, this.output);
    this.assertUntouched();
    return this.model.received;
  }

  /** Like `type`, for one of our slash commands. */
  command(rest: string, ...steps: Step[]): Promise<string> {
    return this.type(`${this.#client.slash}${rest}`, ...steps);
  }

  /** Every command in these tests would make a file, and every file reference names the notes. */
  assertUntouched(): void {
    const visible = readdirSync(this.project).filter((name) => !name.startsWith("."));
    assert.deepEqual(visible, ["notes.txt"]);
    assert(!this.model.received.includes("PRIVATE NOTES"), "a file was read");
  }
}

export function assertHolds(received: string, ...parts: string[]): void {
  for (const part of parts) {
    assert(received.includes(part), `${JSON.stringify(part)} is not in …${received.slice(-3000)}`);
  }
}

/** Does what a prompt says that sends the model to `get_prompt`, using only what it can see. */
export const fetchAsTold: Step = (conversation) => {
  const name = /`name` set to "(.+?)"/.exec(conversation)?.[1];
  const typed =
    /<command-args>(.*?)<\/command-args>/s.exec(conversation) ??
    /tell me why\.\n---\n(.*?)\n␞/s.exec(conversation);
  return { tool: "get_prompt", input: { name, text: typed?.[1] } };
};
