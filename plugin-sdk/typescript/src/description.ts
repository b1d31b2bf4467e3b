// A plugin as its author declares it, and as the host lists it.

import { type Context, enter } from "./call.ts";
import type { Later } from "./later.ts";
import { type AnyPrompt, describePrompt } from "./prompts.ts";
import { type AnyResource, describeResources, type Page } from "./resources.ts";
import { type Declared, describeSettings } from "./settings.ts";
import { conform, record, text } from "./shapes.ts";
import type { Skill } from "./skills.ts";
import { describeWants, type Want } from "./wants.ts";

/** A list, or a function that computes it from the settings. */
type Computed<T> = readonly T[] | (() => readonly T[]);

export interface Plugin {
  name: string;
  version: string;
  description: string;
  prompts?: Computed<AnyPrompt>;
  resources?: Computed<AnyResource>;
  skills?: Computed<Skill>;
  wants?: Computed<Want>;
  /** What `settings` gave, or the rules alone. */
  settings?: ((() => unknown) & { declared: Declared }) | Declared;
  /** Lists resources that come and go. The cursor comes from a client, so check it. */
  list?(cursor: string | undefined, context: Context): Later<Page>;
}

export function all<T>(items: Computed<T> = []): readonly T[] {
  return typeof items === "function" ? items() : items;
}

export function allResources({ resources, skills }: Plugin): readonly AnyResource[] {
  return all(resources).concat(...all(skills).map((skill) => skill.resources));
}

const identity = record({ name: text, version: text, description: text });

export function describe(declared: Plugin) {
  enter(declared);
  const { settings = {} } = declared;
  return {
    ...conform(identity, declared, "the plugin"),
    settings: describeSettings(typeof settings === "function" ? settings.declared : settings),
    wants: describeWants(all(declared.wants)),
    prompts: all(declared.prompts).map(describePrompt),
    ...describeResources(allResources(declared)),
    listsResources: declared.list !== undefined,
  };
}
