"""Uses the whole SDK. tests/suites/kit/python.rs builds it, and test_sdk.py runs it natively."""

import json
import logging
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from importlib import import_module
from typing import Annotated, Any, Literal

import prompthost as sdk
from prompthost import Arg, Plugin, Want, files, git, http, log


class Tone(Enum):
    WARM = "warm"
    DRY = "dry"


@dataclass
class Settings:
    api: str
    tone: Tone = Tone.WARM
    sizes: list[int] = field(default_factory=lambda: [1, 2])
    extra: dict[str, Any] | None = None


plugin = Plugin("whole", "1.0.0", "Uses the whole SDK.")
settings = plugin.settings(Settings)
plugin.wants = [
    Want("dir", "project", "To read it."),
    Want("dir", "other", "To be refused."),
    lambda: Want("http", settings().api, "To call it.", methods=["POST"]),
]
SKILL = "---\nname: tidy\ndescription: Tidy up.\n---\nTidy up.\n"


def cities(query: sdk.Query) -> sdk.Ranked:
    return sdk.Ranked([f"z{query.typed}", query.known.get("tone", "none")], total=9)


@plugin.prompt("every-kind", "Every kind", icons=[sdk.Icon("https://example.com/i.png")])
def every_kind(
    tone: Annotated[Tone, Arg(labels={Tone.DRY: "Dry"})] = Tone.DRY,
    city: Annotated[str | None, Arg(name="to-city", complete=cities)] = None,
) -> sdk.Reply:
    """Has a message of each kind."""
    messages: list[sdk.Message] = [
        f"{tone.name} {city} {plugin.public_uri('note://a')}",
        sdk.Assistant(sdk.Image(b"png", "image/png")),
        sdk.User(sdk.Audio(b"wav", "audio/wav"), sdk.Annotations(["user"], 0.5), {"a": 1}),
        sdk.Contents("note://inline", b"\xff", "application/octet-stream"),
        sdk.Link("note://a", "a", title="A", size=3),
        sdk.Embed("note://a?tag=x"),
    ]
    return sdk.Reply(messages, "Described anew.", {"b": 2})


@plugin.resource("note://{name}{?tag*}", mime="text/plain", ttl_ms=3_600_000)
def note(name: str, tag: list[str]) -> str | sdk.Reading:
    return sdk.Reading("new", ttl_ms=7_200_000) if name == "new" else f"{name}: {tag}"


@plugin.listing()
def notes(cursor: str | None) -> sdk.Page:
    if cursor is None:
        return sdk.Page([sdk.Link("note://a", "a")], "more")
    return sdk.Page([sdk.Link("note://b", "b")])


@plugin.resource("skill://tidy/SKILL.md", mime="text/markdown")
def tidy() -> str:
    return SKILL


@plugin.skills()
def skills() -> list[sdk.Skill]:
    uri = "skill://tidy/SKILL.md"
    return [
        sdk.Skill(uri, {"name": "tidy", "description": "Tidy up."}, [sdk.SkillFile.of(uri, SKILL)])
    ]


@plugin.prompt()
def configured() -> str:
    it = settings()
    log.warn("from the SDK")
    logging.getLogger("library").error("from logging")
    return f"{it.tone.name} {it.sizes} {it.extra}"


@plugin.prompt()
def fetch(path: str) -> str:
    return http.get(settings().api + http.url("/{+path}", path=path)).text()


@plugin.prompt()
def exchange() -> str:
    api = settings().api
    cut, whole = http.Request(f"{api}/a", limit=3).start(), http.Request(f"{api}/b").start()
    posted = http.post_json(f"{api}/echo", {"long": "x" * 10_000})
    parts = [cut.wait().text(), cut.wait().is_cut, whole.wait().headers["x-kind"]]
    return json.dumps([*parts, len(posted["long"])])


@plugin.prompt()
def read(folder: str, path: str) -> str:
    return (files.folder(folder) / path).read_text()


@plugin.prompt()
def read_directly(path: str) -> str:
    with open(path) as file:
        return file.read()


@plugin.prompt()
def changes(revision: str = "HEAD") -> str:
    repository = git.repository("project")
    commit, [file] = repository.commit(revision), repository.status().files
    facts = [repository.branch(), commit.subject, len(repository.log(5)), file.path, file.unstaged]
    return f"{facts}\n{repository.diff(git.unstaged()).text()}"


@plugin.prompt()
def late_imports() -> str:
    import csv
    import pkgutil
    from zoneinfo import ZoneInfo

    import tzdata
    from slugify import slugify

    found = [
        datetime.strptime("3 March 2026", "%d %B %Y").date().isoformat(),
        "é€".encode("cp1252").hex(),
        "日".encode("shift_jis").hex(),
        "bücher".encode("idna").decode(),
        next(csv.reader(['a,"b,c"']))[1],
        str(import_module("statistics").mean([1, 2, 6])),
        import_module("xml.etree.ElementTree").fromstring("<a>b</a>").text,
        import_module("email").message_from_string("To: Ada\n\n")["to"],
        slugify("Café au lait"),
        datetime(2026, 7, 1, tzinfo=ZoneInfo("Europe/Paris")).tzname(),
        pkgutil.get_data(tzdata.__name__, "zoneinfo/UTC")[:4].decode(),
    ]
    return " ".join(found)


@plugin.prompt("wrong")
def wrong(how: Literal["none", "nested", "surrogate", "exit", "library", "recursion"]) -> Any:
    match how:
        case "nested":
            return ["fine", sdk.Link("note://a", "a", size=-1)]
        case "surrogate":
            return json.loads('"\\ud800"')
        case "exit":
            raise SystemExit("secret")
        case "library":
            return json.loads("secret")
        case "recursion":
            return wrong(how)
    return None
