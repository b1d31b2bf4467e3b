// Prepared answers in place of the host's git, for tests.

import { isDeepStrictEqual } from "node:util";
import { Failure } from "../failure.ts";
import type { Commit, Comparison, FileDiff, FileStatus, Repository } from "../repository.ts";

export interface Prepared {
  status?: FileStatus[];
  diffs?: [Comparison, FileDiff[]][];
  /** The newest first. */
  commits?: Commit[];
  branch?: string;
}

export const repositories = new Map<string, Prepared>();

/** The repository of a granted folder, by the folder's name. */
export function folder(name: string): Repository {
  const prepared = () => {
    const found = repositories.get(name);
    if (!found) throw new Failure("denied", `git is not granted for the folder "${name}"`);
    return { status: [], diffs: [], commits: [], ...found };
  };
  const commit = (revision: string) => {
    const found = prepared().commits.find(
      (it) => revision === "HEAD" || it.id.startsWith(revision),
    );
    if (!found) throw new Failure("not-found", `"${revision}" is no commit`);
    return found;
  };
  return {
    status: () => ({ files: prepared().status, text: "", withheld: 0 }),
    diff(comparison) {
      const found = prepared().diffs.find(([each]) => isDeepStrictEqual(each, comparison));
      return { files: found?.[1] ?? [], summary: "", withheld: 0 };
    },
    log: (count) => prepared().commits.slice(0, count),
    commit,
    resolve: (revision, options) => commit(revision)[options?.short ? "shortId" : "id"],
    branch: () => prepared().branch,
    branches: () => [prepared().branch].filter((branch) => branch !== undefined),
  };
}
