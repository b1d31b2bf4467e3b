"""Loads plugin.py, reports on it to `prompthost build`, and readies the memory for calls."""

import gc
import json
import os
import sys
import warnings
import weakref
from importlib import import_module
from pathlib import Path

from prompthost import Plugin, log

from . import exports, packages, places
from .archive import Archive
from .loading import Loader
from .sandbox import Sandbox

# They take up the memory of every call.
_MOST_DATA = 8 << 20


def build(archive: Archive) -> None:
    loader = Loader()
    try:
        plugin = getattr(loader.load("plugin"), "plugin", None)
        if not isinstance(plugin, Plugin):
            raise TypeError("plugin.py must set `plugin` to a `prompthost.Plugin`")
        exports.serve(plugin)
    except BaseException as error:
        _report(error=f"the plugin cannot be loaded: {loader.explain(error)}")
        raise
    # componentize-py has little room for output, and the warnings are not about the author's code.
    with warnings.catch_warnings(action="ignore"):
        for root, package in sorted(packages.in_use()):
            if places.is_installed(root):
                loader.load_library(root, package)
                data = packages.data_files(root, package)
                if sum(map(os.path.getsize, data)) <= _MOST_DATA:
                    archive.add_data(data)
                else:
                    size = f"over {_MOST_DATA >> 20} MiB of data files"
                    warning = f"the library {package} has {size}, so only the build can read them"
                    loader.warnings[f"data of {package}"] = warning
            archive.add(root, package)
    archive.add(places.SDK, "prompthost")
    archive.add(places.SDK, "prompthost_guest")

    uses = {"git": "prompthost.git" in sys.modules, "skills": plugin.skill_lister is not None}
    _report(
        world="-".join(["python", *(it for it in uses if uses[it])]),
        warnings=list(loader.warnings.values()),
        # Compiling has doubled the memory, which never shrinks.
        again=archive.has_compiled_library,
    )
    if archive.has_compiled_library:
        raise RuntimeError("the standard library is compiled now, so build again")
    if uses["git"]:
        from .git import Repository

        Sandbox.open_repository = Repository
    if plugin.skill_lister:
        from . import skills

        skills.serve(plugin.skill_lister)
    if "logging" in sys.modules:
        _forward_logging()
    _prepare_for_calls()


def _report(**fields: object) -> None:
    text = json.dumps(fields, ensure_ascii=False)
    Path(places.SCRATCH, "report.json").write_text(text, "utf-8", "replace")


def _forward_logging() -> None:
    """What no handler takes would be printed, and so lose its level."""
    import logging

    levels = {logging.ERROR: log.error, logging.WARNING: log.warn, logging.INFO: log.info}

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            write = next((it for least, it in levels.items() if record.levelno >= least), log.debug)
            write(self.format(record))

    logging.lastResort = Handler()


def _prepare_for_calls() -> None:
    """Does once what each call would otherwise do again."""
    # `strptime` imports this at its first use.
    import_module("_strptime")
    # Each handle from the host gets a finalizer, and the first of them registers an exit hook.
    weakref.finalize(Plugin, int).detach()
    # A collection writes to every object that it looks at, and the host has to restore each page
    # that a call has written to.
    gc.collect()
    gc.freeze()
