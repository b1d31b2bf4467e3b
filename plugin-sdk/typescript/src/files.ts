// What `fs` needs of the host, or of its stand-in.

export type Kind = "file" | "dir" | "symlink" | "other";

export interface Entry {
  name: string;
  kind: Kind;
}

export interface Metadata {
  kind: Kind;
  /** Its length in bytes. */
  size: number;
  modified?: Date;
}

/** A granted folder. Paths start at it. */
export interface Folder {
  /** Up to `length` bytes; fewer only at the end of the file. */
  read(path: string, offset: number, length: number): Uint8Array;
  stat(path: string): Metadata;
  entries(path: string): Entry[];
  readLink(path: string): string;
  /** WASI's name for an error that one of the above threw. */
  codeOf(error: unknown): string | undefined;
}

/** `no-project` is a grant of the current project where there is none, as over HTTP. */
export type Grant = "not-granted" | "no-project" | "granted";
