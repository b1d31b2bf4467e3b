// Writes the README's picture: tests/page/run screenshot.ts

import { join } from "node:path";
import { test } from "node:test";
import { follow, press, region, visit } from "./browser.ts";
import { CONFIG, Host, root } from "./host.ts";

test("docs/page.png", async (t) => {
  const config = ["code-assist", "git", "workspace"]
    .map((name) => `[plugins.${name}]\nsource = "builtin:${name}"\n`)
    .join("");
  const url = await new Host(t, { [CONFIG]: config }).serve();
  const page = await visit(t, url, { viewport: { width: 1200, height: 880 } });
  await follow(page, "Analyze code");
  await page.getByLabel("Language").fill("python");
  await page
    .getByRole("textbox", { name: "Code" })
    .fill("def mean(values):\n    return sum(values) / len(values)");
  await press(page, "Show result");
  await region(page, "Result").waitFor();
  await page.getByRole("heading", { name: "Analyze code" }).scrollIntoViewIfNeeded();
  await page.screenshot({ path: join(root, "docs/page.png") });
});
