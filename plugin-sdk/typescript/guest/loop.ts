// The event loop. An export must have its answer when it returns, so it turns the loop itself.

import io, { type Pollable } from "wasi:io/poll@0.2.12";

const enginePromise = Promise.resolve();
let jobs: (() => void)[] = [];

/** Whether a call has begun. Before that, the top level of each module runs, during the build. */
export const phase = { inCall: false };

export function needCall(what: string): void {
  if (phase.inCall) return;
  throw new TypeError(`${what} works only in a call, and a file's top level runs during the build`);
}

export function enqueue(job: () => void): void {
  // The engine runs its own jobs only during the build, which is where a top-level await needs them.
  if (jobs.push(job) === 1 && !phase.inCall) enginePromise.then(runJobs);
}

export function runJobs(): void {
  while (jobs.length > 0) {
    const batch = jobs;
    jobs = [];
    for (const job of batch) job();
  }
}

export interface Wait {
  pollable: Pollable;
  wake(): void;
  /** When a timer is due. Of the waits that are over, the earliest goes first. */
  due: number;
}

export const waits = new Set<Wait>();

/** Runs jobs and waits for the host until `isDone`. False if nothing is left to wait for. */
export function runUntil(isDone: () => boolean): boolean {
  for (runJobs(); !isDone(); runJobs()) {
    if (waits.size === 0) return false;
    const all = [...waits].sort((a, b) => a.due - b.due);
    const ready = all[Math.min(...io.poll(all.map((wait) => wait.pollable)))] as Wait;
    // The host may notice a later timer first.
    const first = ready.due > 0 ? (all.find((wait) => wait.due > 0) as Wait) : ready;
    if (first !== ready) first.pollable.block();
    cancel(first);
    first.wake();
  }
  return true;
}

export function cancel(wait: Wait): void {
  if (waits.delete(wait)) wait.pollable[Symbol.dispose]();
}
