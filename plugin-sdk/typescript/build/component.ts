// Runs the bundle's top level in QuickJS, and saves the engine's state as a component.

import { cp, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { componentize } from "componentize-qjs";
import { frames, printed } from "../guest/trace.ts";
import { borrowing, owning } from "./borrow.ts";
import type { Bundle } from "./bundle.ts";
import { Refusal } from "./refusal.ts";

const WIT = join(import.meta.dirname, "../wit");

/** The host takes an import of git as a want, and an export of skills as an offer. */
function world({ imports, hasSkills }: Bundle): string {
  return `
    package local:plugin;
    world component {
      include prompthost:plugin/${hasSkills ? "plugin-with-skills" : "plugin"}@1.0.0;
      ${imports.map((name) => `import ${name};`).join("\n")}
    }`;
}

export async function component(bundle: Bundle): Promise<Uint8Array> {
  await using wit = await mkdtempDisposable(join(tmpdir(), "prompthost-"));
  await cp(join(WIT, "wasi"), join(wit.path, "deps"), { recursive: true });
  const contract = await readFile(join(WIT, "plugin.wit"), "utf8");
  await writeFile(join(wit.path, "deps/plugin.wit"), owning(contract));
  await writeFile(join(wit.path, "world.wit"), world(bundle));
  try {
    const built = await componentize({
      witPath: wit.path,
      jsSource: bundle.code,
      sync: true,
      // A build takes a third less time with the smaller engine, and a call a sixth more.
      optSize: true,
    });
    return borrowing(built.component);
  } catch (error) {
    const thrown = /module evaluation: (?:Error: )?(.*?)(\n +at .*)?$/s.exec(
      (error as Error).message,
    );
    if (!thrown) throw error;
    const trace = frames(thrown[2], bundle.lines).map(printed);
    throw new Refusal([`the plugin's top level failed: ${thrown[1]}`, ...trace].join("\n"));
  }
}
