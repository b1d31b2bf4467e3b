// Names the code that cannot work in a plugin, with the reason.

import { existsSync, globSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import type { Message } from "esbuild";
import { type LineTable, locator } from "../guest/trace.ts";

const FETCH = "make requests with `fetch`";
const NO_PROGRAMS = "a plugin runs no program and no thread";

/** What to do in place of one of Node's modules. */
const MODULES: Record<string, string> = {
  fs: 'read granted folders with `import { fs } from "prompthost"`',
  http: FETCH,
  https: FETCH,
  http2: FETCH,
  net: `a plugin has no sockets, so ${FETCH}`,
  tls: `a plugin has no sockets, so ${FETCH}`,
  child_process: `${NO_PROGRAMS}, but can ask git with \`import { git } from "prompthost"\``,
  worker_threads: NO_PROGRAMS,
  crypto: "use the global `crypto`",
  url: "use the global `URL`",
  timers: "use the global `setTimeout`",
  buffer: "use `Uint8Array`",
  process: "take values from settings",
};

/** Globals that other engines have. */
const GLOBALS: Record<string, string> = {
  Intl: "use a library that brings its own locale data",
  Temporal: "use `Date` or a library",
  process: "take values from settings",
  Buffer: "use `Uint8Array`, or set `globalThis.Buffer` from the npm package `buffer`",
  Blob: "use `Uint8Array`",
  FormData: "send `URLSearchParams` or JSON",
  WebAssembly: "use a library in plain JavaScript",
  WebSocket: FETCH,
  XMLHttpRequest: FETCH,
  document: "a plugin has no page",
};

/** The folder of the library that a file belongs to. */
function libraryOf(file: string): string | undefined {
  return /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
}

function nameOf(library: string): string {
  return `the library ${library.replace(/^.*node_modules\//, "")}`;
}

function isNative(library: string): boolean {
  if (globSync(["**/binding.gyp", "**/*.node"], { cwd: library }).length > 0) return true;
  // Add-ons in Rust keep their binaries in other packages.
  const manifest = `${library}/package.json`;
  return existsSync(manifest) && "napi" in JSON.parse(readFileSync(manifest, "utf8"));
}

/** The bundler's errors, with one for each library that cannot work. */
export function explained(errors: Message[]): string[] {
  const lines: string[] = [];
  const needs = new Map<string, Set<string>>();
  for (const { text, location } of errors) {
    const place = location ? `${location.file}:${location.line}` : "plugin.ts";
    const path = /^Could not resolve "(.*)"$/.exec(text)?.[1] ?? "";
    const module = path.replace(/^node:|\/.*/g, "");
    const library = libraryOf(place);
    if (library && (isBuiltin(path) || needs.has(library) || isNative(library))) {
      const modules = needs.get(library) ?? new Set();
      needs.set(library, isBuiltin(path) ? modules.add(module) : modules);
    } else if (isBuiltin(path)) {
      const fix = MODULES[module] ?? "use a library that runs in browsers";
      lines.push(`${place}: a plugin has none of Node's modules, such as ${path}; ${fix}`);
    } else if (/^[\w@]/.test(path)) {
      lines.push(`${place}: ${path} is not installed; install it with npm`);
    } else {
      lines.push(`${place}: ${text}`);
    }
  }
  for (const [library, modules] of needs) {
    const why = isNative(library)
      ? "it is a native add-on"
      : `it needs Node's own ${[...modules].join(", ")}`;
    lines.push(`${nameOf(library)} cannot work in a plugin: ${why}; use one that runs in browsers`);
  }
  return lines;
}

/** Has the bundler rename these globals, which tells them from text and from local names. */
export const MARKED_GLOBALS = Object.fromEntries(
  Object.keys(GLOBALS).map((name) => [name, `__absent_${name}`]),
);

/** Warnings about marked globals. Only a call can tell whether such a line is ever reached. */
export function absentGlobals(code: string, lines: LineTable): string[] {
  const locate = locator(lines);
  const warnings = new Map<string, string>();
  const tested = new Set<string>();
  for (const [row, text] of code.split("\n").entries()) {
    for (const { 1: test, 2: name = "", index } of text.matchAll(/(typeof )?__absent_(\w+)/g)) {
      const place = locate(row + 1, index + 1);
      if (!place) continue;
      const library = libraryOf(place.file);
      const key = `${library ?? place.file} ${name}`;
      // Code that asks whether a global is there can do without it. Of Intl, it asks about parts.
      if (test && name !== "Intl") tested.add(key);
      const at = `${place.file}:${place.line}`;
      const user = library ? `${nameOf(library)} (${at})` : at;
      const warning = `${user} uses ${name}, which a plugin lacks, and fails if it gets there`;
      if (!warnings.has(key)) warnings.set(key, `${warning}; ${GLOBALS[name]}`);
    }
  }
  return [...warnings].filter(([key]) => !tested.has(key)).map(([, warning]) => warning);
}
