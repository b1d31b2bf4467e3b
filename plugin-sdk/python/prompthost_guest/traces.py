"""Says where an exception came from. The module `traceback` would look for the source files."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from . import places

# A call's log has room for 200 lines, and an endless recursion has far more frames.
_MOST_FRAMES = 30
_MOST_CAUSES = 5


class Frame(NamedTuple):
    path: str
    line: int
    function: str

    @property
    def is_authors(self) -> bool:
        return places.is_authors(self.path)

    def __str__(self) -> str:
        return f"{places.shown(self.path)}:{self.line}"


def frames(error: BaseException) -> list[Frame]:
    """The outermost first, without those of the import system and of this package."""
    found, trace = [], error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if not code.co_filename.startswith(_HIDDEN):
            found.append(Frame(code.co_filename, trace.tb_lineno, code.co_name))
        trace = trace.tb_next
    return found


_HIDDEN = (
    "<frozen importlib",
    f"{places.STANDARD_LIBRARY}/importlib/__init__.py",
    f"{places.SDK}/{__package__}/",
)


def origin(error: BaseException) -> Frame | None:
    """The last line of the author's own that ran."""
    return next((frame for frame in reversed(frames(error)) if frame.is_authors), None)


def definition(function: Callable[..., Any]) -> Frame | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return Frame(code.co_filename, code.co_firstlineno, code.co_name) if code else None


def chain(error: BaseException | None) -> Iterator[BaseException]:
    """An exception and then its causes."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            return
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def lines(error: BaseException) -> Iterator[str]:
    for each in chain(error):
        yield ("" if each is error else "caused by ") + _heading(each)
        found = frames(each)[::-1]
        yield from (f"  at {frame}, in {frame.function}" for frame in found[:_MOST_FRAMES])
        if len(found) > _MOST_FRAMES:
            yield f"  and {len(found) - _MOST_FRAMES} more"


def _heading(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename:
        return f"{name}: {error.msg}\n  at {places.shown(error.filename)}:{error.lineno}"
    try:
        return f"{name}: {error}".removesuffix(": ")
    except Exception:
        return name
