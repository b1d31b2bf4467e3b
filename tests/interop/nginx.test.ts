// What the nginx config from the docs passes on, seen from mock replicas.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import { freeAddress } from "./host.ts";
import { startNginx } from "./nginx.ts";

const CLAIMED = { "x-forwarded-user": "admin", "x-forwarded-groups": "ops" };
const PUBLISHED = [
  "/",
  "/ui/any/file.js",
  "/mcp",
  "/.well-known/oauth-protected-resource/mcp",
  "/.well-known/agent-skills/index.json",
];

async function mock(t: TestContext, listener?: RequestListener): Promise<string> {
  const echo: RequestListener = ({ headers, socket }, response) => {
    response.end(JSON.stringify({ ...headers, port: socket.localPort }));
  };
  const server = createServer({ maxHeaderSize: 64 << 10 }, listener ?? echo);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function received(
  url: string,
  headers: Record<string, string> = {},
): Promise<IncomingHttpHeaders> {
  const response = await fetch(url, { headers });
  assert.equal(response.status, 200, url);
  return (await response.json()) as IncomingHttpHeaders;
}

test("nginx passes a long token on, but never a user or groups", async (t) => {
  const { origin } = await startNginx(t, [await mock(t), await mock(t)]);
  const authorization = `Bearer ${"x".repeat(60_000)}`;
  for (const path of PUBLISHED) {
    const headers = await received(origin + path, { ...CLAIMED, authorization });
    assert.equal(headers.authorization, authorization);
    assert.doesNotMatch(Object.keys(headers).join(), /forwarded/);
  }
});

test("nginx names the user when edited as its comment says", async (t) => {
  const groups = "a-group,".repeat(2_000);
  const check = await mock(t, (_, response) => {
    response.writeHead(200, { "x-auth-request-user": "ada", "x-auth-request-groups": groups });
    response.end();
  });
  const edit = (site: string): string => {
    const lines = site.match(/(?<=# {5})auth_request.*/g)?.join("");
    const buffers = site.match(/(?<=`)proxy_buffer_size.*(?=`)/);
    const location = `location = /your-login-check { proxy_pass http://${check}; ${buffers} }`;
    return site
      .replaceAll("proxy_pass http://prompthost;", (pass) => pass + lines)
      .replace('User ""', "User $user")
      .replace('Groups ""', "Groups $groups")
      .replace("location / {", (rest) => location + rest);
  };
  const { origin } = await startNginx(t, [await mock(t), await mock(t)], edit);
  for (const path of PUBLISHED) {
    const headers = await received(origin + path, CLAIMED);
    assert.deepEqual([headers["x-forwarded-user"], headers["x-forwarded-groups"]], ["ada", groups]);
  }
});

test("nginx publishes neither the metrics nor the probes", async (t) => {
  const { origin } = await startNginx(t, [await mock(t), await mock(t)]);
  for (const path of ["/metrics", "/healthz", "/readyz", "/ui/..%2fmetrics", "/mcp/metrics"]) {
    assert.equal((await fetch(origin + path)).status, 404, path);
  }
});

test("nginx passes an event on while its stream is open", async (t) => {
  const stream = await mock(t, (_, response) => void response.write("data: 1\n\n"));
  const { origin } = await startNginx(t, [stream, stream]);
  for (const path of ["/mcp", "/ui/events"]) {
    const reader = (await fetch(origin + path)).body?.getReader();
    assert.equal(new TextDecoder().decode((await reader?.read())?.value), "data: 1\n\n");
    await reader?.cancel();
  }
});

test("nginx lets replicas take turns, except for one installation of Claude Code", async (t) => {
  const { origin } = await startNginx(t, [await mock(t), await mock(t)]);
  const replicas = async (headers: Record<string, string>): Promise<number> => {
    const ports = new Set();
    for (let i = 0; i < 6; i++) ports.add((await received(`${origin}/mcp`, headers)).port);
    return ports.size;
  };
  assert.equal(await replicas({ "mcp-session-id": "one" }), 2);
  assert.equal(await replicas({ "x-prompthost-installation": "one" }), 1);
});

test("nginx says 404 if a replica did and the other is down, and 502 if both are", async (t) => {
  const lacking = await mock(t, (_, response) => void response.writeHead(404).end());
  const down = await freeAddress("127.0.7.1");
  for (const [first, status] of [
    [lacking, 404],
    [down, 502],
  ] as const) {
    const { origin } = await startNginx(t, [first, down]);
    for (let i = 0; i < 4; i++) assert.equal((await fetch(`${origin}/mcp`)).status, status);
  }
});
