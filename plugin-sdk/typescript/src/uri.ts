// URIs and URLs whose values stay values.

import { Failure } from "./failure.ts";

type Scalar = string | number | bigint | boolean;
/** An array stands for the segments of a path. */
type Value = Scalar | readonly Scalar[];

function encode(value: Value): string {
  if (Array.isArray(value)) return value.map(encode).join("/");
  // RFC 6570 reserves these too.
  return encodeURIComponent(String(value).toWellFormed()).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** A tag for template literals that percent-encodes each value. */
export function uri(parts: TemplateStringsArray, ...values: Value[]): string {
  return String.raw({ raw: parts }, ...values.map(encode));
}

/**
 * Like `uri`, for a request. A value at the very start is the base URL, and is not encoded.
 * No other value can lead the request to another path.
 */
export function url(parts: TemplateStringsArray, ...values: Value[]): string {
  let text = parts[0] as string;
  for (const [index, value] of values.entries()) {
    const isBase = text === "" && index === 0;
    const added = isBase ? String(value).replace(/\/$/, "") : encode(value);
    if (!isBase && !text.includes("?") && /(^|\/)\.\.?(\/|$)/.test(added)) {
      throw new Failure("invalid-argument", '"." and ".." are not allowed in the path of a URL');
    }
    text += added + parts[index + 1];
  }
  return text;
}
