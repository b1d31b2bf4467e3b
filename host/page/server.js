// Requests to the server: data under ui/, and stateless MCP. Paths are relative, for proxies' sake.

const REVISION = "2026-07-28";
const TOKEN_KEY = "prompthost-token";

/** The server wants a token, or another one. */
export class LoginError extends Error {}

export const endpoint = new URL("mcp", location.href).href;

export function token() {
  return sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY);
}

/**
 * @param {string | null} value
 * @param {boolean} outlivesTab
 */
export function setToken(value, outlivesTab = false) {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN_KEY);
  if (value) (outlivesTab ? localStorage : sessionStorage).setItem(TOKEN_KEY, value);
}

/**
 * @param {string} name
 * @param {Record<string, string>} query
 * @param {AbortSignal} [signal]
 */
export function data(name, query, signal) {
  return send(`ui/${name}?${new URLSearchParams(query)}`, { signal });
}

/**
 * @param {string} method
 * @param {{name?: string} & Record<string, unknown>} params
 * @param {AbortSignal} signal
 */
export async function mcp(method, params, signal) {
  const headers = new Headers({
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": REVISION,
    "mcp-method": method,
  });
  if (params.name) {
    const bytes = new TextEncoder().encode(params.name);
    headers.set("mcp-name", `=?base64?${btoa(String.fromCharCode(...bytes))}?=`);
  }
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
    "io.modelcontextprotocol/clientInfo": { name: "prompthost-page", version: "1" },
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } });
  return (await send(endpoint, { method: "POST", headers, body, signal })).result;
}

/**
 * @param {string} url
 * @param {RequestInit} request
 * @returns {Promise<any>}
 */
async function send(url, request) {
  const headers = new Headers(request.headers);
  if (token()) headers.set("authorization", `Bearer ${token()}`);
  const response = await fetch(url, { ...request, headers, redirect: "manual" }).catch(() => {
    throw new Error("the server cannot be reached.");
  });
  if (response.type === "opaqueredirect") {
    throw new Error("your login has ended. Reload the page to sign in again.");
  }
  // A proxy's own errors are not JSON.
  const answer = await response.json().catch(() => null);
  if (response.ok && answer && !answer.error) return answer;
  const message = answer?.error?.message ?? `the server answered with status ${response.status}.`;
  const wantsLogin = response.status === 401 || response.headers.has("www-authenticate");
  throw wantsLogin ? new LoginError(message) : new Error(message);
}

/** Runs one request at a time, so that a slow answer never replaces a newer one. */
export class Latest {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  /**
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} request
   * @param {(answer: T) => void} show
   * @param {(error: unknown) => void} fail
   */
  async run(request, show, fail) {
    this.cancel();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    try {
      const answer = await request(signal);
      if (!signal.aborted) show(answer);
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof LoginError) dispatchEvent(new ErrorEvent("signed-out", { error }));
      else fail(error);
    }
  }
}
