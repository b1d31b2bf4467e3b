// Checks values on their way to the host. The engine's bindings crash on a value of the wrong type,
// and a build does not check types.

/** Gives the value as the bindings take it, or throws. */
export type Shape<T = unknown> = (value: unknown) => T;

class Mismatch {
  path = "";
  wanted: string;
  found: unknown;

  constructor(wanted: string, found: unknown) {
    this.wanted = wanted;
    this.found = found;
  }
}

function refuse(wanted: string, found: unknown): never {
  throw new Mismatch(wanted, found);
}

function within(step: string, error: unknown): unknown {
  if (error instanceof Mismatch) error.path = step + error.path;
  return error;
}

function named(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Promise) return "a promise that was not awaited";
  return Array.isArray(value) ? "a list" : "an object";
}

/** `what` names the value in the error. */
export function conform<T>(shape: Shape<T>, value: unknown, what: string): T {
  try {
    return shape(value);
  } catch (error) {
    if (!(error instanceof Mismatch)) throw error;
    const place = error.path ? `${error.path.replace(/^\./, "")} of ${what}` : what;
    throw new TypeError(`${place} must be ${error.wanted}, but is ${named(error.found)}`);
  }
}

/** Half a surrogate pair, as `slice` can leave, has no UTF-8 and becomes U+FFFD. */
export const text: Shape<string> = (value) =>
  typeof value === "string" ? value.toWellFormed() : refuse("text", value);

export const flag: Shape<boolean> = (value) =>
  typeof value === "boolean" ? value : refuse("true or false", value);

export const number: Shape<number> = (value) =>
  typeof value === "number" ? value : refuse("a number", value);

/** The bindings refuse a `u32` above this. */
const MOST = 2 ** 31 - 1;

export const count: Shape<number> = (value) =>
  typeof value === "number" && Number.isInteger(value) && value >= 0
    ? Math.min(value, MOST)
    : refuse("a whole number that is not negative", value);

export const size: Shape<bigint> = (value) =>
  (typeof value === "bigint" || Number.isSafeInteger(value)) && (value as number) >= 0
    ? BigInt(value as number)
    : refuse("a whole number that is not negative", value);

export const bytes: Shape<Uint8Array> = (value) =>
  value instanceof Uint8Array ? value : refuse("a Uint8Array", value);

/** A JSON object, or its text. */
export const json: Shape<string> = (value) =>
  text(typeof value === "object" ? JSON.stringify(value) : value);

export function oneOf<const T extends string>(...names: T[]): Shape<T> {
  const wanted = `one of ${names.join(", ")}`;
  return (value) => (names.includes(value as T) ? (value as T) : refuse(wanted, value));
}

export function optional<T>(shape: Shape<T>): Shape<T | undefined> {
  return (value) => (value === undefined || value === null ? undefined : shape(value));
}

export function or<T>(fallback: T, shape: Shape<T>): Shape<T> {
  return (value) => (value === undefined || value === null ? fallback : shape(value));
}

export function list<T>(shape: Shape<T>): Shape<T[]> {
  return (value) => {
    if (!Array.isArray(value)) refuse("a list", value);
    const items: T[] = [];
    try {
      while (items.length < value.length) items.push(shape(value[items.length]));
    } catch (error) {
      throw within(`[${items.length}]`, error);
    }
    return items;
  };
}

type Shapes = Record<string, Shape>;

export function record<S extends Shapes>(shapes: S): Shape<{ [K in keyof S]: ReturnType<S[K]> }> {
  const keys = Object.keys(shapes);
  return (value) => {
    if (typeof value !== "object" || value === null) refuse("an object", value);
    const fields: Record<string, unknown> = {};
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as string;
      try {
        const field = (shapes[key] as Shape)((value as typeof fields)[key]);
        if (field !== undefined) fields[key] = field;
      } catch (error) {
        throw within(`.${key}`, error);
      }
    }
    return fields as never;
  };
}

type Variant<S extends Shapes> = { [K in keyof S]: { tag: K; val: ReturnType<S[K]> } }[keyof S];

/** `wanted` says what the author may give. */
export function variant<S extends Shapes>(wanted: string, shapes: S): Shape<Variant<S>> {
  return (value) => {
    const { tag, val } = (value ?? {}) as { tag: string; val: unknown };
    if (!Object.hasOwn(shapes, tag)) refuse(wanted, value);
    return { tag, val: (shapes[tag] as Shape)(val) } as never;
  };
}
