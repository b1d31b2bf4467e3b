// `console`, which writes to the server's log.

import log, { type Level } from "prompthost:plugin/log@1.0.0";
import { inspect } from "./inspect.ts";
import { phase } from "./loop.ts";

/** What the top level wrote during the build, when there was no log. */
const early: [Level, string][] = [];

export function write(level: Level, text: string): void {
  if (!phase.inCall) early.push([level, text]);
  else for (const line of text.toWellFormed().split("\n")) log.write(level, line);
}

export function writeEarlyLines(): void {
  for (const [level, text] of early) write(level, text);
}

function format(values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(shown).join(" ");
  const filled = first.replace(/%[sdifoOjc%]/g, (mark) => {
    if (mark === "%%") return "%";
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === "%c" ? "" : shown(value);
  });
  return [filled, ...rest.map(shown)].join(" ");
}

const shown = (value: unknown) => inspect(value);

const at =
  (level: Level) =>
  (...values: unknown[]) =>
    write(level, format(values));

const starts = new Map<string, number>();
const counts = new Map<string, number>();

function timeLog(label = "default"): void {
  write("info", `${label}: ${Date.now() - (starts.get(label) ?? Date.now())} ms`);
}

export const console = {
  debug: at("debug"),
  trace: at("debug"),
  log: at("info"),
  info: at("info"),
  dir: at("info"),
  table: at("info"),
  group: at("info"),
  groupCollapsed: at("info"),
  groupEnd() {},
  time: (label = "default") => void starts.set(label, Date.now()),
  timeLog,
  timeEnd: timeLog,
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    write("info", `${label}: ${counts.get(label)}`);
  },
  warn: at("warn"),
  error: at("error"),
  assert(holds: unknown, ...values: unknown[]) {
    if (!holds) write("error", `Assertion failed: ${format(values)}`);
  },
};
