from dataclasses import dataclass
from typing import Annotated

from prompthost import Arg, Ask, Embed, Error, Link, Page, Plugin, Query, Want, files, http, uri
from slugify import slugify


@dataclass
class Settings:
    api_url: Annotated[str, Arg("The root of the API.")] = "https://tracker.example.com/api"


guides = Want("dir", "guides", "To read the guide to triage.")
plugin = Plugin("tracker", "0.1.0", "Puts the tickets of an issue tracker into prompts.")
settings = plugin.settings(Settings)
plugin.wants = [guides, lambda: Want("http", settings().api_url, "To read tickets.")]


def keys(query: Query) -> list[str]:
    word = next(iter(query.typed.split()), "")
    found = http.get_json(settings().api_url + http.url("/search?q={word}", word=word))
    return [each["key"] for each in found["tickets"]]


@plugin.resource("ticket://{key}", mime="text/markdown", ttl_ms=30_000)
def ticket(key: Annotated[str, Arg(complete=keys)]) -> str:
    """One ticket."""
    found = http.get_json(settings().api_url + http.url("/tickets/{key}", key=key))
    return f"# {found['key']}: {found['title']}"


@plugin.prompt()
def triage(
    key: Annotated[str, Arg(complete=keys)],
    people: Annotated[int, Arg(minimum=1, maximum=20)] = 1,
    team: Annotated[str | None, Arg(on_demand=True)] = None,
) -> list[str | Embed] | Ask:
    """Plan the work on a ticket."""
    if team is None:
        return Ask("Which team takes it?", ["team"])
    found = http.get_json(settings().api_url + http.url("/tickets/{key}", key=key))
    each, branch = found["hours"] // people, slugify(found["title"])
    guide = (files.folder("guides") / "triage.md").read_text()
    text = f"Plan this for {team}, at {each} hours each, on the branch {branch}.\n{guide}"
    return [text, Embed(uri("ticket://{key}", key=key))]


@plugin.listing()
def tickets(cursor: str | None) -> Page:
    if cursor and not (cursor.isdecimal() and len(cursor) < 6):
        raise Error("invalid-argument", "that is no page")
    page = int(cursor or 1)
    found = http.get_json(f"{settings().api_url}/tickets?page={page}")
    links = [Link(uri("ticket://{key}", key=it["key"]), it["title"]) for it in found["tickets"]]
    return Page(links, str(page + 1) if found.get("more") else None)
