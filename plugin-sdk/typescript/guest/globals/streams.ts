import { ReadableStream, TransformStream, WritableStream } from "web-streams-polyfill";

Object.assign(globalThis, { ReadableStream, TransformStream, WritableStream });
