"""Where componentize-py shows folders during the build. None of them exists in a call."""

STANDARD_LIBRARY = "/python"
# These are numbered in the order in which `prompthost build` names them.
SDK = "/0"
PROJECT = "/1"
KEPT = "/2"
SCRATCH = "/3"
# componentize-py adds one or more folders of installed packages after those.
_OWN = (SDK, PROJECT, KEPT, SCRATCH)


def root_of(path: str) -> str:
    return "/" + path.removeprefix("/").partition("/")[0] if path.startswith("/") else ""


def is_authors(path: str) -> bool:
    return root_of(path) == PROJECT


def is_installed(path: str) -> bool:
    root = root_of(path)
    return root[1:].isdigit() and root not in _OWN


def is_build_only(path: str) -> bool:
    root = root_of(path)
    return root[1:].isdigit() or root == STANDARD_LIBRARY


def shown(path: str) -> str:
    """A source file as its author knows it: relative to the project, or to its library's folder."""
    return path.removeprefix(root_of(path) + "/") if is_build_only(path) else path


def package_of(path: str) -> str:
    return shown(path).partition("/")[0].partition(".")[0]
