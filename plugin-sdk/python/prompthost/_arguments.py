"""Reads arguments, template variables and settings from signatures."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NewType, Union, get_args, get_origin

from ._error import Error
from ._uri import spell

# An absolute URI. One of the plugin's own arrives as the plugin spells it.
Uri = NewType("Uri", str)


@dataclass(frozen=True)
class Query:
    """The text so far, and the other arguments that are filled in, which may be invalid."""

    typed: str
    known: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Ranked:
    """Completions that are served as they are, best first. `total` counts all that match."""

    values: Sequence[str]
    total: int | None = None
    has_more: bool = False


@dataclass(frozen=True, eq=False)
class Arg:
    """Rules for a parameter, written as `Annotated[str, Arg(...)]`. The host enforces them."""

    description: str | None = None
    title: str | None = None
    minimum: float | None = None
    maximum: float | None = None
    min_length: int | None = None
    max_length: int | None = None
    pattern: str | None = None
    suggestions: Sequence[str] = ()
    # Gives every possible value, of which the host keeps those that match, or else `Ranked`.
    complete: Callable[[Query], Iterable[str] | Ranked] | None = None
    # It is not listed, and the prompt returns `Ask` when it needs it.
    on_demand: bool = False
    # A name for clients and configs, in place of the parameter's.
    name: str | None = None
    # Labels for choices and suggestions, by value.
    labels: Mapping[Any, str] = field(default_factory=dict)


class Parameter:
    """What a parameter's annotation and default declare."""

    def __init__(self, parameter: inspect.Parameter, default: object) -> None:
        self.keyword = parameter.name
        self.required = default is parameter.empty
        self.default = None if self.required else default
        self.rules = Arg()
        self.shape: Literal["single", "multiple", "any"] = "single"
        hint = self._unwrap(parameter.annotation)
        if get_origin(hint) in (list, Sequence):
            self.default = [] if self.required else self.default
            self.shape, self.required = "multiple", False
            hint = self._unwrap(get_args(hint)[0])
        self.name = self.rules.name or parameter.name

        choices: Iterable[object] = ()
        if get_origin(hint) is Literal:
            choices = get_args(hint)
        elif isinstance(hint, type) and issubclass(hint, Enum):
            choices = hint
        self.choices = {spell(choice): choice for choice in choices}
        first = next(iter(choices), None)
        self.type: Any = type(getattr(first, "value", first)) if self.choices else hint
        if self.type in (Any, object) or (get_origin(hint) or hint) in (dict, Mapping):
            self.shape, self.type = "any", str
        if self.type not in (str, int, float, bool, Uri):
            kinds = "str, int, float, bool, Uri, a Literal or an Enum"
            raise TypeError(f"annotate `{parameter.name}` as {kinds}")
        if self.rules.on_demand and self.required:
            raise TypeError(f"`{parameter.name}` is on demand, so its type needs `| None`")

    def _unwrap(self, hint: Any) -> Any:
        """Takes in `Annotated` and `| None`, and gives the type within."""
        while True:
            # A `type` statement's alias.
            hint = getattr(hint, "__value__", hint)
            parts = [part for part in get_args(hint) if part is not NoneType]
            if get_origin(hint) is Annotated:
                self.rules = next((part for part in parts if isinstance(part, Arg)), self.rules)
            elif get_origin(hint) in (Union, UnionType) and len(parts) == 1:
                self.required = False
            else:
                return hint
            hint = parts[0]

    def from_texts(self, texts: Sequence[str]) -> object:
        if not texts:
            return self.default
        if self.shape == "multiple":
            return [self._parse(text) for text in texts]
        if len(texts) > 1:
            raise Error("invalid-argument", f"`{self.name}` takes one value, not a list")
        return self._parse(texts[0])

    def from_json(self, value: Any) -> object:
        """The host has not validated settings yet when it asks for the wants."""
        if value is None:
            if self.required:
                raise Error("denied", f"the setting `{self.name}` is missing from the config")
            return self.default
        try:
            if self.shape == "multiple":
                return [self._parse(spell(item)) for item in value]
            return value if self.shape == "any" else self._parse(spell(value))
        except (TypeError, ValueError):
            raise Error("denied", f"the setting `{self.name}` is invalid in the config") from None

    def _parse(self, text: str) -> object:
        if text in self.choices:
            return self.choices[text]
        return text == "true" if self.type is bool else self.type(text)


def parameters_of(function: Callable[..., object]) -> dict[str, Parameter]:
    """By the names that clients know. The function may be a dataclass."""
    declared = inspect.signature(function, eval_str=True).parameters
    defaults = {name: each.default for name, each in declared.items()}
    if dataclasses.is_dataclass(function):
        for each in dataclasses.fields(function):
            if each.default_factory is not dataclasses.MISSING:
                defaults[each.name] = each.default_factory()
    parameters = [Parameter(each, defaults[name]) for name, each in declared.items()]
    return {each.name: each for each in parameters}
