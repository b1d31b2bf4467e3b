"""What the SDK asks of its host. The component and `testing` each put their own in `current`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from ._error import Error

if TYPE_CHECKING:
    from pathlib import Path

    from .git import Repository
    from .http import Request, Response

Level = Literal["debug", "info", "warn", "error"]


class Host:
    """A host that has no settings and grants nothing."""

    def settings(self) -> dict[str, Any]:
        return {}

    def public_uri(self, uri: str) -> str:
        return uri

    def write_log(self, level: Level, message: str) -> None:
        pass

    def has_folder(self, name: str) -> bool:
        return False

    def folder(self, name: str) -> Path:
        raise folder_not_granted(name)

    def start(self, request: Request) -> Callable[[], Response]:
        raise request_not_granted(request.place)

    def repository(self, name: str) -> Repository:
        raise Error("denied", f'git is not granted for the folder "{name}"')


def folder_not_granted(name: str) -> Error:
    fix = f'add `dirs = {{ {name} = "PATH" }}` to the plugin\'s config'
    return Error("denied", f'the dir "{name}" is not granted; {fix}')


def request_not_granted(place: str) -> Error:
    fix = "add an `http` grant for it to the plugin's config"
    return Error("denied", f"the request to {place} is not granted; {fix}")


current = Host()
