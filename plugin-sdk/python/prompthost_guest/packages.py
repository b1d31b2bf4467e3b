"""Finds the packages that a call may import from: those that are loaded, and what they require."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from . import places


def in_use() -> set[tuple[str, str]]:
    """Each as its folder and its top-level name."""
    paths = {vars(module).get("__file__") for module in _modules()}
    found = {
        (places.root_of(path), places.package_of(path))
        for path in paths
        if isinstance(path, str) and (places.is_authors(path) or places.is_installed(path))
    }
    for root in {root for root, _ in found} - {places.PROJECT}:
        loaded = {name for place, name in found if place == root}
        found |= {(root, name) for name in _required(root, loaded)}
    return found


def data_files(root: str, package: str) -> list[str]:
    code = (".py", ".pyc", ".pyi", ".typed", ".so", ".pyd")
    return [path for path in _files(root, package) if not path.endswith(code)]


def _files(root: str, package: str) -> list[str]:
    walk = os.walk(f"{root}/{package}")
    return sorted(f"{folder}/{name}" for folder, _, names in walk for name in names)


def native_files(root: str, package: str) -> list[str]:
    """The package's extensions that were built for another system than WASI."""
    paths = _files(root, package)
    paths += [f"{root}/{name}" for name in os.listdir(root) if name.startswith(f"{package}.")]
    return sorted(filter(is_only_native, paths))


def is_only_native(path: str) -> bool:
    """Some libraries ship a module both compiled and as source, and the source then serves."""
    folder, _, file = path.rpartition("/")
    if not file.endswith((".so", ".pyd")) or os.path.exists(f"{folder}/{file.split('.')[0]}.py"):
        return False
    with open(path, "rb") as stream:
        return stream.read(4) != b"\0asm"


def _modules() -> Iterator[object]:
    # A library may put any object there.
    return (each for each in list(sys.modules.values()) if isinstance(each, type(sys)))


def _required(root: str, loaded: set[str]) -> set[str]:
    """importlib.metadata would do this, but all that it imports would stay in the component."""
    infos = {_plain(each.name.partition("-")[0]): each for each in Path(root).glob("*.dist-info")}
    names = {key: _top_level(info) for key, info in infos.items()}
    pending, seen = [key for key in infos if names[key] & loaded], set()
    while pending:
        if (key := pending.pop()) in infos and key not in seen:
            seen.add(key)
            needs = re.findall(r"(?m)^Requires-Dist: ([\w.-]+)(.*)", _read(infos[key] / "METADATA"))
            pending += [_plain(name) for name, condition in needs if "extra" not in condition]
    return {name for key in seen for name in names[key]}


def _top_level(info: Path) -> set[str]:
    return set(re.findall(r"(?m)^(\w+)[^,\n]*\.(?:py|so|pyd),", _read(info / "RECORD")))


def _read(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.exists() else ""


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
