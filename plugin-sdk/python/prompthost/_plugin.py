"""Collects what a plugin declares."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from . import _host
from ._arguments import Parameter, parameters_of
from ._content import Annotations, Ask, Data, Icon, Message, Meta, Page, Reading, Reply, Skill
from ._error import Error

T = TypeVar("T")
Render = TypeVar("Render", bound=Callable[..., Message | Iterable[Message] | Reply | Ask])
Read = TypeVar("Read", bound=Callable[..., Data | Reading])
List = TypeVar("List", bound=Callable[[str | None], Page])
Skills = TypeVar("Skills", bound=Callable[[], Iterable[Skill]])


@dataclass(frozen=True)
class Want:
    """A grant to ask the admin for: a folder's name, a URL prefix, or a plugin to embed from."""

    kind: Literal["dir", "http", "embeds"]
    target: str
    reason: str
    # For HTTP: methods beyond GET and HEAD, and headers that the host should add.
    methods: Sequence[str] = ()
    headers: Sequence[str] = ()


@dataclass
class Item:
    """A prompt, resource or template."""

    function: Callable[..., Any]
    name: str
    title: str | None
    icons: Sequence[Icon]
    meta: Meta | None
    mime: str | None = None
    annotations: Annotations | None = None
    ttl_ms: int = 0
    public: bool = False

    def __post_init__(self) -> None:
        if inspect.iscoroutinefunction(self.function):
            raise TypeError(f"`{self.name}` is async, and a plugin has no event loop; use `def`")
        self.parameters = parameters_of(self.function)

    def allow(self, *shapes: str) -> None:
        for each in self.parameters.values():
            if each.shape not in shapes:
                raise TypeError(
                    f"`{each.keyword}` cannot have that type: lists are for template variables "
                    "and settings, and JSON is for settings"
                )

    def call(self, values: Sequence[tuple[str, str]]) -> Any:
        given: dict[str, list[str]] = {}
        for name, value in values:
            given.setdefault(name, []).append(value)
        parameters = self.parameters.values()
        return self.function(**{p.keyword: p.from_texts(given.get(p.name, ())) for p in parameters})


@dataclass
class Plugin:
    """What plugin.py offers, under the name `plugin`.

    A function among `wants` computes some from the settings. It is passed over while a setting
    is missing or invalid.
    """

    name: str
    version: str
    description: str
    wants: Sequence[Want | Callable[[], Want | Iterable[Want]]] = ()
    prompts: dict[str, Item] = field(default_factory=dict, init=False)
    resources: dict[str, Item] = field(default_factory=dict, init=False)
    accepted_settings: dict[str, Parameter] = field(default_factory=dict, init=False)
    lister: Callable[[str | None], Page] | None = field(default=None, init=False)
    skill_lister: Callable[[], Iterable[Skill]] | None = field(default=None, init=False)

    def prompt(
        self,
        name: str = "",
        title: str | None = None,
        *,
        icons: Sequence[Icon] = (),
        meta: Meta | None = None,
    ) -> Callable[[Render], Render]:
        """Declares a prompt. Its docstring describes it, and its parameters are its arguments."""
        if not isinstance(name, str):
            raise TypeError("write `@plugin.prompt()`, with the brackets")

        def declare(function: Render) -> Render:
            item = Item(function, name or function.__name__, title, icons, meta)
            item.allow("single")
            _add(self.prompts, item.name, item)
            return function

        return declare

    def resource(
        self,
        template: str,
        mime: str | None = None,
        title: str | None = None,
        *,
        name: str = "",
        ttl_ms: int = 0,
        public: bool = False,
        icons: Sequence[Icon] = (),
        annotations: Annotations | None = None,
        meta: Meta | None = None,
    ) -> Callable[[Read], Read]:
        """Declares a resource or, if the URI has variables, an RFC 6570 template.

        A read may be reused for `ttl_ms` milliseconds, and by every caller if it is `public`.
        """

        def declare(function: Read) -> Read:
            called = name or function.__name__
            item = Item(function, called, title, icons, meta, mime, annotations, ttl_ms, public)
            item.allow("single", "multiple")
            _add(self.resources, template, item)
            return function

        return declare

    def listing(self) -> Callable[[List], List]:
        """Declares the function that lists resources that come and go, from a client's cursor."""

        def declare(function: List) -> List:
            if self.lister:
                raise ValueError("a plugin has only one listing")
            self.lister = function
            return function

        return declare

    def skills(self) -> Callable[[Skills], Skills]:
        """Declares the function that gives all the plugin's skills."""

        def declare(function: Skills) -> Skills:
            if self.skill_lister:
                raise ValueError("a plugin has only one function for its skills")
            self.skill_lister = function
            return function

        return declare

    def settings(self, shape: Callable[..., T]) -> Callable[[], T]:
        """Declares a dataclass's fields as the settings, and gives a function that loads them."""
        accepted = self.accepted_settings = parameters_of(shape)

        def load() -> T:
            given = _host.current.settings()
            return shape(**{p.keyword: p.from_json(given.get(p.name)) for p in accepted.values()})

        return load

    def public_uri(self, uri: str) -> str:
        """The URI under which clients know one of the plugin's own, for writing into text."""
        return _host.current.public_uri(uri)

    def all_wants(self) -> list[Want]:
        """The wants under the current settings."""
        found: list[Want] = []
        for each in self.wants:
            try:
                wanted = each() if callable(each) else each
                found += [wanted] if isinstance(wanted, Want) else wanted
            except Error as error:
                if error.kind != "denied":
                    raise
        return found


def _add(items: dict[str, Item], key: str, item: Item) -> None:
    if items.setdefault(key, item) is not item:
        raise ValueError(f"`{key}` is declared twice")
