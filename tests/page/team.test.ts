// The page of a shared server: logins, groups and proxies.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  copied,
  follow,
  PUBLIC_HOST,
  press,
  region,
  results,
  sees,
  signIn,
  visit,
} from "./browser.ts";
import { CONFIG, Host, root, TEAM, tokenOf, tokenTable } from "./host.ts";

const PLUGINS = `${TEAM}[plugins.payroll]\nsource = "payroll"\nallow = ["finance"]\n`;
const PUBLIC = `http.allowed_hosts = ["${PUBLIC_HOST}"]\n`;
const FILES = {
  [CONFIG]: PUBLIC + tokenTable("sales") + tokenTable("finance") + PLUGINS,
  "team/pitch.md": "Pitch $ARGUMENTS",
  "payroll/salaries.md": "List the salaries",
};

test("a restricted plugin is absent for those outside its groups", async (t) => {
  const host = new Host(t, FILES);
  const page = await visit(t, await host.serve());
  await signIn(page, tokenOf("finance"));
  await follow(page, "salaries");
  await sees(page, "List the salaries");
  await press(page, "Sign out");

  await signIn(page, tokenOf("sales"));
  await sees(page, 'Unknown prompt "salaries"');
  await sees(page, /^1 prompt$/);
  await page.getByRole("searchbox").fill("salaries");
  await sees(page, "Nothing matches");
  await follow(page, "Plugins");
  await sees(region(page, "team"), "Ready");
  const content = await page.content();
  for (const text of ["payroll", "List the", host.home]) assert.ok(!content.includes(text), text);
  assert.deepEqual(await page.context().cookies(), []);
});

test("a canary shows to its groups under the same name, and to nobody else", async (t) => {
  const canary = '[plugins.team.canary]\nsource = "next"\nallow = ["sales"]\n';
  const files = { [CONFIG]: FILES[CONFIG] + canary, "next/pitch.md": "Charm $ARGUMENTS" };
  const host = new Host(t, { ...FILES, ...files });
  const url = await host.serve();
  for (const [group, text] of Object.entries({ sales: "Charm", finance: "Pitch" })) {
    const page = await visit(t, `${url}#prompt=pitch`);
    await signIn(page, tokenOf(group));
    await sees(region(page, "What it says"), text);
    await follow(page, "Plugins");
    await sees(page, "Ready");
    assert.equal(/canary/i.test(await page.content()), group === "sales");
  }
  const page = await visit(t, await host.ui("--no-open"));
  await follow(page, "Plugins");
  await sees(region(page, "team"), "1 prompt");
  await sees(region(page, "team (canary)"), "For the groups: sales");
});

test("the page says when its server is gone, and goes on when it is back", async (t) => {
  const host = new Host(t, { ...FILES, [CONFIG]: TEAM });
  const url = await host.serve();
  const page = await visit(t, `${url}#prompt=pitch`);
  await sees(region(page, "What it says"), "Pitch");
  await host.stop();
  await sees(page.getByRole("alert"), "The server cannot be reached");
  host.save("team/pitch.md", "Sell it");
  await host.serve(new URL(url).port);
  await sees(region(page, "What it says"), "Sell it");
  await page.getByText("cannot be reached").waitFor({ state: "hidden" });
});

test("a wrong token is explained, and a revoked one ends the visit", async (t) => {
  const host = new Host(t, FILES);
  const page = await visit(t, await host.serve());
  await signIn(page, "clé");
  await sees(page, "no spaces or accented letters");
  await signIn(page, "wrong");
  await sees(page, "The token was refused");
  await page.getByLabel("Stay signed in").check();
  await signIn(page, ` Bearer ${tokenOf("sales")} `);
  await results(page).waitFor();
  const second = await page.context().newPage();
  await second.goto(page.url());
  await results(second).waitFor();

  host.save(CONFIG, PUBLIC + tokenTable("finance") + PLUGINS);
  await second.getByLabel("Token").waitFor();
  assert.equal(await results(second).count(), 0);
});

test("over plain HTTP from another machine, it still gets and copies", async (t) => {
  const url = (await new Host(t, FILES).serve()).replace("127.0.0.1", PUBLIC_HOST);
  const page = await visit(t, `${url}#prompt=pitch`);
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await signIn(page, tokenOf("sales"));
  await page.getByLabel("Your text").fill("owls");
  await press(page, "Show result");
  await press(page, "Copy");
  await sees(page, "Copied");
  await page.getByRole("searchbox").press("Control+V");
  assert.equal(await page.getByRole("searchbox").inputValue(), "Pitch owls");

  await follow(page, "Connect");
  await page.getByLabel("Codex").check();
  await sees(page, `url = "${url}mcp"`);
  await sees(page, 'bearer_token_env_var = "PROMPTHOST_TOKEN"');
  await sees(page, "~/.codex/config.toml");
});

test("behind the shipped nginx config, on two replicas, a proxy's login is enough", async (t) => {
  const host = new Host(t, { ...FILES, [CONFIG]: `${PUBLIC}auth.proxy = true\n${PLUGINS}` });
  const [first, second] = [new URL(await host.serve()), new URL(await host.serve())];
  const site = readFileSync(join(root, "docs/deploy/nginx.conf"), "utf8")
    .replace("127.0.0.1:8081", first.host)
    .replace("127.0.0.1:8082", second.host)
    .replace("443 ssl", "127.0.0.1:8443 ssl")
    .replaceAll(/\/etc\/ssl\/\S+;/g, "site.pem;");
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${kind};`)
    .join("");
  const main = "daemon off; master_process off; user root; pid nginx.pid; events {}";
  host.save("nginx.conf", `${main} http { access_log off; ${folders}\n${site} }`);
  const certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout - -out -";
  host.save("site.pem", String(execFileSync("openssl", certificate.split(" "), { stdio: "pipe" })));
  const nginx = spawn("nginx", ["-e", "stderr", "-p", host.home, "-c", "nginx.conf"], {
    stdio: "inherit",
  });
  t.after(() => nginx.kill("SIGKILL"));
  while (!existsSync(join(host.home, "nginx.pid"))) {
    assert.equal(nginx.exitCode, null);
    await sleep(20);
  }

  const url = `https://${PUBLIC_HOST}:8443/`;
  const page = await visit(t, url, { ignoreHTTPSErrors: true });
  await results(page).click();
  await press(page, "Show result");
  host.save("team/pitch.md", "Sell it");
  await sees(region(page, "Result"), "Sell it");
  await follow(page, "Connect");
  await sees(page, "Run this in a terminal");
  await press(page, "Copy");
  assert.ok((await copied(page)).endsWith(`--transport http prompthost ${url}mcp`));
});
