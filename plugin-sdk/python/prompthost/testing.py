"""Stand-ins for the host, so that a plugin's functions run in ordinary tests.

    with testing.Host(http=lambda request: testing.reply({"name": "Ada"})):
        assert greet_user(7) == "Say hello to Ada."

They are no sandbox: paths are not confined, and arguments and wants are not checked.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from . import _host, git
from ._error import Error
from .http import Request, Response


def reply(body: object = b"", status: int = 200, **headers: str) -> Response:
    """A backend's answer. A body that is neither text nor bytes is sent as JSON."""
    if not isinstance(body, bytes):
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
    return Response(status, body, {key.replace("_", "-"): it for key, it in headers.items()})


@dataclass
class Repository:
    """Answers for git from fixed values. The first commit is `HEAD`."""

    files: Sequence[git.FileStatus] = ()
    diffs: Mapping[git.Comparison, git.Diff] = field(default_factory=dict)
    commits: Sequence[git.Commit] = ()
    current_branch: str | None = "main"

    def status(self, layout: git.StatusLayout | None = None) -> git.Status:
        return git.Status(self.files)

    def diff(self, comparison: git.Comparison, *options: Any, **named: Any) -> git.Diff:
        return self.diffs.get(comparison, git.Diff())

    def log(self, count: int, *options: Any, **named: Any) -> list[git.Commit]:
        return list(self.commits[:count])

    def commit(self, revision: str) -> git.Commit:
        for commit in self.commits:
            if revision == "HEAD" or commit.id.startswith(revision):
                return commit
        raise Error("not-found", f'"{revision}" is no commit')

    def resolve(self, revision: str, short: bool = False) -> str:
        commit = self.commit(revision)
        return (commit.short_id or commit.id[:7]) if short else commit.id

    def branch(self) -> str | None:
        return self.current_branch

    def branches(self) -> list[str]:
        return [self.current_branch] if self.current_branch else []


class Host(_host.Host):
    """The host within a `with` block. What it is not given is not granted.

    `requests` collects what the plugin has sent, and `log` each level and line that it has written.
    """

    def __init__(
        self,
        *,
        settings: Mapping[str, Any] | None = None,
        dirs: Mapping[str, str | os.PathLike[str]] | None = None,
        http: Callable[[Request], Response] | None = None,
        git: Mapping[str, git.Repository] | None = None,
        public_uri: Callable[[str], str] = str,
    ) -> None:
        self._settings, self._dirs, self._repositories = settings or {}, dirs or {}, git or {}
        self._backend, self._rename = http, public_uri
        self.requests: list[Request] = []
        self.log: list[tuple[_host.Level, str]] = []

    def __enter__(self) -> Self:
        self._outer, _host.current = _host.current, self
        return self

    def __exit__(self, *exception: object) -> None:
        _host.current = self._outer

    def settings(self) -> dict[str, Any]:
        return dict(self._settings)

    def public_uri(self, uri: str) -> str:
        return self._rename(uri)

    def write_log(self, level: _host.Level, message: str) -> None:
        self.log.append((level, message))

    def has_folder(self, name: str) -> bool:
        return name in self._dirs

    def folder(self, name: str) -> Path:
        return Path(self._dirs[name]) if name in self._dirs else super().folder(name)

    def start(self, request: Request) -> Callable[[], Response]:
        self.requests.append(request)
        if (backend := self._backend) is None:
            return super().start(request)
        return lambda: backend(request)

    def repository(self, name: str) -> git.Repository:
        return self._repositories.get(name) or super().repository(name)
