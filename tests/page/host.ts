// A scratch home with a config and prompt files, and the binary serving it.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";

export const root = join(import.meta.dirname, "../..");
const binary = process.env.PROMPTHOST_TEST_BINARY || join(root, "target/debug/prompthost");

export const CONFIG = "prompthost.toml";
export const TEAM = '[plugins.team]\nsource = "team"\n';

export class Host {
  readonly home = mkdtempSync(join(tmpdir(), "prompthost-page-"));
  /** Where the binary starts. */
  folder = this.home;
  readonly #test: TestContext;
  #newest?: ChildProcess;
  /** All that the binary has written to standard error. */
  log = "";

  constructor(test: TestContext, files: Record<string, string>) {
    this.#test = test;
    test.after(() => rmSync(this.home, { recursive: true, maxRetries: 3 }));
    for (const [path, text] of Object.entries(files)) this.save(path, text);
  }

  /** In one step, as an editor does. */
  save(path: string, text: string): void {
    const [draft, file] = [join(this.home, "draft"), join(this.home, path)];
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, file);
  }

  /** Runs `prompthost ui`, and gives the address that it prints. */
  ui(...args: string[]): Promise<string> {
    return this.#start(["ui", ...args], "stdout", /(http:\S+)\n/);
  }

  /** Runs `serve --http`, and gives the page's address. */
  serve(port = "0"): Promise<string> {
    return this.#start(["serve", "--http", port], "stderr", /listening on (http:\S+\/)mcp/);
  }

  /** Stops what was started last, as Ctrl-C does. */
  async stop(): Promise<void> {
    assert.ok(this.#newest?.kill("SIGINT"));
    assert.deepEqual(await once(this.#newest as ChildProcess, "close"), [0, null]);
  }

  #start(args: string[], stream: "stdout" | "stderr", address: RegExp): Promise<string> {
    const env = {
      // The only launcher of browsers is one that a test has put there.
      PATH: join(this.home, "bin"),
      HOME: this.home,
      PROMPTHOST_CONFIG: join(this.home, CONFIG),
      PROMPTHOST_CACHE: join(root, "target/test-cache"),
    };
    const server = spawn(binary, args, { env, cwd: this.folder });
    this.#newest = server;
    this.#test.after(() => server.kill());
    server.stderr.on("data", (chunk) => {
      this.log += chunk;
    });
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    let text = "";
    server[stream].on("data", (chunk) => {
      text += chunk;
      const found = address.exec(text)?.[1];
      if (found) resolve(found);
    });
    server.on("close", () => reject(new Error(`the server ended:\n${this.log}`)));
    return promise;
  }
}

export function tokenOf(name: string): string {
  return `${name}-0123456789abcdef`;
}

/** The config's table for a caller who is in the group of the same name. */
export function tokenTable(name: string): string {
  return `[auth.tokens.${name}]\ntoken = "${tokenOf(name)}"\ngroups = ["${name}"]\n`;
}
