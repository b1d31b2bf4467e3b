"""Turns an exception into the failure that the client sees, and a trace for the log."""

import os
from collections.abc import Callable
from typing import Any

from prompthost import Error, _host, log
from prompthost_wit.imports.prompthost.plugin_v1 import types

from . import places, traces
from .values import Unfit, case, printable


def failure(error: BaseException, function: Callable[..., Any]) -> types.Failure:
    """`function` is the author's, and is blamed if the trace holds no line of theirs."""
    known = error if isinstance(error, Error) else _file_error(error)
    if known is None or known.kind == "internal":
        for line in traces.lines(error):
            log.error(line)
    if known is None:
        what = f"raised {type(error).__name__}"
        if isinstance(error, Unfit) and not traces.frames(error):
            what = f"returned {error}"
        where = traces.origin(error) or traces.definition(function)
        known = Error("internal", f"it {what} at {where}" if where else f"it {what}")
    return types.Failure(case(types.ErrorKind, known.kind), printable(known))


def _file_error(error: BaseException) -> Error | None:
    """A relative path, or one into the build's own folders, is a bug."""
    if not isinstance(error, OSError) or not isinstance(error.filename, str | os.PathLike):
        return None
    path = str(os.fspath(error.filename))
    root = places.root_of(path)
    if len(root) < 2 or places.is_build_only(path):
        return None
    if not _host.current.has_folder(root[1:]):
        return _host.folder_not_granted(root[1:])
    match error:
        case PermissionError():
            return Error("denied", f"{path} may not be read")
        case FileNotFoundError() | NotADirectoryError():
            return Error("not-found", f"{path} does not exist")
        case IsADirectoryError():
            return Error("invalid-argument", f"{path} is a folder, not a file")
    return None
