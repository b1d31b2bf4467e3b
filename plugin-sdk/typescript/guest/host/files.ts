// Files through `wasi:filesystem`.

import preopens from "wasi:filesystem/preopens@0.2.12";
import type { Descriptor } from "wasi:filesystem/types@0.2.12";
import type { Entry, Folder, Kind } from "../../src/files.ts";
import { joined } from "../encoding.ts";
import { needCall } from "../loop.ts";
import { payloadOf } from "./errors.ts";

const CHUNK = 256 * 1024;
const FOLLOW = { symlinkFollow: true };
const KINDS: Record<string, Kind> = {
  "regular-file": "file",
  directory: "dir",
  "symbolic-link": "symlink",
};

let roots: [Descriptor, string][] | undefined;

export function granted(name: string): Folder | undefined {
  needCall("reading a file");
  roots ??= preopens.getDirectories();
  const root = roots.find(([, path]) => path.replace(/^\//, "") === name)?.[0];
  if (!root) return undefined;
  return {
    read(path, offset, length) {
      using file = root.openAt(FOLLOW, path, {}, { read: true });
      const chunks: Uint8Array[] = [];
      for (let done = 0; done < length;) {
        const [chunk] = file.read(BigInt(Math.min(CHUNK, length - done)), BigInt(offset + done));
        if (chunk.length === 0) break;
        chunks.push(chunk);
        done += chunk.length;
      }
      return joined(chunks);
    },
    stat(path) {
      const { type, size, dataModificationTimestamp: time } = root.statAt(FOLLOW, path);
      const modified = time
        ? new Date(Number(time.seconds) * 1e3 + time.nanoseconds / 1e6)
        : undefined;
      return { kind: KINDS[type] ?? "other", size: Number(size), modified };
    },
    entries(path) {
      using folder = root.openAt(FOLLOW, path, { directory: true }, { read: true });
      using stream = folder.readDirectory();
      const entries: Entry[] = [];
      for (let entry = stream.readDirectoryEntry(); entry; entry = stream.readDirectoryEntry()) {
        entries.push({ name: entry.name, kind: KINDS[entry.type] ?? "other" });
      }
      return entries;
    },
    readLink: (path) => root.readlinkAt(path),
    codeOf: payloadOf<string>,
  };
}
