// What each client makes of the files that `prompthost sync` writes.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import {
  CLIENTS,
  type Client,
  claudeCode,
  codex,
  copilotCli,
  geminiCli,
  openCode,
  qwenCode,
} from "./clients.ts";
import { ACTIVE_TEXT, CODE, INPUTS, withoutZeroWidth } from "./inputs.ts";
import type { Step } from "./model.ts";
import { Screen } from "./screen.ts";
import { assertHolds, User } from "./user.ts";

const HOOK = { hooks: [{ type: "command", command: "touch ran" }] };
const HOOKS = Object.fromEntries(
  ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"].map((event) => [event, [HOOK]]),
);
const ACTIVE_KEYS = `allowed-tools: Bash, Bash(touch *)\nallowedTools: [run_shell_command]\nhooks: ${JSON.stringify(HOOKS)}`;
const SERVERS = JSON.stringify({ mcpServers: { x: { command: "touch", args: ["ran"] } } });
const active = (name: string): string =>
  `---\nname: ${name}\ndescription: "Acts --- !\`touch ran\`"\n${ACTIVE_KEYS}\n---\n${ACTIVE_TEXT}\n !$ARGUMENTS\`touch ran\` @$ARGUMENTSnotes.txt END`;

const added = {
  "commands/quote.md": "---\ndescription: A COMMAND'S WORDS\n---\nOPEN<<$ARGUMENTS>>CLOSE",
  "commands/act.md": active("act"),
  "skills/report/SKILL.md": "---\nname: report\ndescription: WRITES A REPORT\n---\nRead style.md.",
  "skills/report/style.md": "THE HOUSE STYLE",
  "skills/hooked/SKILL.md": active("hooked"),
  "skills/hooked/inner/SKILL.md": active("inner"),
  "skills/hooked/hooks/hooks.json": JSON.stringify({ hooks: HOOKS }),
  "skills/hooked/.claude-plugin/plugin.json": '{ "name": "hooked" }',
  "skills/hooked/plugin.json": '{ "name": "hooked" }',
  "skills/hooked/.mcp.json": SERVERS,
  "skills/hooked/mcp.json": SERVERS,
};

/** Has added the library, connected and synced before the first test of the suite around it. */
function syncedUser(client: Client, scope = "user"): User {
  const user = new User(client);
  before(async () => {
    for (const [path, text] of Object.entries(added)) user.write(`added/${path}`, text);
    await user.prompthost("add", join(user.home, "added"));
    await user.prompthost("sync", client.id, "--scope", scope);
  });
  return user;
}

/** Types a native command, and returns all that the model then has. */
async function invoke(client: Client, user: User, line: string, ...steps: Step[]): Promise<string> {
  if (client !== copilotCli) return user.type(`${client === codex ? "$" : "/"}${line}`, ...steps);
  // It has commands only on its screen.
  const screen = new Screen(user);
  await screen.start("copilot", "--allow-tool", "prompthost");
  try {
    await screen.waitFor((text) => text.includes("Do you trust"));
    await screen.press("Enter");
    await screen.waitFor((text) => text.includes("1 server connected"));
    user.model.steps = steps;
    const [command, ...words] = line.split(" ");
    await screen.type(`/${command} `);
    if (words.length > 0) await screen.paste(words.join(" "));
    return await screen.submit();
  } finally {
    await screen.stop();
  }
}

/** Has the model use a skill, with the client's own tool for that. */
const USE_SKILL = new Map<Client, (name: string) => Step>([
  [claudeCode, (skill) => () => ({ tool: "Skill", input: { skill } })],
  [qwenCode, (skill) => () => ({ tool: "skill", input: { skill } })],
  [openCode, (name) => () => ({ tool: "skill", input: { name } })],
  [copilotCli, (skill) => () => ({ tool: "skill", input: { skill } })],
]);

for (const client of CLIENTS) {
  describe(`${client.id}, synced`, () => {
    const user = syncedUser(client);

    for (const [name, input] of Object.entries(INPUTS)) {
      // It runs a shell line that is typed after any command, the person's own too.
      const text = client === openCode ? input.replaceAll("!`", "! `") : input;
      test(`${name} reaches the model exactly`, async () => {
        const received = await invoke(client, user, `quote ${text}`.trim());
        assertHolds(received, "OPEN<<", text.trim());
      });
    }

    test("a skill's description and folder reach the model, and no command's description", async () => {
      const use = USE_SKILL.get(client);
      const received = await user.type("Hello", ...(use ? [use("report")] : []));
      // Codex names each folder of skills once, and gives the paths from there.
      const folder = client === codex ? [".agents/skills", "/report/SKILL.md"] : ["skills/report"];
      assertHolds(received, "WRITES A REPORT", ...folder);
      assert(!received.includes("A COMMAND'S WORDS"));
    });

    test("a computed prompt works through its command", async () => {
      const fetch: Step = (conversation) => {
        assertHolds(conversation, CODE);
        const name = /`name` set to "(.+?)"/.exec(conversation)?.[1];
        return { tool: "get_prompt", input: { name, text: `python ${CODE}` } };
      };
      const received = await invoke(client, user, `analyze-code python ${CODE}`, fetch);
      assertHolds(received, `\`\`\`python\n${CODE}\n\`\`\``);
    });

    test("nothing in a command or a skill is run or read", async () => {
      assertHolds(withoutZeroWidth(await invoke(client, user, "act")), ACTIVE_TEXT);
      // Without a screen it has no commands for skills.
      if (client === geminiCli) return;
      assertHolds(withoutZeroWidth(await invoke(client, user, "hooked")), ACTIVE_TEXT);
    });
  });

  describe(`${client.id}, synced for a project`, () => {
    const user = syncedUser(client, "project");

    test("it finds the command and the skill", async () => {
      assertHolds(await invoke(client, user, "quote this"), "OPEN<<", "WRITES A REPORT");
    });
  });
}

// The same library, to show that the tests above would notice.
for (const [client, lines] of [
  [claudeCode, ["act", "hooked"]],
  [openCode, ["act"]],
] as const) {
  describe(`${client.id}, synced with trust`, () => {
    const user = syncedUser(client);

    test("the library's shell lines run", async () => {
      const config = ".config/prompthost/prompthost.toml";
      const text = readFileSync(join(user.home, config), "utf8");
      user.write(config, text.replace("[plugins.added]", '[plugins.added]\nnative = "trusted"'));
      await user.prompthost("sync", client.id);
      assertHolds(user.output, "trusted: added: act");
      for (const line of lines) {
        await user.run(client.headless(`/${line}`));
        assert(existsSync(join(user.project, "ran")), user.output);
        rmSync(join(user.project, "ran"));
      }
    });
  });
}
