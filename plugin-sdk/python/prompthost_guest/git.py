"""The host's git. It can be imported only in a component whose world imports it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from componentize_py_types import Err
from prompthost import Error, git
from prompthost_wit.imports.prompthost.plugin_v1 import git as wit

from .values import case, each, instance, name_of, optional, text, u32

T = TypeVar("T")


class Repository:
    def __init__(self, folder: str) -> None:
        self._folder = text(folder)

    def _ask(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return function(self._folder, *arguments)
        except Err as error:
            raise Error(name_of(error.value.kind), error.value.message) from None

    def status(self, layout: git.StatusLayout | None = None) -> git.Status:
        found = self._ask(wit.get_status, optional(lambda it: case(wit.StatusLayout, it), layout))
        files = [
            git.FileStatus(
                it.path, optional(name_of, it.staged), optional(name_of, it.unstaged), it.old_path
            )
            for it in found.files
        ]
        return git.Status(files, found.text, found.withheld)

    def diff(
        self,
        comparison: git.Comparison,
        paths: Sequence[str] = (),
        summary: git.SummaryLayout | None = None,
        patch_bytes: int = git.PATCH_BYTES,
    ) -> git.Diff:
        layout = optional(lambda it: case(wit.SummaryLayout, it), summary)
        query = wit.DiffQuery(_comparison(comparison), each(text, paths), layout, u32(patch_bytes))
        found = self._ask(wit.get_diff, query)
        files = [
            git.FileDiff(it.path, name_of(it.change), it.patch, it.old_path) for it in found.files
        ]
        return git.Diff(files, found.summary, found.withheld)

    def log(
        self,
        count: int,
        revision: str | None = None,
        after: str | None = None,
        paths: Sequence[str] = (),
        merges: bool = True,
    ) -> list[git.Commit]:
        start, end = optional(text, revision), optional(text, after)
        query = wit.LogQuery(start, end, each(text, paths), u32(count), bool(merges))
        return [git.Commit(**vars(it)) for it in self._ask(wit.get_log, query)]

    def commit(self, revision: str) -> git.Commit:
        return git.Commit(**vars(self._ask(wit.get_commit, text(revision))))

    def resolve(self, revision: str, short: bool = False) -> str:
        return self._ask(wit.resolve, text(revision), bool(short))

    def branch(self) -> str | None:
        return self._ask(wit.current_branch)

    def branches(self) -> list[str]:
        return self._ask(wit.branches)


def _comparison(value: object) -> wit.Comparison:
    it = instance(value, git.Comparison)
    match it.kind, each(text, it.revisions):
        case "unstaged", []:
            return wit.Comparison_Unstaged()
        case "staged", []:
            return wit.Comparison_Staged(None)
        case "staged", [revision]:
            return wit.Comparison_Staged(revision)
        case "working-tree", [revision]:
            return wit.Comparison_WorkingTree(revision)
        case "between", [old, new]:
            return wit.Comparison_Between((old, new))
        case "since-base", [base, head]:
            return wit.Comparison_SinceBase((base, head))
        case "commit", [revision]:
            return wit.Comparison_Commit(revision)
    raise ValueError(f"{it} is no comparison")
