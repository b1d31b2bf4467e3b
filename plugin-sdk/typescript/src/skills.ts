// Skills, for MCP's Skills extension. A component offers skills if its bundle has this file.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Data, Meta } from "./contract.ts";
import type { Later } from "./later.ts";
import { type Resource, resource } from "./resources.ts";
import { conform, json, optional, record, text } from "./shapes.ts";
import { uri } from "./uri.ts";

interface Declared {
  name: string;
  description: string;
  /** The text of `SKILL.md` below its front matter. */
  instructions: string;
  /** More keys for the front matter. */
  frontMatter?: Record<string, unknown>;
  /** Other files, by their paths. A function makes its file on each read. */
  files?: Record<string, Data | (() => Later<Data>)>;
  meta?: Meta;
}

export interface Skill {
  manifest: {
    uri: string;
    frontMatter: string;
    files?: { uri: string; digest: string; size: bigint }[];
    meta?: string;
  };
  resources: Resource[];
}

const shape = record({ name: text, description: text, instructions: text, meta: optional(json) });

/** A skill, whose files are served below `skill://NAME/`. */
export function skill(declared: Declared): Skill {
  const { name, description, instructions, meta } = conform(shape, declared, "the skill");
  const front = { ...declared.frontMatter, name, description };
  // JSON is YAML, and so needs no other quoting.
  const lines = Object.entries(front).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  const all = { ...declared.files, "SKILL.md": `---\n${lines.join("")}---\n${instructions}` };
  const files = Object.entries<Data | (() => Later<Data>)>(all).map(([path, data]) => ({
    uri: uri`skill://${name}/${path.split("/")}`,
    name: `${name}/${path}`,
    mimeType: path.endsWith(".md") ? "text/markdown" : undefined,
    data,
  }));
  const isFixed = files.every(({ data }) => typeof data !== "function");
  return {
    manifest: {
      uri: uri`skill://${name}/SKILL.md`,
      frontMatter: json(front),
      files: isFixed ? files.map((file) => digested(file.uri, file.data as Data)) : undefined,
      meta,
    },
    resources: files.map(({ data, ...info }) =>
      resource({ ...info, run: () => (typeof data === "function" ? data() : data) }),
    ),
  };
}

function digested(uri: string, data: Data) {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  return { uri, digest: `sha256:${bytesToHex(sha256(bytes))}`, size: BigInt(bytes.length) };
}
