// Arguments: their rules, their values and their completers.

import type { Context } from "./call.ts";
import { Failure } from "./failure.ts";
import type { Later } from "./later.ts";
import {
  conform,
  count,
  flag,
  list,
  number,
  oneOf,
  optional,
  or,
  record,
  text,
  variant,
} from "./shapes.ts";

type Choice = string | { value: string; title?: string };

/** What a value must look like. The host enforces it. */
export interface Rules {
  title?: string;
  description?: string;
  kind?: "text" | "integer" | "number" | "boolean" | "uri";
  optional?: boolean;
  default?: string | number | boolean;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  /** A regular expression that must match the whole value, without look-around. */
  pattern?: string;
  /** The only values allowed. */
  choices?: readonly Choice[];
  /** Values to offer; others are allowed too. */
  suggestions?: readonly Choice[];
  /** For a setting, or an exploded variable such as `{?tag*}`: the value is an array. */
  list?: boolean;
}

/** A prompt's argument or a template's variable. */
export interface Argument extends Rules {
  /** It is not listed, and the prompt asks for it with `ask`. */
  onDemand?: boolean;
  complete?: Completer;
}

export type Arguments = Record<string, Argument>;

/** The text so far, and the other arguments that are filled in, which may be invalid. */
export interface Query {
  typed: string;
  known: Record<string, string>;
}

/** Gives every possible value, of which the host keeps those that match, or else a ranking. */
export type Completer = (query: Query, context: Context) => Later<readonly string[] | Ranking>;

export interface Ranking {
  values: readonly string[];
  /** How many match in all. */
  total?: number;
  hasMore?: boolean;
}

/** Values that the completer has matched and ordered itself, the best first. */
export function ranked(values: readonly string[], more?: Omit<Ranking, "values">): Ranking {
  return { ...more, values };
}

type Single<A> = A extends { kind: "integer" | "number" }
  ? number
  : A extends { kind: "boolean" }
    ? boolean
    : A extends { kind: "json" }
      ? unknown
      : A extends { choices: readonly (infer C)[] }
        ? C extends { value: infer V }
          ? V
          : C
        : string;

type Value<A> = A extends { list: true } ? Single<A>[] : Single<A>;

type MayBeAbsent<A> = {
  [Name in keyof A]: A[Name] extends { default: NonNullable<unknown> } | { list: true }
    ? never
    : A[Name] extends { optional: true } | { onDemand: true }
      ? Name
      : never;
}[keyof A];

/** The values that arrive for these declarations. */
export type Values<A> = { [Name in Exclude<keyof A, MayBeAbsent<A>>]: Value<A[Name]> } & {
  [Name in MayBeAbsent<A>]?: Value<A[Name]>;
};

/** Named values, as the host gives them. */
export type Pairs = [string, string][];

/** The type fits any `run`, since the host has held the values to its rules. */
export function parse(declared: Arguments = {}, given: Pairs): never {
  const values = Object.create(null);
  for (const name in declared) if (declared[name]?.list) values[name] = [];
  for (let index = 0; index < given.length; index++) {
    const { 0: name, 1: text } = given[index] as Pairs[0];
    const rules = declared[name];
    const isNumber = rules?.kind === "integer" || rules?.kind === "number";
    const value = isNumber ? Number(text) : rules?.kind === "boolean" ? text === "true" : text;
    if (rules?.list) values[name].push(value);
    else if (name in values) throw new Failure("invalid-argument", `${name} takes only one value`);
    else values[name] = value;
  }
  return values as never;
}

const titled = record({ value: text, title: optional(text) });
const choices = or(
  [],
  list((value) => titled(typeof value === "string" ? { value } : value)),
);

const rules = record({
  title: optional(text),
  description: optional(text),
  kind: or("text", oneOf("text", "integer", "number", "boolean", "uri")),
  minimum: optional(number),
  maximum: optional(number),
  minLength: optional(count),
  maxLength: optional(count),
  pattern: optional(text),
  choices,
  suggestions: choices,
});

export function describeArgument(name: string, declared: Argument) {
  const described = conform(rules, declared, `the rules for ${name}`);
  if (described.kind === "integer") {
    // A larger integer would arrive rounded.
    described.minimum ??= Number.MIN_SAFE_INTEGER;
    described.maximum ??= Number.MAX_SAFE_INTEGER;
  }
  const isOptional = declared.optional || declared.list || declared.default !== undefined;
  return {
    ...described,
    name: text(name),
    presence: declared.onDemand ? "on-demand" : isOptional ? "optional" : "required",
    default: declared.default?.toString().toWellFormed(),
  };
}

export function describeArguments(declared: Arguments = {}) {
  return Object.entries(declared).map(([name, each]) => describeArgument(name, each));
}

const offer = variant("a list", {
  candidates: list(text),
  ranked: record({ values: list(text), total: optional(count), hasMore: or(false, flag) }),
});

export function toOffer(val: readonly string[] | Ranking) {
  const tag = Array.isArray((val as Ranking | undefined)?.values) ? "ranked" : "candidates";
  return conform(offer, { tag, val }, "the completer's answer");
}
