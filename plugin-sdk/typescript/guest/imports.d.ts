// The parts of the host's interfaces that the SDK uses, as the engine's bindings give them.

declare module "prompthost:plugin/log@1.0.0" {
  export type Level = "debug" | "info" | "warn" | "error";
  const log: { write(level: Level, message: string): void };
  export default log;
}

declare module "prompthost:plugin/folders@1.0.0" {
  const folders: { stateOf(name: string): "not-granted" | "no-project" | "granted" };
  export default folders;
}

declare module "prompthost:plugin/git@1.0.0" {
  type Query<T> = (folder: string, ...rest: never[]) => T;
  const git: {
    getStatus: Query<import("../src/repository.ts").Status>;
    getDiff: Query<import("../src/repository.ts").Diff>;
    getLog: Query<import("../src/repository.ts").Commit[]>;
    getCommit: Query<import("../src/repository.ts").Commit>;
    resolve: Query<string>;
    currentBranch: Query<string | null>;
    branches: Query<string[]>;
  };
  export default git;
}

declare module "wasi:io/poll@0.2.12" {
  export interface Pollable extends Disposable {
    block(): void;
  }
  const io: { poll(all: Pollable[]): number[] };
  export default io;
}

declare module "wasi:clocks/monotonic-clock@0.2.12" {
  import type { Pollable } from "wasi:io/poll@0.2.12";

  const clock: { now(): bigint; subscribeDuration(nanoseconds: bigint): Pollable };
  export default clock;
}

declare module "wasi:random/random@0.2.12" {
  const random: { getRandomU64(): bigint; getRandomBytes(length: bigint): Uint8Array };
  export default random;
}

declare module "wasi:filesystem/types@0.2.12" {
  type Flags = Record<string, boolean>;
  interface Stat {
    type: string;
    size: bigint;
    dataModificationTimestamp: { seconds: bigint; nanoseconds: number } | null;
  }
  export interface Descriptor extends Disposable {
    openAt(pathFlags: Flags, path: string, openFlags: Flags, flags: Flags): Descriptor;
    read(length: bigint, offset: bigint): [Uint8Array, boolean];
    statAt(pathFlags: Flags, path: string): Stat;
    readlinkAt(path: string): string;
    readDirectory(): Disposable & { readDirectoryEntry(): { type: string; name: string } | null };
  }
}

declare module "wasi:filesystem/preopens@0.2.12" {
  import type { Descriptor } from "wasi:filesystem/types@0.2.12";

  const preopens: { getDirectories(): [Descriptor, string][] };
  export default preopens;
}

declare module "wasi:http/types@0.2.12" {
  import type { Pollable } from "wasi:io/poll@0.2.12";
  export interface ErrorCode {
    tag: string;
    val?: unknown;
  }
  interface Fields extends Disposable {
    entries(): [string, Uint8Array][];
  }
  interface OutgoingBody {
    write(): Disposable & { blockingWriteAndFlush(bytes: Uint8Array): void };
  }
  export interface OutgoingRequest {
    setMethod(method: { tag: "other"; val: string }): void;
    setScheme(scheme: { tag: string }): void;
    setAuthority(authority: string): void;
    setPathWithQuery(path: string): void;
    body(): OutgoingBody;
  }
  interface InputStream extends Disposable {
    read(length: bigint): Uint8Array;
    subscribe(): Pollable;
  }
  export interface IncomingResponse extends Disposable {
    status(): number;
    headers(): Fields;
    consume(): Disposable & { stream(): InputStream };
  }
  export interface FutureResponse extends Disposable {
    subscribe(): Pollable;
    get(): { val: { tag: "ok"; val: IncomingResponse } | { tag: "err"; val: ErrorCode } };
  }
  const http: {
    Fields: { fromList(entries: (readonly [string, Uint8Array])[]): Fields };
    OutgoingRequest: new (headers: Fields) => OutgoingRequest;
    OutgoingBody: { finish(body: OutgoingBody, trailers: null): void };
    httpErrorCode(error: object): ErrorCode | null;
  };
  export default http;
}

declare module "wasi:http/outgoing-handler@0.2.12" {
  import type { FutureResponse, OutgoingRequest } from "wasi:http/types@0.2.12";

  const handler: { handle(request: OutgoingRequest, options: null): FutureResponse };
  export default handler;
}

declare module "core-js-pure/*";
