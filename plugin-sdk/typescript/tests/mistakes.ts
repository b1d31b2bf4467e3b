// Ways to go wrong. A test expects each to be blamed on the line that names it.

import { z } from "zod";

class Unplanned extends Error {}

export const mistakes: Record<string, () => unknown> = {
  property: () => JSON.parse("{}").secret.length,
  parsing: () => JSON.parse("secret"),
  library: () => z.number().parse("secret"),
  afterAwait: async () => (await Promise.resolve(1n)) / BigInt(0),
  inTimer: () => new Promise(() => setTimeout(() => BigInt("secret"))),
  ownClass: () => raise(new Unplanned("secret")),
  number: () => (1234.5).toLocaleString("de-DE"),
  bigint: () => 1234n.toLocaleString("de-DE"),
  date: () => new Date().toLocaleDateString(undefined, { month: "long" }),
  order: () => "a".localeCompare("b", "sv"),
  casing: () => "I".toLocaleLowerCase("tr"),
  // These leave no trace, and so are blamed on the prompt.
  nothing: () => undefined,
  wrongItem: () => ["text", 7],
  notAnError: () => raise("secret"),
  forever: () => new Promise(() => {}),
};

function raise(value: unknown): never {
  throw value;
}
