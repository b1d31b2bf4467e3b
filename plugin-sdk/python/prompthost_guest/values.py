"""Checks values on their way to the host. componentize-py would crash on one of the wrong type."""

import json
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any, TypeVar

T = TypeVar("T")
E = TypeVar("E", bound=Enum)


class Unfit(TypeError):
    """Its text names only types, so clients may see it."""

    def __init__(self, value: object, expected: str) -> None:
        found = "None" if value is None else type(value).__name__
        super().__init__(f"{found} in place of {expected}")


def instance(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise Unfit(value, kind.__name__)
    return value


def text(value: object) -> str:
    if not isinstance(value, str):
        raise Unfit(value, "str")
    if not value.isascii():
        # This raises on half a surrogate pair, which JSON and file names can bring in.
        value.encode()
    return value


def printable(value: object) -> str:
    """For errors and logs, which must get through whatever they hold."""
    return str(value).encode(errors="backslashreplace").decode()


def data(value: object) -> bytes:
    if not isinstance(value, bytes | bytearray | memoryview):
        raise Unfit(value, "bytes")
    return bytes(value)


def number(value: object) -> float:
    if not isinstance(value, int | float):
        raise Unfit(value, "a number")
    return float(value)


def u32(value: object) -> int:
    return _whole(value, 32)


def u64(value: object) -> int:
    return _whole(value, 64)


def _whole(value: object, bits: int) -> int:
    if not isinstance(value, int) or not 0 <= value < 1 << bits:
        raise Unfit(value, f"a whole number from 0 that fits {bits} bits")
    return value


def json_object(value: object) -> str:
    if not isinstance(value, Mapping):
        raise Unfit(value, "a dict")
    return json.dumps(dict(value), allow_nan=False)


def case(kind: type[E], name: object) -> E:
    found = kind.__members__.get(text(name).upper().replace("-", "_"))
    if found is None:
        raise Unfit(name, "one of " + ", ".join(map(name_of, kind)))
    return found


def name_of(case: Enum) -> Any:
    return case.name.lower().replace("_", "-")


def optional(convert: Callable[[Any], T], value: object) -> T | None:
    return None if value is None else convert(value)


def each(convert: Callable[[Any], T], values: object) -> list[T]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise Unfit(values, "a list")
    return [convert(value) for value in values]
