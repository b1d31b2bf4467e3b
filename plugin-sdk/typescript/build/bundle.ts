// Joins the plugin, its libraries and the web APIs that they mention into one module.

import { join, relative, resolve } from "node:path";
import * as esbuild from "esbuild";
import type { LineTable } from "../guest/trace.ts";
import { lineTable } from "./lines.ts";
import { printable, Refusal } from "./refusal.ts";
import { absentGlobals, explained, MARKED_GLOBALS } from "./unsupported.ts";

const SDK = resolve(import.meta.dirname, "..");

/** Each file of guest/globals, and the words that call for it. The rest would only take room. */
const GLOBALS = {
  encoding: /\bText(En|De)coder\b/,
  url: /\bURL(SearchParams)?\b/,
  clone: /\bstructuredClone\b/,
  timers: /\b(set|clear)(Timeout|Interval)\b/,
  events: /\b(Abort(Controller|Signal)|EventTarget)\b/,
  streams: /\b(Readable|Writable|Transform)Stream\b|^(?=.*\bfetch\b).*\.body\b/s,
  fetch: /\b(fetch|Headers|Request|Response)\b/,
  random: /\brandom\b/,
  crypto: /\bcrypto\b/,
  digest: /\bsubtle\b/,
};

export interface Bundle {
  code: string;
  lines: LineTable;
  /** The host's interfaces that it uses. */
  imports: string[];
  hasSkills: boolean;
}

export async function bundle(): Promise<Bundle> {
  const own = await run(
    'import * as plugin from "./plugin.ts"; export { plugin };',
    MARKED_GLOBALS,
  );
  for (const warning of absentGlobals(own.code, own.lines)) {
    console.error(`warning: ${printable(warning)}`);
  }
  const mentioned = Object.entries(GLOBALS).filter(([, words]) => words.test(own.code));
  const globals = ["base", "locale", ...mentioned.map(([name]) => name)];
  const guest = (file: string) => JSON.stringify(join(SDK, "guest", file));
  const whole = await run(`
    ${globals.map((name) => `import ${guest(`globals/${name}.ts`)};`).join("\n")}
    import { serve } from ${guest("serve.ts")};
    import * as plugin from "./plugin.ts";
    export const { manifest, prompts, resources, completions, skills } = serve(plugin);
  `);
  return { ...whole, code: `${whole.code}\nvar __lineTable = ${JSON.stringify(whole.lines)};` };
}

async function run(entry: string, define: Record<string, string> = {}): Promise<Bundle> {
  const options = {
    stdin: { contents: entry, resolveDir: "." },
    outfile: "bundle.js",
    write: false,
    bundle: true,
    format: "esm",
    // A library's build for workers needs neither Node nor a page.
    platform: "browser",
    conditions: ["prompthost", "worker", "module"],
    external: ["prompthost:*", "wasi:*"],
    define: { global: "globalThis", "process.env.NODE_ENV": '"production"', ...define },
    target: "es2024",
    // See guest/promise.ts.
    supported: { "async-await": false, "async-generator": false, "top-level-await": true },
    // The engine keeps each function's text. Names stay, for stack traces.
    minifyWhitespace: true,
    legalComments: "eof",
    sourcemap: "external",
    sourcesContent: false,
    metafile: true,
    logLevel: "silent",
  } satisfies esbuild.BuildOptions;
  const { outputFiles, metafile } = await esbuild.build(options).catch(refuse);
  const text = (end: string) => outputFiles.find((file) => file.path.endsWith(end))?.text ?? "";
  const { imports = [], inputs = {} } = metafile.outputs["bundle.js"] ?? {};
  const sdk = relative(".", SDK);
  return {
    code: text(".js"),
    lines: lineTable(text(".js.map"), (file) => file === "<stdin>" || file.startsWith(`${sdk}/`)),
    imports: [
      ...new Set(imports.map((it) => it.path).filter((it) => /^(wasi|prompthost):/.test(it))),
    ],
    hasSkills: Boolean(inputs[`${sdk}/src/skills.ts`]?.bytesInOutput),
  };
}

function refuse(failure: esbuild.BuildFailure): never {
  if (!failure.errors) throw failure;
  throw new Refusal([...new Set(failure.errors.map(explained))].join("\nerror: "));
}
