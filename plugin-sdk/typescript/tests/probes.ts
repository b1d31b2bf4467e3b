// Code that must give the same in a plugin as in Node. Each probe gets the URL of a backend that
// answers with the request's method, target, content type and body.

import { addDays, format, formatDistance } from "date-fns";
import { de } from "date-fns/locale/de";
import ky from "ky";
import { marked } from "marked";
import { parse, stringify } from "yaml";
import { z } from "zod";

const sleep = (ms: number) => new Promise((wake) => setTimeout(wake, ms));
const atTopLevel = await Promise.all([1, Promise.resolve(2)]);

function thrown(action: () => unknown): unknown {
  try {
    return action();
  } catch (error) {
    return (error as Error).name;
  }
}

const probes: Record<string, (backend: string) => unknown> = {
  async promises() {
    const order: unknown[] = [...atTopLevel];
    async function* count() {
      try {
        yield* [3, 4];
      } finally {
        order.push("closed");
      }
    }
    queueMicrotask(() => order.push("job"));
    order.push("first");
    for await (const number of count()) order.push(number);
    class Own extends Promise<number> {}
    return [
      order,
      await Array.fromAsync(count(), (it) => it * 2),
      await Promise.allSettled([Promise.reject("no"), 1]),
      await Promise.any([Promise.reject("no"), Promise.try(() => 2)]),
      await Promise.race([new Promise(() => {}), sleep(1).then(() => "slept")]),
      await Promise.reject("no")
        .finally(() => order.push("finally"))
        .catch(String),
      [count().next() instanceof Promise, Own.resolve(1).then() instanceof Own],
      (await import("yaml")).parse("a"),
    ];
  },
  async timers() {
    const order: unknown[] = [];
    const { promise, resolve } = Promise.withResolvers();
    clearTimeout(setTimeout(() => order.push("cleared"), 0));
    for (const name of ["a", "b", "c"]) setTimeout((it) => order.push(it), 1, name);
    await sleep(1);
    const interval = setInterval(() => order.push("tick") === 6 && resolve(0), 1);
    await promise;
    clearInterval(interval);
    return order;
  },
  encoding() {
    const decode = (...bytes: number[]) => new TextDecoder().decode(new Uint8Array(bytes));
    const bytes = new TextEncoder().encode("\ufeffa%41é世🌍\ud800");
    const streaming = new TextDecoder();
    const long = "añ🌍".repeat(30_000);
    return [
      [...bytes],
      Array.from(bytes, (it) => streaming.decode(Uint8Array.of(it), { stream: true })),
      decode(
        0xc0,
        0x80,
        0xe0,
        0x80,
        0xed,
        0xa0,
        0x80,
        0xf0,
        0x9f,
        0x41,
        0xc3,
        0xa9,
        0xf4,
        0x90,
        0xe4,
      ),
      thrown(() => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(255))),
      { ...new TextEncoder().encodeInto("a🌍世", new Uint8Array(6)) }.read,
      new TextDecoder().decode(new TextEncoder().encode(long)) === long,
      atob(btoa("é")),
    ];
  },
  sets: () => [
    "a-b/c-d".split(/-|[[a-z]--[a-c]]/v),
    /\/[\q{c\-}a-b]/gv.exec("a-b/c-d"),
    /a/.constructor === RegExp,
  ],
  urls() {
    const url = new URL("../b c/é?x=1#top", "https://Bücher.example:443/a/z/");
    url.searchParams.append("q", "a b&ü");
    return [url, url.host, [...url.searchParams], URL.canParse("no"), thrown(() => new URL("no"))];
  },
  async utilities() {
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode("abc"));
    return [
      new Uint8Array(digest).toHex(),
      /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()),
      [...structuredClone(new Map([[1, new Date(0)]]))],
      ["b", "Z", "a", "é", "A", "f", "e"].sort((a, b) => a.localeCompare(b)),
      "I".toLocaleLowerCase("en"),
    ];
  },
  async requests(backend) {
    const text = async (answer: Promise<Response>) => (await answer).text();
    const response = await fetch(`${backend}/a/./../é%41/?q=a b&c[]=<1>#top`);
    const copy = response.clone();
    const chunks = await Array.fromAsync(copy.body as ReadableStream<Uint8Array>);
    return [
      [response.ok, response.status, response.headers.get("X-Kind"), await response.text()],
      await response.text().catch((error) => error.name),
      chunks.map((chunk) => new TextDecoder().decode(chunk)).join(""),
      await Promise.all([
        text(fetch(new Request(backend, { method: "POST", body: "ñ".repeat(5000) }))),
        text(fetch(backend, { method: "POST", body: new URLSearchParams({ a: "1 2" }) })),
      ]),
      (await fetch(`${backend}/status/404`)).ok,
      await fetch(`${backend}/hang`, { signal: AbortSignal.timeout(5) }).catch((it) => it.name),
    ];
  },
  ky: (backend) => ky.post(`${backend}/ky`, { json: { a: 1 }, searchParams: { b: 2 } }).text(),
  async zod() {
    const user = z.object({ email: z.email(), age: z.coerce.number().int(), site: z.url() });
    const checked = user.refine(async ({ age }) => age > 17);
    return [
      await checked.parseAsync({ email: "a@example.com", age: "30", site: "https://a.example" }),
      user.safeParse({ email: "a", age: 1.5 }).error?.issues.map((it) => it.message),
    ];
  },
  yaml: () => [parse("a: &x [1, é]\nb: *x\nc: |\n  text\n"), stringify({ a: ["no", 1] })],
  marked: () => marked.parse("# Título\n\n- *a* [b](https://a.example)\n\n| x |\n|---|\n| 1 |"),
  dates() {
    const day = new Date(2026, 1, 27);
    const later = addDays(day, 3);
    return [format(later, "PPPP", { locale: de }), formatDistance(day, later)];
  },
};

export async function probe(backend: string): Promise<string> {
  const results: Record<string, unknown> = {};
  for (const [name, run] of Object.entries(probes)) results[name] = await run(backend);
  return JSON.stringify(results);
}
