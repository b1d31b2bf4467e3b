// Events, and the signals that abort a request.

import "./timers.ts";

type Listener = ((event: Event) => void) | { handleEvent(event: Event): void };

class Event {
  type: string;
  target: EventTarget | null = null;

  constructor(type: string) {
    this.type = type;
  }
}

class EventTarget {
  /** For each type, its listeners, and whether each listens only once. */
  #listeners = new Map<string, Map<Listener, boolean>>();

  addEventListener(type: string, listener: Listener, options?: { once?: boolean }): void {
    const listeners = this.#listeners.get(type) ?? new Map();
    this.#listeners.set(type, listeners.set(listener, options?.once === true));
  }

  removeEventListener(type: string, listener: Listener): void {
    this.#listeners.get(type)?.delete(listener);
  }

  dispatchEvent(event: Event): boolean {
    event.target = this;
    for (const [listener, once] of [...(this.#listeners.get(event.type) ?? [])]) {
      if (once) this.removeEventListener(event.type, listener);
      if (typeof listener === "function") listener.call(this, event);
      else listener.handleEvent(event);
    }
    return true;
  }
}

class AbortSignal extends EventTarget {
  aborted = false;
  reason: unknown;
  onabort: ((event: Event) => void) | null = null;

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  static abort(reason?: unknown): AbortSignal {
    return abort(new AbortSignal(), reason);
  }

  static timeout(delay: number): AbortSignal {
    const signal = new AbortSignal();
    setTimeout(() => abort(signal, new DOMException("it timed out", "TimeoutError")), delay);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const each of signals) {
      if (each.aborted) return abort(signal, each.reason);
      each.addEventListener("abort", () => abort(signal, each.reason));
    }
    return signal;
  }
}

function abort(signal: AbortSignal, reason: unknown): AbortSignal {
  if (signal.aborted) return signal;
  signal.aborted = true;
  signal.reason = reason ?? new DOMException("it was aborted", "AbortError");
  const event = new Event("abort");
  signal.dispatchEvent(event);
  signal.onabort?.(event);
  return signal;
}

class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}

Object.assign(globalThis, { Event, EventTarget, AbortSignal, AbortController });
