"""Requests to URLs that the plugin wants and the admin has granted.

The host follows redirects and adds the grant's headers. A request that gets no answer raises an
`Error` that says whether it was denied or the backend is down.
"""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from . import _host
from ._error import Error
from ._uri import parts

_DOT_SEGMENT = re.compile(r"(?<![^/])(?:\.|%2e){1,2}(?![^/])", re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    """A backend's answer. The names of its headers are in lower case."""

    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    # Whether the body went on past the request's `limit`.
    is_cut: bool = False
    # The request's URL as errors show it.
    place: str = ""

    def text(self) -> str:
        """The body, with U+FFFD for bytes that are not UTF-8."""
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        """The body as JSON. Anything else fails as `unavailable`."""
        try:
            return json.loads(self.body)
        except ValueError as error:
            problem = f"returned nonsense: not JSON ({error})"
            raise Error("unavailable", f"the backend at {self.place} {problem}") from None

    def success(self) -> Self:
        """Gives this response if its status is 2xx, and otherwise raises what the status means."""
        status, backend = self.status, f"the backend at {self.place}"
        if 200 <= status < 300:
            return self
        if status in (401, 403):
            fix = "check the `headers` of its `http` grant"
            raise Error("denied", f"{backend} denied access (HTTP {status}); {fix}")
        if status in (404, 410):
            raise Error("not-found", f"{self.place} was not found (HTTP {status})")
        if status in (408, 504):
            raise Error("unavailable", f"{backend} is too slow: it timed out")
        if status == 429:
            seconds = self.headers.get("retry-after", "")
            when = f"in {seconds} s" if seconds.isdecimal() else "later"
            raise Error("unavailable", f"{backend} has rate-limited this client; try again {when}")
        if status >= 500:
            raise Error("unavailable", f"{backend} is down: HTTP {status}")
        raise Error("internal", f"{backend} refused the request (HTTP {status})")


@dataclass(frozen=True)
class Request:
    """A request. The grant must list a method beyond GET and HEAD."""

    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    # The most bytes of the answer to read.
    limit: int | None = None

    @property
    def place(self) -> str:
        """The URL as errors show it."""
        return _without_query(self.url)

    def send(self) -> Response:
        """Sends it and waits for the answer, whatever its status."""
        return self.start().wait()

    def start(self) -> "Pending":
        """Sends it without waiting, so that several requests can be under way together."""
        return Pending(self, _host.current.start(self))


class Pending:
    """A request that is under way."""

    def __init__(self, request: Request, finish: Callable[[], Response]) -> None:
        self._request, self._finish = request, finish
        self._response: Response | None = None

    def wait(self) -> Response:
        """Waits for the answer, whatever its status."""
        if self._response is None:
            whole = self._finish()
            body = whole.body[: self._request.limit]
            self._response = replace(
                whole,
                body=body,
                headers={name.lower(): value for name, value in whole.headers.items()},
                is_cut=len(body) < len(whole.body),
                place=self._request.place,
            )
        return self._response


def url(template: str, /, **values: object) -> str:
    """Like `prompthost.uri`. It fails if a value puts `.` or `..` into the path."""
    whole, encoded = "", []
    for text, is_encoded in parts(template, values):
        if is_encoded:
            encoded.append((len(whole), len(whole) + len(text)))
        whole += text
    path = _without_query(whole)
    for dots in _DOT_SEGMENT.finditer(path):
        if any(start <= dots.end() and dots.start() <= end for start, end in encoded):
            raise Error("invalid-argument", f'"." and ".." are not allowed in {path}')
    return whole


def _without_query(url: str) -> str:
    """Clients see errors, and a query may hold what they should not."""
    return url.partition("#")[0].partition("?")[0]


def get(url: str, headers: Mapping[str, str] | None = None) -> Response:
    """GETs a URL, and fails unless the status is 2xx."""
    return Request(url, headers=headers or {}).send().success()


def get_json(url: str, headers: Mapping[str, str] | None = None) -> Any:
    """GETs a URL and reads its JSON."""
    return get(url, {"accept": "application/json", **(headers or {})}).json()


def post_json(url: str, value: object, headers: Mapping[str, str] | None = None) -> Any:
    """POSTs a value as JSON, and reads the JSON of the answer."""
    usual = {"accept": "application/json", "content-type": "application/json"}
    request = Request(url, "POST", usual | dict(headers or {}), json.dumps(value).encode())
    return request.send().success().json()
