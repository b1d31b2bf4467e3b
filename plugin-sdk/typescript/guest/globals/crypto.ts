import random from "wasi:random/random@0.2.12";
import { bytesOf } from "../encoding.ts";

function getRandomValues<T extends ArrayBufferView>(array: T): T {
  bytesOf(array).set(random.getRandomBytes(BigInt(array.byteLength)));
  return array;
}

function randomUUID(): string {
  const bytes = getRandomValues(new Uint8Array(16));
  bytes[6] = ((bytes[6] as number) & 0x0f) | 0x40;
  bytes[8] = ((bytes[8] as number) & 0x3f) | 0x80;
  return bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

Object.assign(globalThis, { crypto: { getRandomValues, randomUUID } });
