"""The server's log, which only the admin sees."""

from . import _host


def debug(message: object) -> None:
    """For the plugin's author."""
    _host.current.write_log("debug", str(message))


def info(message: object) -> None:
    """Normal operation."""
    _host.current.write_log("info", str(message))


def warn(message: object) -> None:
    """Something was worked around."""
    _host.current.write_log("warn", str(message))


def error(message: object) -> None:
    """Something failed."""
    _host.current.write_log("error", str(message))
