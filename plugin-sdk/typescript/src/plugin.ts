// Serves a declared plugin through the contract's interfaces.

import { type Pairs, parse, toOffer } from "./arguments.ts";
import { type Context, declare, enter } from "./call.ts";
import { all, allResources, describe, type Plugin } from "./description.ts";
import { Failure } from "./failure.ts";
import { after } from "./later.ts";
import { toReply } from "./messages.ts";
import { toPage, toReading } from "./resources.ts";

interface ReadRequest {
  uri: string;
  template?: string | null;
  variables: Pairs;
}

interface CompletionQuery {
  target: { tag: "prompt" | "template"; val: string };
  argument: string;
  typed: string;
  known: Pairs;
}

export type Exports = ReturnType<typeof plugin>;

/** The whole plugin, which `plugin.ts` exports by default. */
export function plugin(declared: Plugin) {
  declare(declared);
  const promptNamed = (name: string) => found(all(declared.prompts).find((it) => it.name === name));
  const resourceAt = (uri: string) => found(allResources(declared).find((it) => it.uri === uri));
  const manifests = () => all(declared.skills).map((skill) => skill.manifest);
  enter(declared);
  return {
    manifest: { describe: () => describe(declared) },
    prompts: {
      get(context: Context, name: string, given: Pairs) {
        const prompt = promptNamed(name);
        return after(prompt.run(parse(prompt.arguments, given), context), toReply);
      },
    },
    resources: {
      read(context: Context, { uri, template, variables }: ReadRequest) {
        const resource = resourceAt(template ?? uri);
        const read = resource.run(parse(resource.arguments, variables), context);
        return after(read, (data) => toReading(resource, uri, data));
      },
      listPage: (context: Context, cursor?: string | null) =>
        after(
          declared.list ? declared.list(cursor ?? undefined, context) : { resources: [] },
          toPage,
        ),
    },
    completions: {
      complete(context: Context, { target, argument, typed, known }: CompletionQuery) {
        const item = (target.tag === "prompt" ? promptNamed : resourceAt)(target.val);
        const complete = item.arguments?.[argument]?.complete ?? (() => []);
        return after(complete({ typed, known: Object.fromEntries(known) }, context), toOffer);
      },
    },
    skills: {
      listSkills: manifests,
      getSkill: (_: Context, uri: string) => found(manifests().find((it) => it.uri === uri)),
    },
  };
}

function found<T extends object>(item: T | undefined): T {
  if (!item) throw new Failure("not-found", "the plugin does not declare it");
  enter(item);
  return item;
}
