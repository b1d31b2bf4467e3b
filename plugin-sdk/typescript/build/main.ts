// Builds the project in the working directory: node .prompthost/build/main.ts OUT.wasm

import { writeFile } from "node:fs/promises";
import { Refusal } from "./refusal.ts";

/** The project may not have installed the SDK's packages, or not those of this version. */
async function tools() {
  try {
    return { ...(await import("./bundle.ts")), ...(await import("./component.ts")) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new Refusal(
      "the SDK's packages are not installed; run in the project's folder:\n  npm install",
    );
  }
}

try {
  const out = process.argv[2];
  if (!out) throw new Refusal("name the file to write, as in: main.ts OUT.wasm");
  const { bundle, component } = await tools();
  await writeFile(out, await component(await bundle()));
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
