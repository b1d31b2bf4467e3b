// What a prompt answers.

import type { Annotations, Body, Data, Meta, ResourceInfo, Role } from "./contract.ts";
import { annotations, body, contents, resourceInfo, role } from "./contract.ts";
import { bytes, conform, flag, json, list, optional, record, text, variant } from "./shapes.ts";

/** What one message says. The functions below make it. */
export type Content =
  | { tag: "text"; val: string }
  | { tag: "image" | "audio"; val: { data: Uint8Array; mimeType: string } }
  | { tag: "inline"; val: { uri: string; mimeType?: string; body: Body; meta?: Meta } }
  | { tag: "link"; val: ResourceInfo }
  | { tag: "embed"; val: { uri: string; optional: boolean } };

interface Hints {
  annotations?: Annotations;
  meta?: Meta;
}

interface Turn extends Hints {
  role: Role;
  content: Content;
}

/** Text or other content from the user, or a whole message. */
export type Message = string | Content | Turn;

/** Messages, with a description that replaces the listed one in this answer. */
export interface Rendering {
  messages: readonly Message[];
  description?: string;
  meta?: Meta;
}

export interface Question {
  message: string;
  arguments: string[];
}

export type Reply = Message | readonly Message[] | Rendering | Question;

/** A message from the person. Plain text or content is one too. */
export function user(said: string | Content, hints?: Hints): Turn {
  const content: Content = typeof said === "string" ? { tag: "text", val: said } : said;
  return { ...hints, role: "user", content };
}

/** A message from the model. */
export function assistant(said: string | Content, hints?: Hints): Turn {
  return { ...user(said, hints), role: "assistant" };
}

/** A resource that the host reads into the prompt. If it is optional, a failed read leaves a note. */
export function embed(uri: string, optional = false): Content {
  return { tag: "embed", val: { uri, optional } };
}

/** A resource whose data the prompt already has. */
export function inline(uri: string, data: Data, mimeType?: string): Content {
  return { tag: "inline", val: { uri, mimeType, body: body(data) } };
}

/** A resource that the client may choose to read. */
export function link(resource: ResourceInfo): Content {
  return { tag: "link", val: resource };
}

export function image(data: Uint8Array, mimeType: string): Content {
  return { tag: "image", val: { data, mimeType } };
}

export function audio(data: Uint8Array, mimeType: string): Content {
  return { tag: "audio", val: { data, mimeType } };
}

/** Asks the user for `onDemand` arguments. The prompt then runs again, with the answers. */
export function ask(message: string, ...names: string[]): Question {
  return { message, arguments: names };
}

const media = record({ data: bytes, mimeType: text });

const content = variant("text, or content such as embed(uri)", {
  text,
  image: media,
  audio: media,
  inline: contents,
  link: resourceInfo,
  embed: record({ uri: text, optional: flag }),
});

const turn = record({ role, content, annotations, meta: optional(json) });

function message(said: unknown) {
  if (has(said, "role")) return turn(said);
  const isText = typeof said === "string";
  return { role: "user", content: isText ? { tag: "text", val: text(said) } : content(said) };
}

function has(value: unknown, key: string): boolean {
  return typeof value === "object" && value !== null && key in value;
}

const messages = list(message);
const rendering = record({ messages, description: optional(text), meta: optional(json) });
const question = record({ message: text, arguments: list(text) });

function reply(said: unknown) {
  if (has(said, "arguments")) return { tag: "ask", val: question(said) };
  if (has(said, "messages")) return { tag: "done", val: rendering(said) };
  return { tag: "done", val: { messages: Array.isArray(said) ? messages(said) : [message(said)] } };
}

export function toReply(said: Reply) {
  return conform(reply, said, "the prompt's answer");
}
