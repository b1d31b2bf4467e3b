// Requests through `wasi:http`.

import handler from "wasi:http/outgoing-handler@0.2.12";
import http, { type ErrorCode, type IncomingResponse } from "wasi:http/types@0.2.12";
import type { Pollable } from "wasi:io/poll@0.2.12";
import {
  badRequest,
  notGranted,
  privateAddress,
  TOO_SLOW,
  unavailable,
} from "../../src/backend.ts";
import type { Failure } from "../../src/failure.ts";
import { type Request, Response } from "../bodies.ts";
import { fromLatin1, joined, toLatin1 } from "../encoding.ts";
import { cancel, waits } from "../loop.ts";
import { payloadOf } from "./errors.ts";

/** The most that `blocking-write-and-flush` takes. */
const WRITE_CHUNK = 4096;
const READ_CHUNK = 65536n;

export async function send(request: Request): Promise<Response> {
  const { url, signal } = request;
  const body = await request.bytes();
  signal.throwIfAborted();
  using future = start(request, body);
  await ready(future.subscribe(), signal);
  const answer = future.get().val;
  if (answer.tag === "err") throw explain(url, answer.val);
  using incoming = answer.val;
  using fields = incoming.headers();
  const headers = fields.entries().map(([name, value]) => [name, toLatin1(value)]);
  const init = { status: incoming.status(), headers };
  return Object.assign(new Response(await read(incoming, request), init), { url });
}

function start({ url, method, headers }: Request, bytes: Uint8Array) {
  const checked = <T>(part: string, action: () => T): T => {
    try {
      return action();
    } catch {
      throw badRequest(url, part);
    }
  };
  const [, scheme, authority, path] = /^(https?):\/\/([^/]*)([^#]*)/.exec(url) ?? [];
  if (!scheme || !authority || !path) throw badRequest(url, "scheme; use http:// or https://");
  if (bytes.length > 0) headers.set("content-length", String(bytes.length));
  const pairs = Array.from(headers, ([name, value]) => [name, fromLatin1(value)] as const);
  const outgoing = new http.OutgoingRequest(checked("header", () => http.Fields.fromList(pairs)));
  checked("method", () => outgoing.setMethod({ tag: "other", val: method }));
  checked("URL", () => {
    outgoing.setScheme({ tag: scheme.toUpperCase() });
    outgoing.setAuthority(authority);
    outgoing.setPathWithQuery(path);
  });
  const body = outgoing.body();
  let future: ReturnType<typeof handler.handle>;
  try {
    future = handler.handle(outgoing, null);
  } catch (error) {
    throw explain(url, payloadOf(error));
  }
  try {
    {
      using stream = body.write();
      for (let offset = 0; offset < bytes.length; offset += WRITE_CHUNK) {
        stream.blockingWriteAndFlush(bytes.subarray(offset, offset + WRITE_CHUNK));
      }
    }
    http.OutgoingBody.finish(body, null);
  } catch {
    // The host has given up on the request, and its answer says why.
  }
  return future;
}

async function read(incoming: IncomingResponse, { url, signal }: Request): Promise<Uint8Array> {
  using body = incoming.consume();
  using stream = body.stream();
  const chunks: Uint8Array[] = [];
  for (;;) {
    let chunk: Uint8Array;
    try {
      chunk = stream.read(READ_CHUNK);
    } catch (error) {
      const { tag, val } = payloadOf<{ tag: string; val: object }>(error);
      if (tag === "closed") return joined(chunks);
      throw explain(url, http.httpErrorCode(val) ?? { tag: "HTTP-response-incomplete" });
    }
    if (chunk.length > 0) chunks.push(chunk);
    else await ready(stream.subscribe(), signal);
  }
}

function ready(pollable: Pollable, signal: AbortSignal): Promise<void> {
  return new Promise((wake, reject) => {
    const wait = { pollable, wake, due: 0 };
    const abort = () => {
      cancel(wait);
      reject(signal.reason);
    };
    waits.add(wait);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort);
  });
}

const STATES: [RegExp, string][] = [
  [/timeout$/, TOO_SLOW],
  [/^HTTP-response-body-size/, "answered with more than the host's size limit"],
  [/^DNS-error|^destination-not-found/, "is down: its name does not resolve"],
  [/^connection-refused/, "is down: it refused the connection"],
  [/^connection-terminated|incomplete$/, "is down: it broke off the connection"],
  [/^TLS-certificate/, "is down: its certificate is not trusted"],
  [/^TLS/, "is down: TLS failed"],
  [/^loop-detected/, "returned nonsense: too many redirects"],
  [/^HTTP-response-header/, "returned nonsense: oversized headers"],
  [/^HTTP-(protocol|response)/, "returned nonsense: not valid HTTP"],
];

function explain(url: string, { tag, val }: ErrorCode): Failure {
  if (tag === "HTTP-request-denied") return notGranted(url);
  if (tag === "destination-IP-prohibited") return privateAddress(url);
  const part = /^HTTP-request-(.*?)(-invalid)?$/.exec(tag)?.[1];
  if (part) return badRequest(url, part.replace(/^URI.*/, "URL").replaceAll("-", " "));
  const cause = typeof val === "string" ? val : "it cannot be reached";
  return unavailable(url, STATES.find(([codes]) => codes.test(tag))?.[1] ?? `is down: ${cause}`);
}
