"""The real host, as the SDK sees it during a call."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from componentize_py_types import Err
from prompthost import Error, _host
from prompthost.http import Request, Response
from prompthost_wit.imports.prompthost.plugin_v1 import folders, host, log

from . import failures, http
from .values import case, printable, text

if TYPE_CHECKING:
    from prompthost.git import Repository

T = TypeVar("T")


class Sandbox(_host.Host):
    # It is set if the component imports git.
    open_repository: "Callable[[str], Repository] | None" = None

    def __init__(self, context: host.Context | str) -> None:
        """`describe` has no context, and gets the settings in its place."""
        self._context = context

    def settings(self) -> dict[str, Any]:
        it = self._context
        given: dict[str, Any] = json.loads(it if isinstance(it, str) else it.settings())
        return given

    def public_uri(self, uri: str) -> str:
        return uri if isinstance(self._context, str) else self._context.public_uri(text(uri))

    def write_log(self, level: _host.Level, message: str) -> None:
        log.write(case(log.Level, level), printable(message))

    def has_folder(self, name: str) -> bool:
        is_granted = folders.state_of(printable(name)) == folders.FolderState.GRANTED
        # One that is granted but not wanted is not there.
        return is_granted and os.path.isdir(f"/{name}")

    def folder(self, name: str) -> Path:
        if self.has_folder(name):
            return Path("/", name)
        if folders.state_of(printable(name)) == folders.FolderState.NO_PROJECT:
            raise Error("denied", f'the dir "{name}" is the current project, and there is none')
        # The refusal tells the admin which grant is missing.
        with suppress(OSError):
            os.listdir(f"/{name}")
        return super().folder(name)

    def start(self, request: Request) -> Callable[[], Response]:
        return http.start(request)

    def repository(self, name: str) -> "Repository":
        if Sandbox.open_repository is None:
            raise Error("internal", "the plugin was built without git; import `prompthost.git`")
        return Sandbox.open_repository(name)


def run(context: host.Context | str, function: Callable[..., Any], call: Callable[[], T]) -> T:
    """Makes a call to the author's `function`, and turns whatever it raises into a failure."""
    _host.current = Sandbox(context)
    try:
        return call()
    except BaseException as error:
        raise Err(failures.failure(error, function)) from None
