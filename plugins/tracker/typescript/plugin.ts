import slugify from "@sindresorhus/slugify";
import * as sdk from "prompthost";
import { ask, embed, Failure, fs, http, uri, url, want } from "prompthost";

type Ticket = { key: string; title: string; hours?: number };
type Tickets = { tickets: Ticket[]; more?: boolean };

const config = sdk.settings({
  api_url: { description: "The tracker's API.", default: "https://tracker.example.com/api" },
});
const fetchTicket = (key: string) => http.json<Ticket>(url`${config().api_url}/tickets/${key}`);

async function keys({ typed }: sdk.Query) {
  const word = typed.match(/\S+/)?.[0] ?? "";
  const found = await http.json<Tickets>(url`${config().api_url}/search?q=${word}`);
  return found.tickets.map((it) => it.key);
}

const ticket = sdk.resource({
  uri: "ticket://{key}",
  name: "ticket",
  description: "One ticket.",
  mimeType: "text/markdown",
  ttlMs: 30_000,
  arguments: { key: { complete: keys } },
  run: ({ key }) => fetchTicket(key).then((it) => `# ${it.key}: ${it.title}`),
});

const people = { kind: "integer", default: 1, minimum: 1, maximum: 20 } as const;
const triage = sdk.prompt({
  name: "triage",
  description: "Plan the work on a ticket.",
  arguments: { key: { complete: keys }, people, team: { onDemand: true } },
  async run({ key, people, team }) {
    if (!team) return ask("Which team takes it?", "team");
    const { title, hours = 0 } = await fetchTicket(key);
    const plan = `at ${Math.floor(hours / people)} hours each, on the branch ${slugify(title)}`;
    const guide = fs.readText("/guides/triage.md");
    return [`Plan this for ${team}, ${plan}.\n${guide}`, embed(uri`ticket://${key}`)];
  },
});

export default sdk.plugin({
  name: "tracker",
  version: "0.1.0",
  description: "Puts the tickets of an issue tracker into prompts.",
  settings: config,
  wants: () => [want.dir("guides", "To read them."), want.http(config().api_url, "For tickets.")],
  prompts: [triage],
  resources: [ticket],
  async list(cursor = "1") {
    if (!/^\d{1,5}$/.test(cursor)) throw new Failure("invalid-argument", "that is no page");
    const found = await http.json<Tickets>(url`${config().api_url}/tickets?page=${cursor}`);
    const resources = found.tickets.map((it) => ({ uri: uri`ticket://${it.key}`, name: it.title }));
    return { resources, nextCursor: found.more ? String(Number(cursor) + 1) : undefined };
  },
});
