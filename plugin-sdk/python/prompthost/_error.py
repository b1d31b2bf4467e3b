"""Failures that clients see."""

from typing import Literal, get_args

ErrorKind = Literal["invalid-argument", "not-found", "denied", "unavailable", "internal"]
_KINDS = get_args(ErrorKind)


class Error(Exception):
    """A failure whose message the client sees, so name the cause and the fix."""

    def __init__(self, kind: ErrorKind, message: str) -> None:
        if kind not in _KINDS:
            raise ValueError(f"{kind!r} is no kind of error; use one of {', '.join(_KINDS)}")
        super().__init__(message)
        self.kind = kind
