// Other people's tools for skills: the `skills` installer, and the Inspector's verification.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { Host, npmProgram, TRANSPORTS } from "./host.ts";

const skill = (name: string): string =>
  `---\nname: ${name}\ndescription: Does ${name}.\nallowed-tools: Bash\n---\nSee !\`id\`.\n`;

const FILES = {
  ".config/prompthost/prompthost.toml": 'plugins.team = { source = "~/library", layout = "auto" }',
  "library/skills/plain/SKILL.md": skill("plain"),
  "library/skills/forms/SKILL.md": skill("forms"),
  "library/skills/forms/scripts/fill.py": "print('filled')\n",
};

function hostWithSkills(t: TestContext): Host {
  const host = new Host(t);
  for (const [path, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(host.home, path)), { recursive: true });
    writeFileSync(join(host.home, path), text);
  }
  return host;
}

async function run(host: Host, program: string, line: string[]): Promise<string> {
  const options = { cwd: host.home, env: { ...host.env, DISABLE_TELEMETRY: "1" } };
  const { stdout, stderr } = await promisify(execFile)(npmProgram(program), line, options);
  return stdout + stderr;
}

test("`skills add` installs inert skills, with their files", async (t) => {
  const host = hostWithSkills(t);
  const { origin } = new URL(await host.serveHttp());
  await run(host, "skills", ["add", origin, ..."--skill * --agent claude-code -g -y".split(" ")]);

  const read = (path: string) => readFileSync(join(host.home, ".claude/skills", path), "utf8");
  assert.equal(read("forms/scripts/fill.py"), "print('filled')\n");
  for (const name of ["plain", "forms"]) {
    assert.match(read(`${name}/SKILL.md`), new RegExp(`Does ${name}`));
    assert.doesNotMatch(read(`${name}/SKILL.md`), /Bash|!`/);
  }
});

for (const transport of TRANSPORTS) {
  test(`Inspector, ${transport}: verifies the Skills extension`, async (t) => {
    const host = hostWithSkills(t);
    const line = ["--cli", ...(await host.target(transport))];
    line.push(..."--method skills/list --verify --require-digests".split(" "));
    if (transport === "stdio") line.push("-e", `PROMPTHOST_CACHE=${host.env.PROMPTHOST_CACHE}`);
    const output = await run(host, "mcp-inspector", line);
    assert.match(output, /Verified 2 skills and 3 files/);
  });
}
