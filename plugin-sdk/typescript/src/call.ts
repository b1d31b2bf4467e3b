// What is known of the call in progress. An instance serves one call, so one slot is enough.

/** What the host knows about the call. */
export interface Context {
  /** The admin's settings, as JSON text. */
  settings(): string;
  /** The URI by which clients know one of the plugin's resources. */
  publicUri(uri: string): string;
}

export const call: {
  context: Context;
  /** Made where the running item was declared, for an error whose own trace has no such line. */
  declaration?: Error;
} = {
  context: {
    settings() {
      throw new TypeError("settings are known only during a call; in a test, use testing.settings");
    },
    publicUri: (uri) => uri,
  },
};

const declarations = new WeakMap<object, Error>();

/** Notes the line that declares an item. */
export function declare<T extends object>(item: T): T {
  declarations.set(item, new Error());
  return item;
}

export function enter(item: object): void {
  call.declaration = declarations.get(item) ?? call.declaration;
}

/** The URI by which clients know one of the plugin's resources, for writing into text. */
export function publicUri(uri: string): string {
  return call.context.publicUri(uri.toWellFormed());
}
