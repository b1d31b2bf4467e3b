"""Imports the author's code during the build, and names what cannot work in the sandbox."""

import ast
import builtins
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from . import packages, places, traces

_NO_SOCKETS = "sockets, and a plugin has none; make requests with `prompthost.http`"
_SOCKET_MODULES = {"socket", "ssl", "http.client", "urllib.request", "ftplib", "smtplib"}
# Many libraries import these for a feature that they can do without.
_NOT_FOR_AUTHORS = {
    "asyncio": "an event loop, and a plugin has none; use plain functions",
    "multiprocessing": "other programs, and a plugin can start none",
    "subprocess": "other programs, and a plugin can start none",
}


class Loader:
    """Within `with`, it sees every import, and as a finder each search of folders for a module."""

    def __init__(self) -> None:
        self.warnings: dict[str, str] = {}
        self._import = builtins.__import__
        # The native file of each module that was looked for, unless it has source too.
        self._natives: dict[str, str] = {}

    def __enter__(self) -> None:
        builtins.__import__ = self._watch
        sys.meta_path.insert(-1, self)

    def __exit__(self, *exception: object) -> None:
        builtins.__import__ = self._import
        sys.meta_path.remove(self)

    def load(self, name: str) -> ModuleType:
        """Also runs the imports inside the author's functions, so that calls find them done."""
        with self:
            module, seen = import_module(name), set[str]()
            while unseen := [it for it in _authors_modules() if it.__name__ not in seen]:
                for each in unseen:
                    seen.add(each.__name__)
                    self._import_deferred(each)
        return module

    def load_library(self, root: str, package: str) -> None:
        """Another library may import it only at its first use, which every call would pay for."""
        # Whatever is wrong with it shows when it is used, as it would anywhere.
        with self, suppress(Exception):
            import_module(package)
        # One that has looked for its extension and gone on has another way to work.
        natives = packages.native_files(root, package)
        tried = [it for it in natives if it in self._natives.values()]
        if natives and not (tried and package in sys.modules):
            need = _needs_native((tried or natives)[0])
            self.warnings.setdefault(package, f"the library {package} {need}")

    def explain(self, error: BaseException) -> str:
        """Why the author's code cannot be loaded."""
        causes = [it for it in traces.chain(error) if isinstance(it, ImportError)]
        frames = traces.frames(error)
        after = frames[max((i + 1 for i, it in enumerate(frames) if it.is_authors), default=0) :]
        library = next((it for it in after if places.is_build_only(it.path)), None)
        what = f"imports {places.package_of(library.path)}, which " if library else ""
        where = traces.origin(error) or "the plugin"
        for cause in causes:
            is_missing = isinstance(cause, ModuleNotFoundError)
            name = cause.name or ""
            if native := self._native_behind(cause):
                return f"{where} {what}{_needs_native(native)}"
            if is_missing and name.lstrip("_") in _SOCKET_MODULES:
                return f"{where} {what}needs {_NO_SOCKETS}"
            if is_missing and name.partition(".")[0] in sys.stdlib_module_names:
                return f"{where} {what}needs the module {name}, and Python on WASI lacks that"
            if is_missing and cause is error and name and "." not in name:
                fix = "add its package to requirements.txt and install that into .venv"
                return f"{where} {what}needs {name}, and that is not installed; {fix}"
        return "\n".join(traces.lines(error))

    def _native_behind(self, error: ImportError) -> str | None:
        if error.path and packages.is_only_native(error.path):
            return error.path
        # `from package import module` gives the two names apart.
        inner = f"{error.name}.{getattr(error, 'name_from', '')}"
        return self._natives.get(error.name or "") or self._natives.get(inner)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        start = name.rpartition(".")[2] + "."
        for folder in path or sys.path:
            if (places.is_installed(folder) or places.is_authors(folder)) and os.path.isdir(folder):
                for file in (f"{folder}/{it}" for it in os.listdir(folder) if it.startswith(start)):
                    if packages.is_only_native(file):
                        self._natives[name] = file

    def _watch(self, name: str, *rest: Any, **named: Any) -> ModuleType:
        fromlist, level = (*rest[2:4], None, None)[:2]
        if not level:
            for each in (name, *(f"{name}.{it}" for it in fromlist or ())):
                if each in _SOCKET_MODULES or each in _NOT_FOR_AUTHORS:
                    self._note(each, sys._getframe(1))
        return self._import(name, *rest, **named)

    def _note(self, name: str, importer: FrameType) -> None:
        need, library = _NOT_FOR_AUTHORS.get(name, _NO_SOCKETS), name
        path = importer.f_code.co_filename
        if not (places.is_authors(path) or (places.is_installed(path) and name in _SOCKET_MODULES)):
            return
        frame: FrameType | None = importer
        while frame and not places.is_authors(path := frame.f_code.co_filename):
            library = places.package_of(path) if places.is_installed(path) else library
            frame = frame.f_back
        if frame:
            where = f"{places.shown(path)}:{frame.f_lineno}"
            self.warnings.setdefault(library, f"{where} imports {library}, which uses {need}")

    def _import_deferred(self, module: ModuleType) -> None:
        path = str(module.__file__)
        for statement, is_optional in _deferred(ast.parse(Path(path).read_bytes(), path)):
            vars(statement)["is_lazy"] = 0
            code = compile(ast.Module([statement], []), path, "exec")
            try:
                exec(code, dict(vars(module)))
            except Exception as error:
                if not is_optional:
                    self.warnings[f"{path}:{statement.lineno}"] = self.explain(error)


def _authors_modules() -> Iterator[ModuleType]:
    for module in list(sys.modules.values()):
        path = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if isinstance(path, str) and places.is_authors(path) and path.endswith(".py"):
            yield module


def _deferred(
    node: ast.AST, in_function: bool = False, in_try: bool = False
) -> Iterator[tuple[ast.stmt, bool]]:
    """The imports that loading a module does not run, and whether each is within a `try`."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        if in_function or getattr(node, "is_lazy", False):
            yield node, in_try
        return
    in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _deferred(child, in_function, in_try or isinstance(node, ast.Try))


def _needs_native(path: str) -> str:
    extension = places.shown(path).partition(".")[0].replace("/", ".")
    return (
        f"needs the native extension {extension}, and a plugin cannot run machine code; "
        "use a library that is pure Python, or one that is built for WASI"
    )
