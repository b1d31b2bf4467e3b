"""The SDK and its stand-ins, natively. In plugin-sdk/python: python3 -m unittest discover tests"""

import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from prompthost import Arg, Error, Plugin, git, http, testing, uri
from whole import plugin as whole

API = {"api": "https://example.com/api"}


class Case(unittest.TestCase):
    def assert_fails(self, kind: str, words: str, call: Callable[[], object]) -> None:
        with self.assertRaises(Error) as raised:
            call()
        self.assertEqual(raised.exception.kind, kind)
        self.assertIn(words, str(raised.exception))


class StandIns(Case):
    def test_nothing_is_granted_outside_a_block(self) -> None:
        with testing.Host(http=lambda _: testing.reply(), dirs={"project": "."}):
            pass
        self.assert_fails("denied", "`http` grant", lambda: http.get("https://example.com/"))
        self.assert_fails("denied", '"project"', lambda: whole.read("project", "a"))
        self.assert_fails("denied", "git", whole.changes)

    def test_settings_are_typed_and_the_log_is_kept(self) -> None:
        given = API | {"tone": "dry", "extra": {"a": [1]}}
        with testing.Host(settings=given) as host, self.assertLogs("library"):
            self.assertEqual(whole.configured(), "DRY [1, 2] {'a': [1]}")
        self.assertEqual(host.log, [("warn", "from the SDK")])

    def test_a_computed_want_waits_for_valid_settings(self) -> None:
        for settings, count in [({}, 2), (API | {"sizes": ["x"]}, 2), (API, 3)]:
            with testing.Host(settings=settings):
                self.assertEqual(len(whole.plugin.all_wants()), count)

    def test_a_folder_stands_in(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        Path(folder, "a.md").write_text("text")
        with testing.Host(dirs={"project": folder}):
            self.assertEqual(whole.read("project", "a.md"), "text")

    def test_a_repository_stands_in(self) -> None:
        changed = [git.FileDiff("a", "modified", "+x\n"), git.FileDiff("big", "added")]
        repository = testing.Repository(
            files=[git.FileStatus("a", unstaged="modified")],
            diffs={git.unstaged(): git.Diff(changed, withheld=1)},
            commits=[git.Commit("abc", "Start")],
        )
        with testing.Host(git={"project": repository}):
            self.assert_fails("not-found", "no commit", lambda: whole.changes("def"))
            self.assertEqual(
                whole.changes().splitlines(),
                [
                    "['main', 'Start', 1, 'a', 'modified']",
                    "+x",
                    '[The diff is too large, so it leaves out "big".]',
                    "[1 changed file is withheld, being hidden or outside the granted folder.]",
                ],
            )


class Requests(Case):
    def test_a_status_says_what_went_wrong(self) -> None:
        for status, kind, words in [
            (400, "internal", "refused the request"),
            (401, "denied", "`headers`"),
            (403, "denied", "`headers`"),
            (404, "not-found", "https://example.com/a was not found"),
            (410, "not-found", "HTTP 410"),
            (408, "unavailable", "too slow"),
            (429, "unavailable", "try again in 7 s"),
            (503, "unavailable", "is down"),
            (504, "unavailable", "too slow"),
            (200, "unavailable", "not JSON"),
        ]:
            answer = testing.reply("<html>", status, Retry_After="7")
            with self.subTest(status), testing.Host(http=lambda _, answer=answer: answer):
                self.assert_fails(kind, words, lambda: http.get_json("https://example.com/a?key=k"))

    def test_values_are_encoded(self) -> None:
        filled = uri("x://{v}/{+v}/{v:raw}?{flag}", v="a b/c", flag=True)
        self.assertEqual(filled, "x://a%20b%2Fc/a%20b/c/a b/c?true")

    def test_a_value_cannot_climb(self) -> None:
        for template, value in [("/a/{v}", ".."), ("/a/{+v}/c", "b/./d"), ("/a/.{v}/c", "")]:
            with self.subTest(template), self.assertRaisesRegex(Error, "not allowed"):
                http.url(template, v=value)
        self.assertEqual(http.url("/../{v}?q={w}", v="a..b", w=".."), "/../a..b?q=..")


class Declarations(unittest.TestCase):
    def test_a_mistake_is_refused_at_once(self) -> None:
        def untyped(topic): ...
        def listed(topics: list[str]): ...
        def demanding(topic: Annotated[str, Arg(on_demand=True)]): ...
        async def waiting(): ...

        for function, words in [
            (untyped, "annotate `topic`"),
            (listed, "lists are for template variables"),
            (demanding, "on demand"),
            (waiting, "no event loop"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(TypeError, words):
                Plugin("a", "1", "").prompt()(function)
