// Why a request failed, in words for the client.

import { Failure } from "./failure.ts";

/** Clients see errors, and a query or a password may hold what they should not. */
function place(url: string): string {
  return url.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");
}

export function notGranted(url: string): Failure {
  const fix = "add an `http` grant for it to the plugin's config";
  return new Failure("denied", `the request to ${place(url)} is not granted; ${fix}`);
}

export function privateAddress(url: string): Failure {
  const cause = "the name leads to a private address; set `private = true` in its `http` grant";
  return new Failure("denied", `the request to ${place(url)} is denied, because ${cause}`);
}

export function badRequest(url: string, part: string): Failure {
  return new Failure("invalid-argument", `the request to ${place(url)} has an invalid ${part}`);
}

/** `state` goes on from "the backend". */
export function unavailable(url: string, state: string): Failure {
  return new Failure("unavailable", `the backend at ${place(url)} ${state}`);
}

export const TOO_SLOW = "is too slow: it timed out";

/** What a status other than 2xx means. */
export function refusal(url: string, { status, headers }: Response): Failure {
  const backend = `the backend at ${place(url)}`;
  switch (status) {
    case 401:
    case 403: {
      const fix = "check the `headers` of its `http` grant";
      return new Failure("denied", `${backend} denied access (HTTP ${status}); ${fix}`);
    }
    case 404:
    case 410:
      return new Failure("not-found", `${place(url)} was not found (HTTP ${status})`);
    case 408:
    case 504:
      return unavailable(url, TOO_SLOW);
    case 429: {
      const seconds = headers.get("retry-after") ?? "";
      const when = /^\d{1,9}$/.test(seconds) ? `in ${seconds} s` : "later";
      return unavailable(url, `has rate-limited this client; try again ${when}`);
    }
    default:
      if (status >= 500) return unavailable(url, `is down: HTTP ${status}`);
      return new Failure("internal", `${backend} refused the request (HTTP ${status})`);
  }
}
