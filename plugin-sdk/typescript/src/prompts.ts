import { type Arguments, describeArguments, type Values } from "./arguments.ts";
import { type Context, declare, enter } from "./call.ts";
import { type Listed, listed } from "./contract.ts";
import type { Later } from "./later.ts";
import type { Reply } from "./messages.ts";
import { conform, record } from "./shapes.ts";

export interface Prompt<A = Arguments, R = Later<Reply>> extends Listed {
  arguments?: A;
  /** A test may leave the context out. */
  run(values: Values<A>, context?: Context): R;
}

/** A prompt, whatever its arguments are. */
export interface AnyPrompt extends Omit<Prompt, "run"> {
  run(values: never, context?: Context): Later<Reply>;
}

export function prompt<const A extends Arguments, R extends Later<Reply>>(
  declared: Prompt<A, R>,
): Prompt<A, R> {
  return declare(declared);
}

const info = record(listed);

export function describePrompt(declared: AnyPrompt) {
  enter(declared);
  const described = conform(info, declared, "the prompt");
  return { ...described, arguments: describeArguments(declared.arguments) };
}
