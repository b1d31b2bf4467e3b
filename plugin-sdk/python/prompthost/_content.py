"""What prompts, resources and lists return."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

# A JSON object, served as `_meta`.
Meta = Mapping[str, Any]


@dataclass(frozen=True)
class Icon:
    """A picture that a client may show beside an item. `src` is an `https:` or `data:` URI."""

    src: str
    mime: str | None = None
    sizes: Sequence[str] = ()
    theme: Literal["light", "dark"] | None = None


@dataclass(frozen=True)
class Annotations:
    """Hints for clients: a priority from 0 to 1, and a time in ISO 8601."""

    audience: Sequence[Literal["user", "assistant"]] = ()
    priority: float | None = None
    last_modified: str | None = None


@dataclass(frozen=True)
class Embed:
    """A resource that the host reads into the prompt. If optional, a failed read leaves a note."""

    uri: str
    optional: bool = False


@dataclass(frozen=True)
class Link:
    """A resource that the client may read, in a prompt or in a list."""

    uri: str
    name: str
    _: KW_ONLY
    title: str | None = None
    description: str | None = None
    mime: str | None = None
    size: int | None = None
    icons: Sequence[Icon] = ()
    annotations: Annotations | None = None
    meta: Meta | None = None


@dataclass(frozen=True)
class Contents:
    """A resource with its data, in a read or in a prompt that already has the data."""

    uri: str
    data: str | bytes
    mime: str | None = None
    meta: Meta | None = None


@dataclass(frozen=True)
class Image:
    """A picture in a prompt."""

    data: bytes
    mime: str


@dataclass(frozen=True)
class Audio:
    """A sound in a prompt."""

    data: bytes
    mime: str


Content = str | Embed | Link | Contents | Image | Audio


@dataclass(frozen=True)
class Turn:
    content: Content
    annotations: Annotations | None = None
    meta: Meta | None = None


class User(Turn):
    """A message from the user. Bare content is one too, so this is needed only for its hints."""


class Assistant(Turn):
    """A message from the model."""


Message = Content | User | Assistant


@dataclass(frozen=True)
class Reply:
    """A prompt's messages, with a description to replace the one that is listed."""

    messages: Message | Sequence[Message]
    description: str | None = None
    meta: Meta | None = None


@dataclass(frozen=True)
class Ask:
    """A question for arguments that are `on_demand`. The prompt is called again with them."""

    message: str
    arguments: Sequence[str]


Data = str | bytes | Contents | Sequence[Contents]


@dataclass(frozen=True)
class Reading:
    """A resource's data, with how long this read may be reused and whether by everyone."""

    data: Data
    ttl_ms: int = 0
    public: bool = False


@dataclass(frozen=True)
class Page:
    """Part of a list of resources, and the cursor of the next part if there is one."""

    resources: Sequence[Link]
    next_cursor: str | None = None


@dataclass(frozen=True)
class SkillFile:
    """One file of a skill, which the plugin also serves as a resource."""

    uri: str
    digest: str
    size: int

    @classmethod
    def of(cls, uri: str, data: str | bytes) -> Self:
        """Describes the file that reads as `data`."""
        raw = data.encode() if isinstance(data, str) else data
        return cls(uri, f"sha256:{hashlib.sha256(raw).hexdigest()}", len(raw))


@dataclass(frozen=True)
class Skill:
    """The URI of a SKILL.md, its front matter, and all the skill's files unless they change."""

    uri: str
    front_matter: Mapping[str, Any]
    files: Sequence[SkillFile] | None = None
    meta: Meta | None = None
