"""What componentize-py runs."""

from . import archive

# This comes first, so that everything else is imported from bytecode.
_archive = archive.install()

from .build import build  # noqa: E402

build(_archive)
