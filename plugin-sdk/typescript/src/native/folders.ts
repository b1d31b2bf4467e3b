import type { Grant } from "../files.ts";
import { dirs } from "./files.ts";

/** What the config says of a folder. Unlike a refused read, asking leaves no warning in the log. */
export function grantOf(name: string): Grant {
  return dirs.has(name) ? "granted" : "not-granted";
}
