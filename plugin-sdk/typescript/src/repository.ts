// The records of read-only git, and what `git` needs of the host or of its stand-in.

export type Change =
  | "added"
  | "copied"
  | "deleted"
  | "modified"
  | "renamed"
  | "type-changed"
  | "unmerged"
  | "untracked";

export interface FileStatus {
  path: string;
  /** Where it was renamed or copied from. */
  oldPath?: string;
  staged?: Change;
  unstaged?: Change;
}

export const STATUS_LAYOUTS = [
  "long",
  "short",
  "short-with-branch",
  "porcelain",
  "porcelain-with-branch",
] as const;

export interface Status {
  files: FileStatus[];
  /** What git prints; empty if no layout was asked for. */
  text: string;
  /** How many changed files are hidden or lie outside the folder. */
  withheld: number;
}

/** Two states to compare. */
export type Comparison =
  /** `git diff`, `git diff --staged` */
  | "unstaged"
  | "staged"
  /** `git diff --staged A` */
  | { staged: string }
  /** `git diff A` */
  | { workingTree: string }
  /** `git diff A B` */
  | { between: readonly [string, string] }
  /** `git diff A...B` */
  | { sinceBase: readonly [string, string] }
  /** `git show A` */
  | { commit: string };

export const SUMMARIES = ["stat", "short-stat", "num-stat", "name-only", "name-status"] as const;

export interface DiffOptions {
  /** Only these files and folders. */
  paths?: readonly string[];
  summary?: (typeof SUMMARIES)[number];
  /** The most that all patches may hold; 100,000 by default. */
  patchBytes?: number;
}

export interface FileDiff {
  path: string;
  oldPath?: string;
  change: Change;
  /** As git prints it; absent if it did not fit. */
  patch?: string;
}

export interface Diff {
  files: FileDiff[];
  /** What git prints; empty if no summary was asked for. */
  summary: string;
  /** How many changed files are hidden or lie outside the folder. */
  withheld: number;
}

export interface LogOptions {
  /** Where to start; by default, the last commit. */
  revision?: string;
  /** Leaves out this revision and its ancestors. */
  after?: string;
  /** Only commits that change these files and folders. */
  paths?: readonly string[];
  /** Whether to give merges too, as by default. */
  merges?: boolean;
}

export interface Commit {
  id: string;
  shortId: string;
  parents: string[];
  author: string;
  email: string;
  /** In ISO 8601. */
  time: string;
  /** As `git log` prints it. */
  date: string;
  /** As in `3 days ago`. */
  age: string;
  subject: string;
  message: string;
}

export interface Repository {
  /** The files that differ from the last commit. */
  status(layout?: (typeof STATUS_LAYOUTS)[number]): Status;
  diff(comparison: Comparison, options?: DiffOptions): Diff;
  /** At most `count` commits, the newest first. */
  log(count: number, options?: LogOptions): Commit[];
  commit(revision: string): Commit;
  /** The hash of a revision's commit. */
  resolve(revision: string, options?: { short?: boolean }): string;
  /** The branch that is checked out, unless the head is detached. */
  branch(): string | undefined;
  /** Local and remote branches, the one with the newest commit first. */
  branches(): string[];
}
