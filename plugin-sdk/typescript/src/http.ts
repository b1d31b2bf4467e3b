// `fetch`, with any status but 2xx turned into a failure that says what it means.

import { refusal, unavailable } from "./backend.ts";

export async function request(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.ok) throw refusal(String(url), response);
  return response;
}

export async function text(url: string | URL, init?: RequestInit): Promise<string> {
  return (await request(url, init)).text();
}

/** `T` is taken on trust. */
export async function json<T = unknown>(url: string | URL, init?: RequestInit): Promise<T> {
  const headers = new Headers(init?.headers);
  if (!headers.has("accept")) headers.set("accept", "application/json");
  const body = await text(url, { ...init, headers });
  try {
    return JSON.parse(body);
  } catch {
    throw unavailable(String(url), "returned nonsense: not JSON");
  }
}
