// Records of the contract that several kinds of item share.

import {
  bytes,
  json,
  list,
  number,
  oneOf,
  optional,
  or,
  record,
  size,
  text,
  variant,
} from "./shapes.ts";

export type Role = "user" | "assistant";
export type Data = string | Uint8Array;
/** A JSON object, or its text, which clients get as `_meta`. */
export type Meta = Record<string, unknown> | string;

/** A picture that a client may show beside an item. */
export interface Icon {
  /** An `https:` or `data:` URI. */
  src: string;
  mimeType?: string;
  /** Such as `48x48` or `any`. */
  sizes?: readonly string[];
  theme?: "light" | "dark";
}

/** Hints on how a client should use an item. */
export interface Annotations {
  audience?: readonly Role[];
  /** From 0 (optional) to 1 (needed). */
  priority?: number;
  /** An ISO 8601 time. */
  lastModified?: string;
}

/** What a list shows of a prompt or resource. */
export interface Listed {
  name: string;
  title?: string;
  description?: string;
  icons?: readonly Icon[];
  meta?: Meta;
}

/** A resource as it is listed or linked. */
export interface ResourceInfo extends Listed {
  uri: string;
  mimeType?: string;
  /** Its length in bytes. */
  size?: number | bigint;
  annotations?: Annotations;
}

export type Body = { tag: "text"; val: string } | { tag: "blob"; val: Uint8Array };

export function body(data: Data): Body {
  return data instanceof Uint8Array ? { tag: "blob", val: data } : { tag: "text", val: data };
}

export const role = oneOf("user", "assistant");

export const annotations = optional(
  record({
    audience: or([], list(role)),
    priority: optional(number),
    lastModified: optional(text),
  }),
);

const icon = record({
  src: text,
  mimeType: optional(text),
  sizes: or([], list(text)),
  theme: optional(oneOf("light", "dark")),
});

export const listed = {
  name: text,
  title: optional(text),
  description: optional(text),
  icons: or([], list(icon)),
  meta: optional(json),
};

export const resourceInfo = record({
  ...listed,
  uri: text,
  mimeType: optional(text),
  size: optional(size),
  annotations,
});

export const contents = record({
  uri: text,
  mimeType: optional(text),
  body: variant("text or bytes", { text, blob: bytes }),
  meta: optional(json),
});
