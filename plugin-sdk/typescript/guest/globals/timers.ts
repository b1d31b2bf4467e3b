import clock from "wasi:clocks/monotonic-clock@0.2.12";
import { cancel, needCall, type Wait, waits } from "../loop.ts";

type Callback = (...values: unknown[]) => void;

const timers = new Map<number, Wait>();
let lastId = 0;

function schedule(id: number, delay: unknown, wake: () => void): number {
  needCall("a timer");
  // The range of a browser's timers.
  const nanoseconds = Math.round(Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31) * 1e6);
  const due = Number(clock.now()) + nanoseconds + 1;
  const wait = { pollable: clock.subscribeDuration(BigInt(nanoseconds)), wake, due };
  timers.set(id, wait);
  waits.add(wait);
  return id;
}

function setTimeout(callback: Callback, delay?: number, ...values: unknown[]): number {
  const id = ++lastId;
  return schedule(id, delay, () => {
    timers.delete(id);
    callback(...values);
  });
}

function setInterval(callback: Callback, delay?: number, ...values: unknown[]): number {
  const id = ++lastId;
  const tick = () => {
    schedule(id, delay, tick);
    callback(...values);
  };
  return schedule(id, delay, tick);
}

function clearTimeout(id: number): void {
  const wait = timers.get(id);
  if (wait) cancel(wait);
  timers.delete(id);
}

Object.assign(globalThis, { setTimeout, setInterval, clearTimeout, clearInterval: clearTimeout });
