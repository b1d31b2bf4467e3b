import { TextDecoder, TextEncoder } from "../encoding.ts";

Object.assign(globalThis, { TextDecoder, TextEncoder });
