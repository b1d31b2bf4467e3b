// Joins the plugin, its libraries and the web APIs that they mention into one module.

import { join, relative, resolve } from "node:path";
import * as esbuild from "esbuild";
import type { LineTable } from "../guest/trace.ts";
import { lineTable } from "./lines.ts";
import { printable, Refusal } from "./refusal.ts";
import { absentGlobals, explained, MARKED_GLOBALS } from "./unsupported.ts";

const SDK = resolve(import.meta.dirname, "..");
const SDK_IN_PROJECT = relative(".", SDK);

/** Each file of guest/globals, and the words that call for it. The rest would only take room. */
const GLOBALS = {
  regexp: /["'`][dgimsy]*v[dgimsy]*["'`]/,
  encoding: /\bText(En|De)coder\b/,
  // In code a space comes before it only after a keyword, unlike in a description.
  url: /((?<! )|\b(new|instanceof|typeof|extends|return) )\bURL\b|\bURLSearchParams\b/,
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
  const guest = (file: string) => JSON.stringify(join(SDK, "guest", file));
  const load = 'import * as plugin from "./plugin.ts";';
  const own = await joined(`${load} export { plugin };`, { define: MARKED_GLOBALS });
  for (const warning of absentGlobals(own.code, linesOf(own.map))) {
    console.error(`warning: ${printable(warning)}`);
  }

  const mentioned = Object.entries(GLOBALS).filter(([, words]) => words.test(own.code));
  const globals = ["base", "locale", ...mentioned.map(([name]) => name)];
  const entry = `
    ${globals.map((name) => `import ${guest(`globals/${name}.ts`)};`).join("\n")}
    import { serve } from ${guest("serve.ts")};
    ${load}
    __exports = serve(plugin);`;
  // See guest/promise.ts. An `await` can be turned into a `yield` only inside a function.
  const whole = await joined(entry, {
    banner: { js: "var __exports, __loaded = (async () => {" },
    footer: { js: "})();" },
    sourcemap: "inline",
  });
  const { code, map } = await esbuild
    .transform(whole.code, { ...OUTPUT, supported: { "async-await": false } })
    .catch(refuse);

  const lines = linesOf(map);
  const imports = whole.files.flatMap((file) => /^host:(.*)/.exec(file)?.[1] ?? []);
  return {
    code: `${code}
      ${imports.map((name) => `import ${variableFor(name)} from "${name}";`).join("\n")}
      var __lineTable = ${JSON.stringify(lines)};
      await __loaded;
      export const { manifest, prompts, resources, completions, skills } = __exports;`,
    lines,
    imports,
    hasSkills: whole.files.includes(`${SDK_IN_PROJECT}/src/skills.ts`),
  };
}

const OUTPUT = {
  target: "es2024",
  // The engine keeps each function's text. Names stay, for stack traces.
  minifyWhitespace: true,
  sourcemap: "external",
  sourcesContent: false,
  logLevel: "silent",
} satisfies esbuild.CommonOptions;

function variableFor(hostInterface: string): string {
  return `__${hostInterface.replace(/\W/g, "_")}`;
}

/** A function can hold no `import`, so the host's interfaces reach the bundle as variables. */
const hostInterfaces: esbuild.Plugin = {
  name: "host",
  setup(build) {
    build.onResolve({ filter: /^(wasi|prompthost):/ }, ({ path }) => ({ path, namespace: "host" }));
    build.onLoad({ filter: /./, namespace: "host" }, ({ path }) => ({
      contents: `export default ${variableFor(path)};`,
    }));
  },
};

/** The entry with all that it imports, and the files of which something is left. */
async function joined(entry: string, options: esbuild.BuildOptions) {
  const { outputFiles, metafile } = await esbuild
    .build({
      ...OUTPUT,
      ...options,
      stdin: { contents: entry, resolveDir: "." },
      outfile: "bundle.js",
      write: false,
      metafile: true,
      bundle: true,
      format: "esm",
      // A library's build for workers needs neither Node nor a page.
      platform: "browser",
      conditions: ["prompthost", "worker", "module"],
      plugins: [hostInterfaces],
      // See guest/globals/regexp.ts.
      supported: { "regexp-set-notation": false },
      define: { global: "globalThis", "process.env.NODE_ENV": '"production"', ...options.define },
    })
    .catch(refuse);
  const text = (end: string) => outputFiles.find((file) => file.path.endsWith(end))?.text ?? "";
  const inputs = Object.entries(metafile.outputs["bundle.js"]?.inputs ?? {});
  const files = inputs.filter(([, input]) => input.bytesInOutput > 0).map(([file]) => file);
  return { code: text(".js"), map: text(".js.map"), files };
}

/** What the build adds, beside the SDK's own files. A trace is of no help there. */
const ADDED = /^<stdin>|^host:|node_modules\/(core-js-pure|web-streams-polyfill)\//;

function linesOf(sourceMap: string): LineTable {
  const isOurs = (file: string) => ADDED.test(file) || file.startsWith(`${SDK_IN_PROJECT}/`);
  return lineTable(sourceMap, isOurs);
}

function refuse(failure: esbuild.BuildFailure): never {
  if (!failure.errors) throw failure;
  throw new Refusal(explained(failure.errors).join("\nerror: "));
}
