// A scratch home with a config, and the binary serving it.

import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const LEGACY = "2025-11-25";
export const MODERN = "2026-07-28";
export const TRANSPORTS = ["stdio", "http"] as const;
export type TransportName = (typeof TRANSPORTS)[number];

const target = join(import.meta.dirname, "../../target");
const plugins = process.env.PROMPTHOST_TEST_PLUGINS ?? join(target, "plugins");
export const binary = process.env.PROMPTHOST_TEST_BINARY ?? join(target, "debug/prompthost");

/** The path of a built plugin, as a TOML string. */
export function source(name: string): string {
  return JSON.stringify(join(plugins, `${name}.wasm`));
}

export function npmProgram(name: string): string {
  return join(import.meta.dirname, "node_modules/.bin", name);
}

export class Host {
  readonly home = mkdtempSync(join(tmpdir(), "prompthost-interop-"));
  readonly folder = join(this.home, ".config/prompthost");
  readonly env = {
    PATH: process.env.PATH ?? "",
    HOME: this.home,
    PROMPTHOST_CACHE: join(target, "test-cache"),
  };
  readonly #test: TestContext;
  #edition = 0;

  /** Starts with no config file. */
  constructor(test: TestContext) {
    this.#test = test;
    test.after(() => rmSync(this.home, { recursive: true }));
  }

  /** Enables the fixtures. Each further call changes `echo`'s lists and what `echo://fixed` holds. */
  configure(): this {
    const edition = this.#edition++;
    const config = `
      subscription_interval = "100ms"
      plugins.conformance.source = ${source("conformance")}
      plugins.misbehave.source = ${source("misbehave")}
      plugins.meal-planner.source = "builtin:meal-planner"

      [plugins.echo]
      source = ${source("echo")}
      settings.label = "edition ${edition}"
      settings.prompts = ["say", "edition_${edition}"]
      settings.resources = ["echo://fixed", "echo://edition/${edition}"]
      settings.templates = ["echo://item/{id}"]
    `;
    this.write("prompthost.toml", config);
    return this;
  }

  /** Replaces a file in the config's folder. */
  write(path: string, content: string): void {
    const [draft, file] = [join(this.home, "draft"), join(this.folder, path)];
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, content);
    renameSync(draft, file);
  }

  /** Runs a command in the config's folder, and fails if it does. */
  async run(...args: string[]): Promise<void> {
    await promisify(execFile)(binary, args, { env: this.env, cwd: this.folder });
  }

  /** Repeats the change, because a client cannot know when its notification stream is open. */
  async changeUntil(noticed: () => boolean): Promise<void> {
    for (let attempt = 0; !noticed(); attempt++) {
      assert.ok(attempt < 40, "the client was not told of the change");
      this.configure();
      await sleep(500);
    }
  }

  /** Serves HTTP until the test ends, and gives the endpoint's URL. */
  async serveHttp(): Promise<string> {
    const address = await freeAddress();
    await this.serveAt(address);
    return `http://${address}/mcp`;
  }

  serveAt(address: string): Promise<ChildProcess> {
    return startServer(this.#test, address, [binary, "serve", "--http", address], this.env);
  }

  /** The URL or the command line by which a client reaches this host. */
  async target(transport: TransportName): Promise<string[]> {
    return transport === "http" ? [await this.serveHttp()] : [binary, "serve"];
  }
}

/** Runs a command until the test ends, and waits until it listens. */
export async function startServer(
  test: TestContext,
  address: string,
  [program = "", ...args]: string[],
  env: NodeJS.ProcessEnv,
): Promise<ChildProcess> {
  const server = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  test.after(() => server.kill("SIGKILL"));
  let log = "";
  server.stderr.on("data", (chunk) => {
    log += chunk;
  });
  while (!(await listens(address))) {
    assert.equal(server.exitCode ?? server.signalCode, null, `the server ended:\n${log}`);
    await sleep(20);
  }
  return server;
}

export async function freeAddress(host = "127.0.0.1"): Promise<string> {
  const probe = createServer().listen(0, host);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return `${host}:${port}`;
}

async function listens(address: string): Promise<boolean> {
  const [host, port] = address.split(":");
  const socket = connect(Number(port), host);
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
