"""Folders that the plugin wants and the admin has granted. They are read-only."""

from pathlib import Path

from . import _host


def folder(name: str) -> Path:
    """The folder, which is `/NAME` in the sandbox. It fails as `denied` if it is not granted."""
    return _host.current.folder(name)


def is_granted(name: str) -> bool:
    """Unlike a read that is refused, asking leaves no warning in the log."""
    return _host.current.has_folder(name)
