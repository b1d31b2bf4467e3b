"""Shows the archive's data files to `importlib.resources`."""

import errno
import io
import os
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from typing import Any


@dataclass(frozen=True)
class Entry(Traversable):
    """A file or a folder. A package's folder is also its resource reader."""

    compressed: Mapping[str, bytes]
    path: str

    def files(self) -> "Entry":
        return self

    @property
    def name(self) -> str:
        return os.path.basename(self.path)

    def is_file(self) -> bool:
        return self.path in self.compressed

    def is_dir(self) -> bool:
        return any(self.iterdir())

    def iterdir(self) -> Iterator["Entry"]:
        start = self.path + "/"
        inside = (it.removeprefix(start) for it in self.compressed if it.startswith(start))
        return map(self.joinpath, sorted({it.partition("/")[0] for it in inside}))

    def joinpath(self, *descendants: str | os.PathLike[str]) -> "Entry":
        return Entry(self.compressed, os.path.normpath(os.path.join(self.path, *descendants)))

    def read_bytes(self) -> bytes:
        if not self.is_file():
            raise FileNotFoundError(errno.ENOENT, "the component has no such file", self.path)
        return zlib.decompress(self.compressed[self.path])

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> str:
        return io.TextIOWrapper(io.BytesIO(self.read_bytes()), encoding, errors).read()

    def open(self, mode: str = "r", *options: Any, **named: Any) -> Any:
        stream = io.BytesIO(self.read_bytes())
        return stream if "b" in mode else io.TextIOWrapper(stream, *options, **named)
