export type Later<T> = T | PromiseLike<T>;

export function isThenable<T>(value: Later<T>): value is PromiseLike<T> {
  return typeof (value as PromiseLike<T> | undefined)?.then === "function";
}

/** Like `await`, but a plain value costs no promise and no turn of the event loop. */
export function after<T, R>(value: Later<T>, next: (value: T) => R): Later<R> {
  return isThenable(value) ? value.then(next) : next(value);
}
