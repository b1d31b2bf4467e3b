// Runs each export to its end, and turns whatever it throws into a failure.

import { type Context, call } from "../src/call.ts";
import { FAILURE_KINDS, Failure } from "../src/failure.ts";
import { isThenable, type Later } from "../src/later.ts";
import type { Exports } from "../src/plugin.ts";
import { write, writeEarlyLines } from "./console.ts";
import { framesOf, inspect, typeOf } from "./inspect.ts";
import { phase, runJobs, runUntil } from "./loop.ts";
import { unhandled } from "./promise.ts";
import { isAuthors } from "./trace.ts";

type Method = (context: Context, first: never, second: never) => unknown;

/** Takes what `plugin.ts` exports. */
export function serve(module: Partial<Exports> & { default?: Partial<Exports> }) {
  const { manifest, prompts, resources, completions, skills } = module.default ?? module;
  if (!manifest) throw new TypeError("plugin.ts must have `export default plugin({ ... })`");
  const describe = (settings: string) => {
    call.context = { ...call.context, settings: () => settings };
    return run(() => {
      writeEarlyLines();
      return manifest.describe();
    });
  };
  return {
    manifest: { describe },
    prompts: exported(prompts),
    resources: exported(resources),
    completions: exported(completions),
    skills: exported(skills),
  };
}

function exported(methods: Record<string, Method> = {}) {
  const wrap = (method: Method) => (context: Context & Disposable, first: never, second: never) => {
    call.context = context;
    try {
      return run(() => method(context, first, second));
    } finally {
      // The host lends it, and traps unless it is given back.
      context[Symbol.dispose]();
    }
  };
  return Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, wrap(method)]));
}

function run<T>(action: () => Later<T>): T {
  phase.inCall = true;
  try {
    const answer = action();
    if (isThenable(answer)) return awaited(answer);
    runJobs();
    return answer;
  } catch (error) {
    // The bindings take a thrown plain object as the failure, and trap on an `Error`.
    throw failureOf(error);
  } finally {
    if (unhandled.size > 0) {
      for (const why of unhandled.values()) write("error", `nothing awaited ${inspect(why)}`);
    }
  }
}

function awaited<T>(promise: PromiseLike<T>): T {
  let outcome: { value: T } | { error: unknown } | undefined;
  promise.then(
    (value) => (outcome = { value }),
    (error) => (outcome = { error }),
  );
  runUntil(() => outcome !== undefined);
  if (!outcome) throw new Error("it waits for a promise that nothing is left to settle");
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}

function failureOf(error: unknown) {
  // A library may wrap the failure of its request in an error of its own.
  const seen = new Set();
  for (let cause = error; cause instanceof Error && !seen.has(cause); cause = cause.cause) {
    seen.add(cause);
    if (cause instanceof Failure && FAILURE_KINDS.includes(cause.kind)) {
      return { kind: cause.kind, message: cause.message.toWellFormed() };
    }
    if (cause.name === "TimeoutError") {
      return { kind: "unavailable", message: "a backend is too slow: it timed out" };
    }
  }
  write("error", inspect(error));
  const thrown = framesOf(error).find(isAuthors);
  const frame = thrown ?? framesOf(call.declaration).find(isAuthors);
  const place = frame ? ` at ${frame.file}:${frame.line}` : "";
  if (frame && !thrown) write("error", `  in what is declared${place}`);
  const type = error instanceof Error ? typeOf(error) : "a value that is not an Error";
  return { kind: "internal", message: `it raised ${type}${place}` };
}
