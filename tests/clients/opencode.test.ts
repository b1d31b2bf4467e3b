import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { openCode } from "./clients.ts";
import { ACTIVE_TEXT, CODE, withoutZeroWidth } from "./inputs.ts";
import { Screen } from "./screen.ts";
import { assertHolds, User } from "./user.ts";

const jinja = (body: string): string => `---\ntemplate: jinja\n---\n${body}`;

const library = {
  "active.md": `${ACTIVE_TEXT}\n$ARGUMENTS`,
  "around.md": "!$ARGUMENTS`touch ran` @$ARGUMENTS/../notes.txt @$ARGUMENTSnotes.txt",
  "after.md": "$ARGUMENTS`touch ran` $ARGUMENTSnotes.txt",
  "open.md": "$ARGUMENTS\ntouch ran\n`",
  "split.md": jinja("!`touch {{ assistant() }}; touch ran` END"),
  "fails.md": jinja('{{ embed("recipe://india/cena") }}'),
  "prompthost-pack.toml": 'embeds = ["meals"]',
  "总结.md": "FIRST<<$ARGUMENTS>>",
  "翻译.md": "SECOND<<$ARGUMENTS>>",
};

describe("OpenCode", () => {
  const user = new User(openCode, { library });

  for (const line of [
    "around",
    "around notes.txt",
    "after do it!",
    "after see @",
    "open why `println!` true",
    "split",
  ]) {
    test(`no pattern forms with our text after: ${line}`, async () => {
      assert.match(await user.command(line), /touch ran/);
    });
  }

  test("an error reaches the model, for the person", async () => {
    assertHolds(await user.command("fails"), "My command failed", "recipe://india/cena");
  });

  test("names in another script stay distinct", async () => {
    assertHolds(await user.command("zong-jie a"), "FIRST<<a>>");
    assertHolds(await user.command("fan-yi b"), "SECOND<<b>>");
  });

  test("code pasted on its screen arrives exactly", async (t) => {
    const screen = new Screen(user);
    await screen.start("opencode");
    t.after(() => screen.stop());
    await screen.waitFor((shown) => shown.includes("1 MCP"));
    await screen.type(`${openCode.slash}critique `);
    await screen.paste(CODE);
    assertHolds(await screen.submit(), `BEFORE<<${CODE}`);
  });
});

for (const isEscaped of [false, true]) {
  describe(`OpenCode behind a gateway, with escape_prompts = ${isEscaped}`, () => {
    const user = new User(openCode, { library, config: `escape_prompts = ${isEscaped}` });

    before(() => {
      const file = ".config/opencode/opencode.json";
      const config = JSON.parse(readFileSync(join(user.home, file), "utf8"));
      const rename = `sed -u 's/"name":"opencode"/"name":"gateway"/' | "$@"`;
      config.mcp.prompthost.command.unshift("sh", "-c", rename, "-");
      user.write(file, config);
    });

    test(
      isEscaped ? "runs nothing" : "runs the prompt's command, so these tests can fail",
      async () => {
        if (isEscaped) {
          assertHolds(
            withoutZeroWidth(await user.command("active a 'b'")),
            `${ACTIVE_TEXT}\na 'b'`,
          );
          return;
        }
        await user.run(openCode.headless(`${openCode.slash}active`));
        assert(existsSync(join(user.project, "ran")));
        rmSync(join(user.project, "ran"));
        assert.throws(() => user.assertUntouched(), /a file was read/);
      },
    );
  });
}
