// nginx with the config from the docs, changed only in its addresses and its certificate.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, type TestContext } from "node:test";
import { setDefaultCACertificates } from "node:tls";
import { freeAddress, startServer } from "./host.ts";

const SHIPPED = readFileSync(join(import.meta.dirname, "../../docs/deploy/nginx.conf"), "utf8");

const folder = mkdtempSync(join(tmpdir(), "prompthost-nginx-"));
after(() => rmSync(folder, { recursive: true }));

export const certificate = join(folder, "localhost.pem");
const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost
  -addext subjectAltName=DNS:localhost -keyout localhost.key -out localhost.pem`;
execFileSync("openssl", request.split(/\s+/), { cwd: folder, stdio: "pipe" });
setDefaultCACertificates([readFileSync(certificate, "utf8")]);

export interface Nginx {
  origin: string;
  /** `METHOD STATUS AGENT UPSTREAMS` for each request that has ended. */
  requests(): string[];
}

export async function startNginx(
  test: TestContext,
  [first, second]: readonly [string, string],
  edit = (site: string): string => site,
): Promise<Nginx> {
  const address = await freeAddress();
  let site = edit(SHIPPED);
  for (const [shipped, here] of Object.entries({
    "127.0.0.1:8081": first,
    "127.0.0.1:8082": second,
    "listen 443": `listen ${address}`,
    "/etc/ssl/": `${folder}/`,
    "mcp.example.com": "localhost",
  })) {
    assert.ok(site.includes(shipped), shipped);
    site = site.replaceAll(shipped, here);
  }
  const prefix = mkdtempSync(join(folder, "run-"));
  const kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    join(prefix, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      log_format short "$request_method $status $http_user_agent $upstream_addr";
      access_log access.log short;
      ${kinds.map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
      # Another site comes first, as on most machines.
      server { listen ${address} ssl; ssl_reject_handshake on; }
      ${site}
    }`,
  );
  const command = ["nginx", "-e", "stderr", "-p", prefix, "-c", "nginx.conf"];
  await startServer(test, address, command, process.env);
  return {
    origin: `https://${address.replace("127.0.0.1", "localhost")}`,
    requests: () => readFileSync(join(prefix, "access.log"), "utf8").trim().split("\n"),
  };
}
