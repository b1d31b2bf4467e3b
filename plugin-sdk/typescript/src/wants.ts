import { conform, list, record, text, variant } from "./shapes.ts";

interface HttpAccess {
  /** Methods beyond GET and HEAD. */
  methods: readonly string[];
  /** Headers, such as `Authorization`, that the admin should have the host add. */
  headers: readonly string[];
}

/** A request to the admin. A plugin gets what is both wanted and granted. */
export interface Want {
  capability:
    | { tag: "dir" | "embeds"; val: string }
    | { tag: "http"; val: HttpAccess & { url: string } };
  reason: string;
}

export const want = {
  /** A read-only folder, seen at `/NAME`. */
  dir: (name: string, reason: string): Want => ({ capability: { tag: "dir", val: name }, reason }),

  /** Requests below a URL, or with `*` wherever the admin allows. */
  http: (url: string, reason: string, access?: Partial<HttpAccess>): Want => ({
    capability: { tag: "http", val: { url, methods: [], headers: [], ...access } },
    reason,
  }),

  /** Embedding another plugin's resources, or with `*` whichever the admin allows. */
  embeds: (plugin: string, reason: string): Want => ({
    capability: { tag: "embeds", val: plugin },
    reason,
  }),
};

const http = record({ url: text, methods: list(text), headers: list(text) });
const capability = variant("what want.dir, want.http or want.embeds gives", {
  dir: text,
  http,
  embeds: text,
});
const wants = list(record({ capability, reason: text }));

export function describeWants(declared: readonly Want[]) {
  return conform(wants, declared, "the wants");
}
