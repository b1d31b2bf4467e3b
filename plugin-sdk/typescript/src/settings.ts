import { describeArgument, type Rules, type Values } from "./arguments.ts";
import { call } from "./call.ts";

/** A key of the plugin's `settings` table. The kind `json` is any value, which the host does not check. */
export interface Setting extends Omit<Rules, "kind" | "default"> {
  kind?: Rules["kind"] | "json";
  default?: unknown;
}

export type Declared = Record<string, Setting>;

/** Call it to read the admin's settings. */
export interface Settings<S = Declared> {
  (): Values<S>;
  declared: S;
}

/** Declares settings, which `plugin` must be given too. */
export function settings<const S extends Declared>(declared: S): Settings<S> {
  const read = () => {
    const given = JSON.parse(call.context.settings());
    const values = Object.entries(declared).map(([name, each]) => {
      // The host describes a plugin before it validates the settings or fills in defaults.
      const value = Object.hasOwn(given, name) && fits(each, given[name]) ? given[name] : undefined;
      return [name, value ?? each.default ?? (each.list ? [] : undefined)];
    });
    return Object.fromEntries(values);
  };
  return Object.assign(read, { declared });
}

function fits({ kind, list }: Setting, value: unknown): boolean {
  if (kind === "json") return true;
  if (list) return Array.isArray(value) && value.every((item) => fits({ kind }, item));
  if (kind === "integer" || kind === "number") return typeof value === "number";
  return typeof value === (kind === "boolean" ? "boolean" : "string");
}

export function describeSettings(declared: Declared) {
  return Object.entries(declared).map(([name, each]) => {
    const shape = each.kind === "json" ? "any" : each.list ? "multiple" : "single";
    const kind = each.kind === "json" ? undefined : each.kind;
    const fallback = shape === "single" ? (each.default as string) : JSON.stringify(each.default);
    return { shape, rules: describeArgument(name, { ...each, kind, default: fallback }) };
  });
}
