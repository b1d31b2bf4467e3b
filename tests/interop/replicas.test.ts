// Two replicas behind the nginx config from the docs, used without a pause by the official clients.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { freeAddress, Host, LEGACY, MODERN, source } from "./host.ts";
import { startIssuer } from "./issuer.ts";
import { certificate, startNginx } from "./nginx.ts";

/** Someone who gets the prompt `greet` over and over, in one session. */
interface User {
  revision: string;
  isEarly: boolean;
  texts: string[];
  /** Absent for the Python client, which has a process of its own. */
  client?: Client;
  /** How often they were told that the list of prompts, or of tools, had changed. */
  notices: { prompts: number; tools: number };
}

class Users {
  readonly all: User[] = [];
  readonly failures: unknown[] = [];
  readonly #stop = new AbortController();
  readonly #loops: Promise<unknown>[] = [];

  async addTypeScript(user: User, url: string, token: string): Promise<void> {
    const client = await this.connect(user.revision, url, token);
    for (const list of ["prompts", "tools"] as const) {
      const count = (): void => void user.notices[list]++;
      client.setNotificationHandler(`notifications/${list}/list_changed`, count);
    }
    this.all.push({ ...user, client });
    this.#repeat(async () => {
      const { prompts } = await client.listPrompts();
      assert.equal(prompts.filter(({ name }) => name.includes("greet"))[0]?.name, "greet");
      user.texts.push(await textOf(client, "greet"));
    });
    // So that a stopping replica has calls in flight.
    this.#repeat(async () => assert.equal(await textOf(client, "sleep", { ms: "200" }), "awake"));
  }

  addPython(user: User, url: string, token: string): void {
    const script = join(import.meta.dirname, "python_regular.py");
    const child = spawn(process.env.PYTHON ?? "python3", [script, user.revision, url, token], {
      env: { PATH: process.env.PATH, SSL_CERT_FILE: certificate },
      signal: this.#stop.signal,
    });
    createInterface(child.stdout).on("line", (line) => user.texts.push(line));
    child.stderr.on("data", (chunk) => this.failures.push(String(chunk)));
    child.on("error", (error) => this.#stop.signal.aborted || this.failures.push(error));
    this.all.push(user);
  }

  async connect(revision: string, url: string, token: string): Promise<Client> {
    const client = new Client(
      { name: "interop", version: "1" },
      {
        capabilities: { elicitation: { form: {} } },
        versionNegotiation: { mode: revision === MODERN ? "auto" : "legacy" },
        ...(revision < LEGACY && { supportedProtocolVersions: [revision] }),
      },
    );
    client.onerror = (error) => this.#stop.signal.aborted || this.failures.push(error);
    client.setRequestHandler("elicitation/create", () => ({
      action: "accept",
      content: { context: "a rainy Tuesday" },
    }));
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    return client;
  }

  #repeat(step: () => Promise<void>): void {
    const loop = async (): Promise<void> => {
      while (!this.#stop.signal.aborted) await step().then(() => sleep(20));
    };
    this.#loops.push(loop().catch((error) => this.failures.push(error)));
  }

  async until(what: string, holds: (user: User) => boolean): Promise<void> {
    const deadline = Date.now() + 60_000;
    do {
      await sleep(20);
      assert.deepEqual(this.failures, []);
      assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    } while (!this.all.every(holds));
  }

  /** Waits until each has got the expected text ten more times in a row. */
  async get(expected: (user: User) => string): Promise<void> {
    const before = new Map(this.all.map((user) => [user, user.texts.length]));
    await this.until("all get their version", (user) => {
      const last = user.texts.slice(before.get(user)).slice(-10);
      return last.length === 10 && last.every((text) => text === expected(user));
    });
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await Promise.all(this.#loops);
    for (const { client } of this.all) await client?.close();
  }
}

async function textOf(client: Client, name: string, values = {}): Promise<string> {
  const content = (await client.getPrompt({ name, arguments: values })).messages[0]?.content;
  assert.ok(content?.type === "text");
  return content.text;
}

test("no request fails in a rolling restart, a canary and its promotion", async (t) => {
  const users = new Users();
  t.after(() => users.stop());
  // An address of their own, so that no other test takes a port while its replica is down.
  const addresses = [await freeAddress("127.0.7.1"), await freeAddress("127.0.7.1")] as const;
  const nginx = await startNginx(t, addresses);
  const url = `${nginx.origin}/mcp`;
  const [host, issuer] = [new Host(t), await startIssuer(t, url)];
  for (const version of ["v1", "v2"]) {
    host.write(`${version}/greet.md`, `---\ndescription: Says ${version}\n---\n${version}`);
    await host.run("pack", version, "--output", `${version}.wasm`);
  }
  host.write(
    "prompthost.toml",
    `${issuer.table}
    [plugins.team]\nsource = "v1.wasm"
    [plugins.conformance]\nsource = ${source("conformance")}
    [plugins.misbehave]\nsource = ${source("misbehave")}\n`,
  );
  // Compiles the plugins, so that the first lists are whole.
  await host.run("list");
  const replicas = new Map<string, ChildProcess>();
  for (const address of addresses) replicas.set(address, await host.serveAt(address));

  for (const revision of ["2025-06-18", LEGACY, MODERN]) {
    for (const isEarly of [false, true]) {
      const user = (): User => ({
        revision,
        isEarly,
        texts: [],
        notices: { prompts: 0, tools: 0 },
      });
      const token = (): string => (isEarly ? issuer.token("early") : issuer.token());
      await users.addTypeScript(user(), url, token());
      if (isEarly && revision >= LEGACY) users.addPython(user(), url, token());
    }
  }
  const hasStream = (user: User): boolean => user.client !== undefined && user.revision !== MODERN;
  const allAnswerQuestions = async (): Promise<void> => {
    for (const { client } of [...users.all, ...users.all]) {
      if (client) assert.match(await textOf(client, "test_input_required_result_prompt"), /rainy/);
    }
  };
  await users.get(() => "v1");
  await allAnswerQuestions();

  for (const [address, replica] of replicas) {
    replica.kill("SIGTERM");
    assert.deepEqual(await once(replica, "exit"), [0, null]);
    await users.get(() => "v1");
    await host.serveAt(address);
    await users.get(() => "v1");
  }
  // A stream that has moved, and no other, is told that the tools may have changed.
  await users.until("the TypeScript clients have their streams back", () => {
    const ended = nginx.requests().filter((line) => line.startsWith("GET 200 node"));
    return ended.length === users.all.reduce((sum, user) => sum + user.notices.tools, 0);
  });
  for (const user of users.all.filter(hasStream)) assert.ok(user.notices.tools > 0);
  await allAnswerQuestions();

  for (const user of users.all) user.notices.prompts = 0;
  await host.run("update", "team", "--source", "v2.wasm", "--canary", "early", "--yes");
  await users.get((user) => (user.isEarly ? "v2" : "v1"));
  await users.until("the group is told", (user) => {
    return !hasStream(user) || !user.isEarly || user.notices.prompts > 0;
  });
  for (const user of users.all.filter((user) => !user.isEarly)) {
    assert.deepEqual([user.texts.includes("v2"), user.notices.prompts], [false, 0]);
  }

  const beforePromotion = users.all.map((user) => user.texts.length);
  await host.run("promote", "team");
  await users.get(() => "v2");
  await users.until("all are told", (user) => !hasStream(user) || user.notices.prompts > 0);
  for (const [index, user] of users.all.entries()) {
    assert.ok(!user.isEarly || !user.texts.includes("v1", beforePromotion[index]));
  }

  await users.stop();
  assert.deepEqual(users.failures, []);
  const requests = nginx.requests();
  assert.deepEqual(
    requests.filter((line) => !/^\w+ 20[02] /.test(line)),
    [],
  );
  for (const address of addresses) {
    assert.ok(requests.filter((line) => line.endsWith(address)).length > requests.length / 4);
  }
  t.diagnostic(`${requests.length} requests`);
});
