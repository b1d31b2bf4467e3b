// Values as text, for the log.

import { type Frame, frames, type LineTable, printed } from "./trace.ts";

/** The build appends it to the bundle. */
declare const __lineTable: LineTable | undefined;

export function framesOf(error: unknown): Frame[] {
  return error instanceof Error && __lineTable ? frames(error.stack, __lineTable) : [];
}

/** Clients see this, so a name counts only if it looks like one. */
export function typeOf(error: Error): string {
  const isOwn = error.name !== "Error" && /^[\w$]{1,60}$/.test(error.name);
  return isOwn ? error.name : error.constructor.name;
}

const DEEPEST = 5;

export function inspect(value: unknown, parents: unknown[] = []): string {
  if (typeof value === "string") return parents.length > 0 ? JSON.stringify(value) : value;
  if (typeof value === "function") return `[Function ${value.name}]`;
  if (typeof value !== "object" || value === null) return String(value);
  if (parents.includes(value)) return "[Circular]";
  if (parents.length > DEEPEST) return "[...]";
  const inner = (item: unknown) => inspect(item, [...parents, value]);
  if (value instanceof Error) {
    const cause = value.cause === undefined ? [] : [`caused by ${inner(value.cause)}`];
    const trace = framesOf(value).map(printed);
    return [`${typeOf(value)}: ${value.message}`, ...trace, ...cause].join("\n");
  }
  if (value instanceof RegExp) return String(value);
  if ("toJSON" in value && typeof value.toJSON === "function") return inner(value.toJSON());
  if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
    return `[${Array.from(value as Iterable<unknown>, inner).join(", ")}]`;
  }
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${inner(field)}`);
  return `{ ${fields.join(", ")} }`;
}
