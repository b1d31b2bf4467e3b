// What every plugin gets.

import { console } from "../console.ts";
import { enqueue } from "../loop.ts";
import { LoopPromise } from "../promise.ts";

Object.assign(globalThis, {
  self: globalThis,
  console,
  Promise: LoopPromise,
  queueMicrotask: enqueue,
});

// The engine's would wait for the engine's jobs.
Array.fromAsync = async (source: never, map?: (item: unknown, index: number) => unknown) => {
  const isIterable = source[Symbol.asyncIterator] || source[Symbol.iterator];
  const items: unknown[] = [];
  for await (const item of isIterable ? source : Array.from(source)) {
    items.push(map ? await map(item, items.length) : item);
  }
  return items;
};

// The author's line may lie under many frames of a library. The engine keeps no more than this.
Error.stackTraceLimit = 64;
