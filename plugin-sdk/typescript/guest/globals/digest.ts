import { sha1 } from "@noble/hashes/legacy.js";
import { sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { bytesOf } from "../encoding.ts";
import "./crypto.ts";

const HASHES = new Map(
  Object.entries({ "SHA-1": sha1, "SHA-256": sha256, "SHA-384": sha384, "SHA-512": sha512 }),
);

async function digest(algorithm: string | { name: string }, data: ArrayBuffer | ArrayBufferView) {
  const name = typeof algorithm === "string" ? algorithm : algorithm.name;
  const hash = HASHES.get(name.toUpperCase());
  if (!hash) throw new DOMException(`there is no hash named ${name}`, "NotSupportedError");
  return hash(bytesOf(data)).buffer;
}

Object.assign(crypto, { subtle: { digest } });
