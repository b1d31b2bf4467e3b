// `Request` and `Response`. A body is always held whole.

import { normalUrl } from "./address.ts";
import { bytesOf, joined, TextDecoder, TextEncoder } from "./encoding.ts";
import { Headers, type HeadersInit } from "./headers.ts";

type Source = string | ArrayBuffer | ArrayBufferView | URLSearchParams | ReadableStream | null;
type Held = Uint8Array | ReadableStream<Uint8Array> | null;

function held(source: Source | undefined, headers: Headers): Held {
  if (source === undefined || source === null) return null;
  if (source instanceof ArrayBuffer || ArrayBuffer.isView(source)) return bytesOf(source).slice();
  if (typeof source === "object" && "getReader" in source) return source;
  const isForm = typeof URLSearchParams === "function" && source instanceof URLSearchParams;
  const type = isForm ? "application/x-www-form-urlencoded" : "text/plain";
  if (!headers.has("content-type")) headers.set("content-type", `${type};charset=UTF-8`);
  return new TextEncoder().encode(String(source));
}

class Body {
  readonly headers: Headers;
  bodyUsed = false;
  #held: Held;

  constructor(source: Source | Body | undefined, headers: HeadersInit | undefined) {
    this.headers = new Headers(headers);
    this.#held = source instanceof Body ? source.#copy() : held(source, this.headers);
  }

  #copy(): Held {
    if (this.bodyUsed) throw new TypeError("the body has been read already");
    if (this.#held === null || this.#held instanceof Uint8Array) return this.#held?.slice() ?? null;
    const [kept, copy] = this.#held.tee();
    this.#held = kept;
    return copy;
  }

  get body(): ReadableStream<Uint8Array> | null {
    const bytes = this.#held;
    if (!(bytes instanceof Uint8Array)) return bytes;
    this.#held = new ReadableStream({
      start(controller) {
        controller.enqueue(bytes);
        controller.close();
      },
    });
    return this.#held;
  }

  async bytes(): Promise<Uint8Array> {
    if (this.#held === null) return new Uint8Array();
    if (this.bodyUsed) throw new TypeError("the body has been read already");
    this.bodyUsed = true;
    return this.#held instanceof Uint8Array
      ? this.#held
      : joined(await Array.fromAsync(this.#held));
  }

  arrayBuffer(): Promise<ArrayBufferLike> {
    return this.bytes().then((bytes) => bytes.slice().buffer);
  }

  text(): Promise<string> {
    return this.bytes().then((bytes) => new TextDecoder().decode(bytes));
  }

  json(): Promise<unknown> {
    return this.text().then((text) => JSON.parse(text));
  }
}

export interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: Source;
  signal?: AbortSignal | null;
}

export class Request extends Body {
  readonly url: string;
  readonly method: string;
  readonly signal: AbortSignal;

  constructor(input: string | URL | Request, init: RequestInit = {}) {
    const from = input instanceof Request ? input : undefined;
    super(init.body ?? from, init.headers ?? from?.headers);
    this.url = from?.url ?? normalUrl(String(input));
    this.method = (init.method ?? from?.method ?? "GET").toUpperCase();
    this.signal = init.signal ?? from?.signal ?? new AbortController().signal;
  }

  clone(): Request {
    return new Request(this);
  }
}

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

export class Response extends Body {
  readonly status: number;
  readonly statusText: string;
  url = "";

  constructor(source?: Source | Body, init: ResponseInit = {}) {
    super(source, init.headers);
    this.status = init.status ?? 200;
    this.statusText = init.statusText ?? "";
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    return Object.assign(new Response(this, this), { url: this.url });
  }

  static json(value: unknown, init: ResponseInit = {}): Response {
    const headers = new Headers(init.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(value), { ...init, headers });
  }
}
