// Stand-ins for the host, so that `node --test` runs a plugin's functions natively. Once this is
// imported, nothing is granted and the settings are empty until a test says otherwise.
// They are no sandbox: paths are not confined, and nothing is hidden.

import { notGranted } from "./backend.ts";
import { call } from "./call.ts";
import { dirs } from "./native/files.ts";
import { type Prepared, repositories } from "./native/git.ts";

/** Sets the admin's settings. Defaults fill in the rest. */
export function settings(values: Record<string, unknown>): void {
  call.context = { ...call.context, settings: () => JSON.stringify(values) };
}

/** Puts a real folder at `/NAME`. */
export function dir(name: string, path: string): void {
  dirs.set(name, path);
}

/** Has `git.folder(name)` give these answers. */
export function git(name: string, repository: Prepared): void {
  repositories.set(name, repository);
}

/** Answers every `fetch` with `backend`. Nothing reaches the network. */
export function http(backend: (request: Request) => Response | Promise<Response>): void {
  globalThis.fetch = async (input, init) => backend(new Request(input, init));
}

/** Takes back all of the above. */
export function reset(): void {
  settings({});
  dirs.clear();
  repositories.clear();
  http((request) => Promise.reject(notGranted(request.url)));
}

reset();
