// Read-only git, for a folder that is granted with `git = true`. A plugin wants git by using this.

import type { Diff } from "./repository.ts";

export { folder } from "#host/git";
export type * from "./repository.ts";

/** The patches as git prints them, then a line on each kind of thing that is missing. */
export function diffText({ files, withheld }: Diff): string {
  let text = files.map((file) => file.patch ?? "").join("");
  const large = files.filter((file) => file.patch === undefined);
  if (large.length > 0) {
    // More names than this would tell a model nothing.
    const named = large.slice(0, 50).map((file) => JSON.stringify(file.path));
    const more = large.length > named.length ? ` and ${large.length - named.length} more` : "";
    text += `[The diff is too large, so it leaves out ${named.join(", ")}${more}.]\n`;
  }
  if (withheld > 0) {
    const subject = withheld === 1 ? "1 changed file is" : `${withheld} changed files are`;
    text += `[${subject} withheld, being hidden or outside the granted folder.]\n`;
  }
  return text;
}
