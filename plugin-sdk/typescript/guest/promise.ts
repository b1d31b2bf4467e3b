// A promise whose jobs go to our loop. The engine's own jobs never run inside a call, so the build
// turns each `async` function into a generator that is driven by this class.

import { enqueue } from "./loop.ts";

type Settle = (value: unknown) => void;
type Handler = ((value: unknown) => unknown) | null | undefined;

/** Rejections that nobody has looked at, with their reasons. */
export const unhandled = new Map<object, unknown>();

export class LoopPromise {
  #state: "pending" | "fulfilled" | "rejected" = "pending";
  #value: unknown;
  #reactions: (() => void)[] = [];

  constructor(executor: (resolve: Settle, reject: Settle) => void) {
    if (typeof executor !== "function") throw new TypeError("a promise needs a function");
    this.#run(executor);
  }

  /** Only the first outcome counts. */
  #run(executor: (resolve: Settle, reject: Settle) => void): void {
    let isOpen = true;
    const resolve: Settle = (value) => {
      if (!isOpen) return;
      isOpen = false;
      this.#follow(value);
    };
    const reject: Settle = (reason) => {
      if (!isOpen) return;
      isOpen = false;
      this.#settle("rejected", reason);
    };
    try {
      executor(resolve, reject);
    } catch (error) {
      reject(error);
    }
  }

  #follow(value: unknown): void {
    let then: unknown;
    try {
      if (value === this) throw new TypeError("a promise cannot wait for itself");
      if (Object(value) === value) then = (value as PromiseLike<unknown>).then;
    } catch (error) {
      this.#settle("rejected", error);
      return;
    }
    if (typeof then === "function") enqueue(() => this.#run(then.bind(value)));
    else this.#settle("fulfilled", value);
  }

  #settle(state: "fulfilled" | "rejected", value: unknown): void {
    this.#state = state;
    this.#value = value;
    if (state === "rejected" && this.#reactions.length === 0) unhandled.set(this, value);
    for (const reaction of this.#reactions.splice(0)) enqueue(reaction);
  }

  // biome-ignore lint/suspicious/noThenProperty: this is a promise
  then(onFulfilled?: Handler, onRejected?: Handler): LoopPromise {
    const Species = Reflect.get(this.constructor, Symbol.species) ?? LoopPromise;
    return new Species((resolve: Settle, reject: Settle) => {
      const react = () => {
        const isFulfilled = this.#state === "fulfilled";
        const handler = isFulfilled ? onFulfilled : onRejected;
        try {
          if (typeof handler === "function") resolve(handler(this.#value));
          else (isFulfilled ? resolve : reject)(this.#value);
        } catch (error) {
          reject(error);
        }
      };
      if (this.#state === "rejected") unhandled.delete(this);
      if (this.#state === "pending") this.#reactions.push(react);
      else enqueue(react);
    });
  }

  static resolve(value: unknown): LoopPromise {
    // biome-ignore-start lint/complexity/noThisInStatic: a subclass makes its own kind
    if (value instanceof LoopPromise && value.constructor === this) return value;
    return new this((resolve) => resolve(value));
    // biome-ignore-end lint/complexity/noThisInStatic: a subclass makes its own kind
  }
}

// The language defines the rest, such as `all` and `finally`, by the above, for any such class.
for (const [from, to] of [
  [Promise, LoopPromise],
  [Promise.prototype, LoopPromise.prototype],
] as const) {
  for (const key of Reflect.ownKeys(from)) {
    if (Object.hasOwn(to, key) && key !== "name") continue;
    Object.defineProperty(to, key, Object.getOwnPropertyDescriptor(from, key) as object);
  }
}
