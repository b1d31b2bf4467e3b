// Read-only files. A folder that is wanted and granted lies at `/NAME`.

import { granted } from "#host/files";
import { Failure } from "./failure.ts";
import type { Entry, Folder, Metadata } from "./files.ts";

export type { Entry, Metadata };

function at<T>(path: string, action: (folder: Folder, rest: string) => T): T {
  const [name = "", ...rest] = path.toWellFormed().replace(/^\//, "").split("/");
  const folder = granted(name);
  const grant = `\`dirs = { ${name} = "PATH" }\``;
  if (!folder) {
    const fix = `add ${grant} to the plugin's config`;
    throw new Failure("denied", `the dir "${name}" is not granted; ${fix}`);
  }
  try {
    return action(folder, rest.join("/") || ".");
  } catch (error) {
    const code = folder.codeOf(error);
    switch (code) {
      case undefined:
        throw error;
      case "no-entry":
      case "not-directory":
        throw new Failure("not-found", `${path} does not exist`);
      case "access":
      case "not-permitted":
        throw new Failure("denied", `${path} may not be read; it must lie in a grant of ${grant}`);
      // The second is what wasmtime answers when a folder is read as a file.
      case "is-directory":
      case "bad-descriptor":
        throw new Failure("invalid-argument", `${path} is a folder, not a file`);
      case "invalid":
      case "illegal-byte-sequence":
      case "loop":
      case "name-too-long":
        throw new Failure("invalid-argument", `${path} is not a usable path`);
      default:
        throw new Failure("unavailable", `${path} cannot be read: ${code}`);
    }
  }
}

/** A file's bytes, or a range of them. */
export function read(path: string, { offset = 0, length = Infinity } = {}): Uint8Array {
  if (!Number.isSafeInteger(offset) || offset < 0 || !(length >= 0)) {
    throw new RangeError("the offset and the length must be whole numbers that are not negative");
  }
  return at(path, (folder, rest) => folder.read(rest, offset, Math.floor(length)));
}

export function readText(path: string): string {
  const bytes = read(path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Failure("invalid-argument", `${path} is not UTF-8 text`);
  }
}

/** Follows links. */
export function stat(path: string): Metadata {
  return at(path, (folder, rest) => folder.stat(rest));
}

/** A folder that is not granted still throws. */
export function exists(path: string): boolean {
  try {
    stat(path);
    return true;
  } catch (error) {
    if (error instanceof Failure && error.kind === "not-found") return false;
    throw error;
  }
}

/** A folder's entries, ordered by name. */
export function readDir(path: string): Entry[] {
  const entries = at(path, (folder, rest) => folder.entries(rest));
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function readLink(path: string): string {
  return at(path, (folder, rest) => folder.readLink(rest));
}

/** The path of every file below a folder, in order. Links are not followed. */
export function* walk(path: string): Generator<string> {
  for (const { name, kind } of readDir(path)) {
    const child = `${path.replace(/\/$/, "")}/${name}`;
    if (kind === "dir") yield* walk(child);
    else if (kind === "file") yield child;
  }
}

export { grantOf } from "#host/folders";
