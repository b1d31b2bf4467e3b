"""Builds URIs from values that a caller controls."""

from collections.abc import Iterator, Mapping
from enum import Enum
from string import Formatter
from urllib.parse import quote


def spell(value: object) -> str:
    """A value as the host spells it."""
    if isinstance(value, Enum):
        value = value.value
    return str(value).lower() if isinstance(value, bool) else str(value)


def uri(template: str, /, **values: object) -> str:
    """Fills in each `{name}` with its value, percent-encoded.

    `{+name}` keeps the value's slashes, and `{name:raw}` encodes nothing.
    """
    return "".join(text for text, _ in parts(template, values))


def parts(template: str, values: Mapping[str, object]) -> Iterator[tuple[str, bool]]:
    """The pieces of the filled template, and whether each is an encoded value."""
    for literal, name, style, _ in Formatter().parse(template):
        yield literal, False
        if name is None:
            continue
        text = spell(values[name.removeprefix("+")])
        if style == "raw":
            yield text, False
        else:
            yield format(quote(text, safe="/" if name.startswith("+") else ""), style or ""), True
