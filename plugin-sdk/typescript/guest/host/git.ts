// Git through the contract's interface.

import git from "prompthost:plugin/git@1.0.0";
import { Failure } from "../../src/failure.ts";
import type { Comparison, Repository } from "../../src/repository.ts";
import { STATUS_LAYOUTS, SUMMARIES } from "../../src/repository.ts";
import {
  conform,
  count,
  flag,
  list,
  oneOf,
  optional,
  or,
  record,
  type Shape,
  text,
  variant,
} from "../../src/shapes.ts";
import { needCall } from "../loop.ts";
import { payloadOf } from "./errors.ts";

const revisions = record({ 0: text, 1: text });
const pair: Shape = (value) => Object.values(revisions(value));
const paths = or([], list(text));

const diffQuery = record({
  comparison: variant('"unstaged", "staged" or an object such as { commit: "HEAD" }', {
    unstaged: () => undefined,
    staged: optional(text),
    "working-tree": text,
    between: pair,
    "since-base": pair,
    commit: text,
  }),
  paths,
  summary: optional(oneOf(...SUMMARIES)),
  patchBytes: or(100_000, count),
});

const logQuery = record({
  revision: optional(text),
  after: optional(text),
  paths,
  count,
  merges: or(true, flag),
});

const layout = optional(oneOf(...STATUS_LAYOUTS));

function tagged(comparison: Comparison) {
  if (typeof comparison === "string") return { tag: comparison };
  const [key = "", val] = Object.entries(comparison)[0] ?? [];
  return { tag: key.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`), val };
}

/** The bindings give `null` for what is absent. */
function withoutNulls<T extends { files: object[] }>(answer: T): T {
  const present = (file: object) => Object.entries(file).filter(([, value]) => value !== null);
  return { ...answer, files: answer.files.map((file) => Object.fromEntries(present(file))) };
}

export function folder(name: string): Repository {
  const ask = <T>(action: (folder: string, ...rest: never[]) => T, ...rest: unknown[]): T => {
    needCall("git");
    try {
      return action(conform(text, name, "the folder's name"), ...(rest as never[]));
    } catch (error) {
      const { kind, message } = payloadOf<Failure>(error);
      throw new Failure(kind, message);
    }
  };
  const revision = (given: string) => conform(text, given, "the revision");
  return {
    status: (given) => withoutNulls(ask(git.getStatus, conform(layout, given, "the layout"))),
    diff(comparison, options) {
      const query = conform(diffQuery, { ...options, comparison: tagged(comparison) }, "the diff");
      return withoutNulls(ask(git.getDiff, query));
    },
    log: (count, options) => ask(git.getLog, conform(logQuery, { ...options, count }, "the log")),
    commit: (given) => ask(git.getCommit, revision(given)),
    resolve: (given, options) => ask(git.resolve, revision(given), options?.short === true),
    branch: () => ask(git.currentBranch) ?? undefined,
    branches: () => ask(git.branches),
  };
}
