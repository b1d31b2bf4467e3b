// Real folders in place of granted ones, for tests.

import fs from "node:fs";
import { join } from "node:path";
import type { Folder, Kind } from "../files.ts";

export const dirs = new Map<string, string>();

const CODES: Record<string, string> = {
  ENOENT: "no-entry",
  ENOTDIR: "not-directory",
  EACCES: "access",
  EISDIR: "is-directory",
  EINVAL: "invalid",
  ELOOP: "loop",
  ENAMETOOLONG: "name-too-long",
};

function kind(entry: fs.Dirent | fs.Stats): Kind {
  if (entry.isSymbolicLink()) return "symlink";
  return entry.isFile() ? "file" : entry.isDirectory() ? "dir" : "other";
}

export function granted(name: string): Folder | undefined {
  const root = dirs.get(name);
  if (root === undefined) return undefined;
  return {
    read: (path, offset, length) =>
      new Uint8Array(fs.readFileSync(join(root, path)).subarray(offset, offset + length)),
    stat(path) {
      const stats = fs.statSync(join(root, path));
      return { kind: kind(stats), size: stats.size, modified: stats.mtime };
    },
    entries: (path) =>
      fs
        .readdirSync(join(root, path), { withFileTypes: true })
        .map((entry) => ({ name: entry.name, kind: kind(entry) })),
    readLink: (path) => fs.readlinkSync(join(root, path)),
    codeOf: (error) => CODES[(error as NodeJS.ErrnoException).code ?? ""],
  };
}
