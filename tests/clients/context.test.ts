// One config, two repositories: each client's model gets the changes of the one that it is in.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { claudeCode, geminiCli } from "./clients.ts";
import { assertHolds, fetchAsTold, User } from "./user.ts";

const OWN_COMMAND =
  "On !`git branch --show-current`:\n!`git status`\n!`git diff HEAD`\n!`git log --oneline -10`";
const other = process.env.CLIENT_COMMIT_COMMAND;
const COMMAND = other ? readFileSync(other, "utf8") : OWN_COMMAND;
const NAMES = ["first", "second"];

for (const client of [claudeCode, geminiCli]) {
  describe(`${client.id}, in two repositories`, () => {
    const user = new User(client);
    // Both lie in the project, which the client has been told to trust.
    const folder = (name: string): string => join(user.project, ".repositories", name);

    before(async () => {
      user.write("commits/commands/commit.md", COMMAND);
      await user.prompthost("add", "builtin:git", "--project");
      await user.prompthost("add", join(user.home, "commits"), "--project");
      for (const name of NAMES) {
        const script = `git init -q ${folder(name)}; cd ${folder(name)}; echo old >a; git add a
          git -c user.name=Test -c user.email=test@example.com commit -qm SUBJECT-${name}
          echo LINE-${name} >>a; echo HIDDEN-VALUE >.secret; git add .`;
        assert.equal(await user.run(["bash", "-ec", script]), 0, user.output);
      }
    });

    const check = async (ask: () => Promise<string>): Promise<void> => {
      for (const name of NAMES) {
        user.folder = folder(name);
        const received = await ask();
        assertHolds(received, `+LINE-${name}`, `SUBJECT-${name}`);
        assert.equal(new Set(received.match(/LINE-\w{5}/g)).size, 1);
        assert(!received.includes("HIDDEN-VALUE"));
      }
    };

    for (const prompt of ["commit-message", "commit"]) {
      test(`${prompt} shows each its own changes`, () => check(() => user.command(prompt)));
    }

    test("so does the command that sync writes", async () => {
      await user.prompthost("sync", client.id);
      await check(() => user.type("/commit", fetchAsTold));
    });
  });
}
