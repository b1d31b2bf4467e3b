"""Keeps bytecode and libraries' data files in memory, where a call can still load them.

It imports little, since whatever comes before `install` is compiled from source at every build.
"""

import marshal
import os
import sys
import zlib
from importlib.machinery import ModuleSpec, SourceFileLoader

from . import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, ModuleType

    from .data_files import Entry

# They need a screen or a way to run programs, or they only test the rest.
_LEFT_OUT = {"ensurepip", "idlelib", "tkinter", "turtle", "turtledemo", "venv", "test", "tests"}


class Archive:
    """A finder and loader for `sys.meta_path`."""

    def __init__(self) -> None:
        # Each module's source file and bytecode.
        self.modules: dict[str, tuple[str, bytes]] = {}
        self.data: dict[str, bytes] = {}
        self.has_compiled_library = False

    def add(self, root: str, package: str) -> None:
        """Adds a top-level module, or a package with all that is in it."""
        for name, path in _sources(root, package):
            # The standard library is kept whole for later builds.
            if name in sys.modules and root != places.STANDARD_LIBRARY:
                continue
            try:
                code = SourceFileLoader(name, path).get_code(name)
            except SyntaxError:
                # Packages ship such files as templates, or for other versions of Python.
                continue
            self.modules[name] = (path, zlib.compress(marshal.dumps(code)))

    def add_data(self, paths: list[str]) -> None:
        """Adds data files, and becomes the loader of the packages that were loaded with them."""
        for path in paths:
            with open(path, "rb") as file:
                self.data[path] = zlib.compress(file.read())
        packages = {places.package_of(path) for path in paths}
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in packages and (spec := getattr(module, "__spec__", None)):
                module.__loader__ = spec.loader = self  # type: ignore[assignment]

    def get_resource_reader(self, name: str) -> "Entry":
        return self._entry(os.path.dirname(sys.modules[name].__file__ or ""))

    def get_data(self, path: str) -> bytes:
        return self._entry(os.path.normpath(path)).read_bytes()

    def _entry(self, path: str) -> "Entry":
        from .data_files import Entry

        return Entry(self.data, path)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        source = self.modules[name][0]
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        spec.has_location = True
        if source.endswith("/__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        exec(self.get_code(module.__name__), module.__dict__)

    def get_code(self, name: str) -> "CodeType":
        code: CodeType = marshal.loads(zlib.decompress(self.modules[name][1]))
        return code


def _sources(folder: str, name: str, prefix: str = "") -> "Iterator[tuple[str, str]]":
    path = f"{folder}/{name}"
    if os.path.isfile(f"{path}/__init__.py"):
        yield prefix + name, f"{path}/__init__.py"
    elif os.path.isfile(f"{path}.py"):
        yield prefix + name, f"{path}.py"
        return
    if os.path.isdir(path):
        for inner in _names_in(path):
            yield from _sources(path, inner, f"{prefix}{name}.")


def _names_in(folder: str) -> list[str]:
    names = {entry.removesuffix(".py") for entry in os.listdir(folder)}
    names -= _LEFT_OUT | {"__init__", "__main__", "__pycache__"}
    return sorted(name for name in names if "." not in name)


def install() -> Archive:
    """Starts the archive with the standard library, which only a project's first build compiles."""
    archive = Archive()
    kept = f"{places.KEPT}/standard-library-{zlib.crc32(sys.version.encode()):08x}"
    try:
        with open(kept, "rb") as file:
            archive.modules = marshal.load(file)
    except (OSError, EOFError, ValueError):
        sys.dont_write_bytecode = True
        for name in _names_in(places.STANDARD_LIBRARY):
            archive.add(places.STANDARD_LIBRARY, name)
        sys.dont_write_bytecode = False
        unfinished = f"{kept}.{os.urandom(8).hex()}"
        with open(unfinished, "wb") as file:
            marshal.dump(archive.modules, file)
        os.replace(unfinished, kept)
        archive.has_compiled_library = True
    # After the modules that are built in, and before the search of folders.
    sys.meta_path.insert(-1, archive)
    sys.pycache_prefix = f"{places.KEPT}/bytecode"
    return archive
