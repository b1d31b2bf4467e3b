import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { claudeCode } from "./clients.ts";
import { ACTIVE_TEXT, CODE, INPUTS } from "./inputs.ts";
import { FINAL_WORDS } from "./model.ts";
import { Screen } from "./screen.ts";
import { assertHolds, fetchAsTold, User } from "./user.ts";

for (const http of [false, true]) {
  describe(`Claude Code with the hook, over ${http ? "HTTP" : "stdio"}`, () => {
    const user = new User(claudeCode, { http, library: { "active.md": ACTIVE_TEXT } });

    for (const [name, input] of Object.entries(INPUTS)) {
      test(`the plugin gets ${name} exactly`, async () => {
        assertHolds(await user.command(`critique ${input}`), `BEFORE<<${input}>>AFTER`);
      });
    }

    test("on its screen, the menu has no filler and the plugin gets each paste", async (t) => {
      const screen = new Screen(user);
      await screen.start("claude");
      t.after(() => screen.stop());
      await screen.waitFor((shown) => shown.includes("❯"));
      await screen.type("/weekly-meal");
      await screen.waitFor((shown) => shown.includes("(arguments: cuisine, people)"));
      await screen.press("C-u");

      for (const input of Object.values(INPUTS)) {
        await screen.type(`${claudeCode.slash}critique `);
        if (input) await screen.paste(input);
        const received = await screen.submit();
        // Its editor turns a pasted tab into spaces, before any hook runs.
        const typed = input.replaceAll("\t", "    ");
        assertHolds(received.slice(received.lastIndexOf("BEFORE<<")), `BEFORE<<${typed}>>AFTER`);
        if (input) assertHolds(received, `<command-args>${typed}</command-args>`);
        const shown = await screen.waitFor((it) => it.includes(FINAL_WORDS) && !/esc to/.test(it));
        assert.doesNotMatch(shown, /error/i);
      }
      await screen.type(`${claudeCode.slash}active `);
      assertHolds(await screen.submit(), ACTIVE_TEXT);
    });
  });
}

describe("Claude Code without the hook", () => {
  const user = new User(claudeCode);
  before(() => rmSync(join(user.home, ".claude/settings.json")));

  for (const [name, input] of Object.entries(INPUTS).filter(([, input]) => input)) {
    test(`a fixed prompt points to the client's copy of ${name}`, async () => {
      const received = await user.command(`critique ${input}`);
      assertHolds(received, "BEFORE<<(the text in <command-args> above)>>AFTER");
      assertHolds(received, `<command-args>${input}</command-args>`);
    });
  }

  test("a prompt that computes goes through the tool", async () => {
    const received = await user.command(`analyze-code python ${CODE}`, fetchAsTold);
    assertHolds(received, `\`\`\`python\n${CODE}\n\`\`\``);
  });

  test("words that cannot have been cut need no tool", async () => {
    assertHolds(await user.command("weekly-meal-plan italiana 4"), "para 4 personas");
  });
});
