// An OAuth issuer on loopback.

import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";

export interface Issuer {
  /** The config's table for it. */
  table: string;
  /** A token for someone who is in these groups and 150 others. */
  token(...groups: string[]): string;
}

export async function startIssuer(test: TestContext, audience: string): Promise<Issuer> {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const keys = [{ ...publicKey.export({ format: "jwk" }), kid: "only" }];
  const server = createServer((_, response) => response.end(JSON.stringify({ keys })));
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    table: `[auth.oauth]\nissuer = "${url}"\njwks_url = "${url}/keys"\naudience = "${audience}"`,
    token(...groups) {
      const others = Array.from({ length: 150 }, () => `/teams/${randomUUID()}`);
      const exp = Math.floor(Date.now() / 1000) + 600;
      const claims = { iss: url, aud: audience, sub: randomUUID(), exp };
      const header = { alg: "RS256", typ: "at+jwt", kid: "only" };
      const signed = [header, { ...claims, groups: [...others, ...groups] }]
        .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
        .join(".");
      return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
    },
  };
}
