// UTF-8, by way of the engine's URI functions: they are native code, and a loop here is not.

/** The most arguments to pass at once. */
const CHUNK = 16384;

/** One character for each byte. */
export function toLatin1(bytes: Uint8Array): string {
  const pieces: string[] = [];
  for (let start = 0; start < bytes.length; start += CHUNK) {
    pieces.push(Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + CHUNK)));
  }
  return pieces.join("");
}

export function fromLatin1(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.fromBase64(btoa(text));
}

export function bytesOf(source: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(source)) return new Uint8Array(source);
  return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
}

export function joined(chunks: Uint8Array[]): Uint8Array {
  if (chunks.length === 1) return chunks[0] as Uint8Array;
  const all = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array<ArrayBuffer> {
    return fromLatin1(unescape(encodeURIComponent(String(text).toWellFormed())));
  }

  encodeInto(text: string, into: Uint8Array): { read: number; written: number } {
    const bytes = this.encode(text);
    let written = Math.min(bytes.length, into.length);
    while (((bytes[written] ?? 0) & 0xc0) === 0x80) written--;
    into.set(bytes.subarray(0, written));
    return {
      read: decodeURIComponent(escape(toLatin1(bytes.subarray(0, written)))).length,
      written,
    };
  }
}

/** A character beyond ASCII, or as much of one as is right. */
const SEQUENCE = new RegExp(
  [
    /[\xc2-\xdf][\x80-\xbf]/,
    /(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]?/,
    /(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{0,2}/,
    /[\x80-\xff]/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);
const UNFINISHED = /(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})$/;

function strictly(latin1: string): string | undefined {
  try {
    return decodeURIComponent(escape(latin1));
  } catch (error) {
    if (error instanceof URIError) return undefined;
    throw error;
  }
}

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held = "";
  #isAtStart = true;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(label.trim())) throw new RangeError(`only UTF-8 is known, not ${label}`);
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(source: ArrayBufferLike | ArrayBufferView = new Uint8Array(), { stream = false } = {}) {
    const all = this.#held + toLatin1(bytesOf(source));
    this.#held = (stream && UNFINISHED.exec(all.slice(-3))?.[0]) || "";
    const whole = all.slice(0, all.length - this.#held.length);
    let text = strictly(whole);
    if (text === undefined && this.fatal) throw new TypeError("the data is not UTF-8");
    text ??= whole.replace(SEQUENCE, (sequence) => strictly(sequence) ?? "\ufffd");
    const hasMark = this.#isAtStart && !this.ignoreBOM && text.startsWith("\ufeff");
    this.#isAtStart = !stream || (this.#isAtStart && text === "");
    return hasMark ? text.slice(1) : text;
  }
}
