import { type Arguments, describeArguments, type Values } from "./arguments.ts";
import { type Context, declare, enter } from "./call.ts";
import type { Data, Meta, ResourceInfo } from "./contract.ts";
import { body, contents, resourceInfo } from "./contract.ts";
import type { Later } from "./later.ts";
import { conform, list, optional, or, record, size, text } from "./shapes.ts";

interface Caching {
  /** For how many milliseconds a read may be reused. */
  ttlMs?: number;
  /** Whether callers may share a read. */
  public?: boolean;
}

/** One part of a read. Its URI and MIME type are the resource's, unless it has its own. */
interface Part {
  data: Data;
  uri?: string;
  mimeType?: string;
  meta?: Meta;
}

/** A read with several parts, or with caching of its own. */
export interface Reading extends Caching {
  contents: readonly Part[];
}

/** A resource or, if its URI has variables, an RFC 6570 template. */
export interface Resource<A = Arguments, R = Later<Data | Reading>> extends ResourceInfo, Caching {
  arguments?: A;
  /** A test may leave the context out. */
  run(values: Values<A>, context?: Context): R;
}

/** A resource, whatever its variables are. */
export interface AnyResource extends Omit<Resource, "run"> {
  run(values: never, context?: Context): Later<Data | Reading>;
}

/** Part of a list of resources, each of which matches one of the plugin's templates. */
export interface Page {
  resources: readonly ResourceInfo[];
  /** Where the next page starts; absent on the last. */
  nextCursor?: string;
}

export function resource<const A extends Arguments, R extends Later<Data | Reading>>(
  declared: Resource<A, R>,
): Resource<A, R> {
  return declare(declared);
}

export function describeResources(declared: readonly AnyResource[]) {
  const [resources, templates]: [object[], object[]] = [[], []];
  for (const each of declared) {
    enter(each);
    const info = conform(resourceInfo, each, "the resource");
    const variables = describeArguments(each.arguments);
    if (info.uri.includes("{")) templates.push({ ...info, uriTemplate: info.uri, variables });
    else resources.push(info);
  }
  return { resources, templates };
}

const reading = record({ contents: list(contents), ttlMs: or(0n, size) });

export function toReading(declared: Caching, uri: string, read: Data | Reading) {
  const isWhole = Array.isArray((read as Reading | undefined)?.contents);
  const whole = isWhole ? (read as Reading) : { contents: [{ data: read as Data }] };
  const parts = whole.contents.map((it) => ({ ...it, uri: it.uri ?? uri, body: body(it.data) }));
  const ttlMs = whole.ttlMs ?? declared.ttlMs;
  return {
    ...conform(reading, { contents: parts, ttlMs }, "the resource's answer"),
    scope: (whole.public ?? declared.public) ? "public" : "private",
  };
}

const page = record({ resources: list(resourceInfo), nextCursor: optional(text) });

export function toPage(listed: Page) {
  return conform(page, listed, "the page");
}
