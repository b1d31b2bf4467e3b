import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  CLIENTS,
  type Client,
  claudeCode,
  copilotCli,
  geminiCli,
  openCode,
  qwenCode,
} from "./clients.ts";
import { ACTIVE_TEXT, CODE, withoutZeroWidth } from "./inputs.ts";
import type { Step } from "./model.ts";
import { assertHolds, fetchAsTold, User } from "./user.ts";

const LONG = Array.from({ length: 5000 }, (_, step) => `Do step number ${step}.`).join("\n");

const library = {
  "long.md": LONG,
  "review.md": "OUR REVIEW<<$ARGUMENTS>>",
  "active.md": `---\ntemplate: jinja\n---\n{% raw %}${ACTIVE_TEXT}{% endraw %}{{ embed("data.txt") }}`,
  "data.txt": `EMBEDDED ${ACTIVE_TEXT}`,
  "report/SKILL.md": "---\nname: report\ndescription: Writes a report\n---\nRead style.md.",
  "report/style.md": "THE HOUSE STYLE",
};

const ONE_LINE = "def add(a, b): return a + b";

/** What is left of `CODE` when these clients have parsed the line, before we see it. */
const DAMAGED = new Map<Client, RegExp>([
  [geminiCli, /def load\(path\): # it's read once if path .* path\) #/],
  [qwenCode, /def load\(path\):\n # it's read once\n\tif path .*\n\n .* # --dry-run=no/],
]);

function getPrompt(name: string, values: Record<string, unknown> = {}): Step {
  return () => ({ tool: "get_prompt", input: { name, arguments: JSON.stringify(values) } });
}

/** By slash command where the client has them, and else by the tool. */
function mealPlan(client: Client, user: User): Promise<string> {
  if (client.slash === undefined) {
    return user.type(
      "Plan my week",
      getPrompt("weekly-meal-plan", { cuisine: "italiana", people: 4 }),
    );
  }
  return user.command("weekly-meal-plan italiana 4", ...(client === openCode ? [fetchAsTold] : []));
}

function assertWholePlan(received: string): void {
  assertHolds(received, "para 4 personas");
  assert.equal(new Set(received.match(/recipe:\/\/italiana\/\S+\?day=[^\s\]]+/g)).size, 21);
  assert.equal(received.match(/## Ingredientes/g)?.length, 21);
}

for (const client of CLIENTS) {
  describe(client.id, () => {
    const user = new User(client, { library });

    test("the model gets 21 recipes for four people, and our instructions", async () => {
      const received = await mealPlan(client, user);
      assertWholePlan(received);
      // It leaves out the instructions of servers that it does not know.
      if (client !== copilotCli) assertHolds(received, "find it with list_prompts");
    });

    test("the model gets a long prompt whole, or the way to the rest", async () => {
      const received = await (client.slash
        ? user.command("long")
        : user.type("Go", getPrompt("long")));
      assertHolds(received, client === copilotCli ? "Saved to: " : LONG);
    });

    test("nothing in a tool's result is run or read", async () => {
      const received = await user.type("Go", getPrompt("active"));
      assertHolds(received, "EMBEDDED @notes.txt first");
    });

    test("a skill leads the model to its files", async () => {
      const read: Step = (conversation) => {
        const uri = /style\.md: (skill:[\w/.]+)/.exec(conversation)?.[1];
        return { tool: "read_resource", input: { uri } };
      };
      const received = await (client.slash
        ? user.command("report", read)
        : user.type("Write the report", getPrompt("report"), read));
      assertHolds(received, "THE HOUSE STYLE");
    });

    if (client.slash === undefined) return;

    test("nothing in a prompt or what it embeds is run or read", async () => {
      const received = await user.command("active");
      const read = client === openCode ? withoutZeroWidth(received) : received;
      assert.equal(read.split(ACTIVE_TEXT).length, 3, received.slice(-3000));
    });

    const [summarize, writeTests] =
      client === openCode
        ? ["zong-jie-dai-ma", "sheng-cheng-ce-shi-de-ti-shi-ci-mo-ban"]
        : ["总结代码", "生成测试的提示词模板"];
    const steps = (): Step[] => (client === openCode ? [fetchAsTold] : []);

    for (const [words, language, mention] of [
      ["analyze-code python", "python", "python code"],
      [summarize, "javascript", "总结"],
      [`${summarize} python`, "python", "总结"],
      [`${writeTests} add`, "", "函数 add 编写"],
      [writeTests, "", "函数编写"],
    ] as const) {
      test(`${words} puts the code where the code goes`, async () => {
        const received = await user.command(`${words} ${ONE_LINE}`, ...steps());
        assertHolds(received, `\`\`\`${language}\n${ONE_LINE}\n\`\`\``, mention);
      });
    }

    test("several lines of code arrive as whole as the client leaves them", async () => {
      const received = await user.command(`analyze-code python ${CODE}`, ...steps());
      const fenced = /```python\n(.*?)\n```/s.exec(received)?.[1] ?? "";
      const damaged = DAMAGED.get(client);
      if (damaged) assert.match(fenced, damaged);
      else assert.equal(fenced, CODE);
    });

    test("a prompt named like one of the client's commands can be called", async () => {
      const name = client === qwenCode ? "prompthost.review" : "review";
      assertHolds(await user.command(`${name} this one`), "OUR REVIEW<<this one>>");
    });

    test("a wrong value is explained", async () => {
      if (client === openCode) {
        assertHolds(await user.command("weekly-meal-plan klingon", fetchAsTold), "one of");
      } else {
        assert.notEqual(
          await user.run(client.headless(`${client.slash}weekly-meal-plan klingon`)),
          0,
        );
        assertHolds(user.output, "one of");
      }
    });
  });

  describe(`${client.id} over HTTP, with a token`, () => {
    const user = new User(client, { http: true });

    test("the model gets the meal plan", async () => assertWholePlan(await mealPlan(client, user)));

    if (client !== claudeCode) return;

    test("after --remove the client has no server", async () => {
      await user.prompthost("connect", "--remove");
      await user.run(["claude", "mcp", "list"]);
      assert.match(user.output, /No MCP servers/);
    });
  });
}

describe("Qwen Code's own commands", () => {
  const user = new User(qwenCode);

  test("hide none of ours", async () => {
    const commands = async (): Promise<string[]> => {
      await user.run([...qwenCode.headless("Hello"), "-o", "stream-json"]);
      return JSON.parse(/"slash_commands":(\[.*?\])/.exec(user.output)?.[1] ?? "");
    };
    const taken = await commands();
    const ours = /^(critique|plan-meal|weekly-meal-plan|shopping-list|analyze-code|\P{ASCII}+)$/u;
    const own = taken.filter((name) => !ours.test(name));
    for (const name of own) user.write(`library/${name}.md`, "---\ndescription: Ours\n---\nOurs");
    await user.prompthost("validate");
    assert.equal((await commands()).length, taken.length + own.length);
  });
});
