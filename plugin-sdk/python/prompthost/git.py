"""Read-only git, for a folder that is granted with `git = true`. Importing this is the want.

Paths start at the folder, and are never patterns. A revision must lead to a commit. Files that the
grant hides, or that lie outside the folder, are only counted, as `withheld`.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from . import _host

Change = Literal[
    "added", "copied", "deleted", "modified", "renamed", "type-changed", "unmerged", "untracked"
]
StatusLayout = Literal["long", "short", "short-with-branch", "porcelain", "porcelain-with-branch"]
SummaryLayout = Literal["stat", "short-stat", "num-stat", "name-only", "name-status"]

PATCH_BYTES = 100_000
_MOST_NAMED = 50


@dataclass(frozen=True)
class Comparison:
    """Two states to compare. The functions below make one."""

    kind: Literal["unstaged", "staged", "working-tree", "between", "since-base", "commit"]
    revisions: tuple[str, ...] = ()


def unstaged() -> Comparison:
    """`git diff`"""
    return Comparison("unstaged")


def staged(revision: str | None = None) -> Comparison:
    """`git diff --staged`"""
    return Comparison("staged", () if revision is None else (revision,))


def working_tree(revision: str) -> Comparison:
    """`git diff A`"""
    return Comparison("working-tree", (revision,))


def between(old: str, new: str) -> Comparison:
    """`git diff A B`"""
    return Comparison("between", (old, new))


def since_base(base: str, head: str) -> Comparison:
    """`git diff A...B`"""
    return Comparison("since-base", (base, head))


def changed_by(revision: str) -> Comparison:
    """`git show A`"""
    return Comparison("commit", (revision,))


@dataclass(frozen=True)
class FileStatus:
    """How the index differs from the last commit, and the file from the index."""

    path: str
    staged: Change | None = None
    unstaged: Change | None = None
    old_path: str | None = None


@dataclass(frozen=True)
class Status:
    """All that is not committed. `text` is what git prints, if a layout was asked for."""

    files: Sequence[FileStatus] = ()
    text: str = ""
    withheld: int = 0


@dataclass(frozen=True)
class FileDiff:
    """A file in a diff. It has no patch if that did not fit."""

    path: str
    change: Change
    patch: str | None = None
    old_path: str | None = None


@dataclass(frozen=True)
class Diff:
    """How two states differ. `summary` is what git prints, if one was asked for."""

    files: Sequence[FileDiff] = ()
    summary: str = ""
    withheld: int = 0

    def text(self) -> str:
        """The patches, and then notes on the files that are left out."""
        text = "".join(file.patch or "" for file in self.files)
        if large := [file.path for file in self.files if file.patch is None]:
            names = ", ".join(json.dumps(path, ensure_ascii=False) for path in large[:_MOST_NAMED])
            more = f" and {len(large) - _MOST_NAMED} more" if len(large) > _MOST_NAMED else ""
            text += f"[The diff is too large, so it leaves out {names}{more}.]\n"
        if self.withheld:
            files = "file is" if self.withheld == 1 else "files are"
            why = "being hidden or outside the granted folder"
            text += f"[{self.withheld} changed {files} withheld, {why}.]\n"
        return text


@dataclass(frozen=True)
class Commit:
    """One commit. `time` is in ISO 8601, `date` as `git log` prints it, and `age` in words."""

    id: str
    subject: str
    message: str = ""
    short_id: str = ""
    parents: Sequence[str] = ()
    author: str = ""
    email: str = ""
    time: str = ""
    date: str = ""
    age: str = ""


class Repository(Protocol):
    """What git knows of a folder."""

    def status(self, layout: StatusLayout | None = None) -> Status:
        """The files that differ from the last commit."""

    def diff(
        self,
        comparison: Comparison,
        paths: Sequence[str] = (),
        summary: SummaryLayout | None = None,
        patch_bytes: int = PATCH_BYTES,
    ) -> Diff:
        """How two states differ. A patch that no longer fits in `patch_bytes` is left out whole."""

    def log(
        self,
        count: int,
        revision: str | None = None,
        after: str | None = None,
        paths: Sequence[str] = (),
        merges: bool = True,
    ) -> list[Commit]:
        """The newest commits first, from `revision` back to just after `after`."""

    def commit(self, revision: str) -> Commit:
        """The commit that a revision leads to."""

    def resolve(self, revision: str, short: bool = False) -> str:
        """The hash of that commit."""

    def branch(self) -> str | None:
        """The branch that is checked out, unless the head is detached."""

    def branches(self) -> list[str]:
        """Local and remote branches, the one with the newest commit first."""


def repository(folder: str) -> Repository:
    """The repository of the folder that the plugin wants under this name."""
    return _host.current.repository(folder)
