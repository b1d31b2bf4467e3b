"""Makes the release files from binaries that are already built."""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import formats
import notices
from binaries import Binary, inspect
from project import REPOSITORY, ROOT, Refusal

USUAL_OUT = ROOT / "target/release-files"


def main() -> None:
    parser = argparse.ArgumentParser(".ci/release/run", description=__doc__)
    parser.add_argument("binaries", nargs="+", type=Path, metavar="BINARY")
    parser.add_argument("--out", type=Path, help="a new folder, instead of target/release-files")
    parser.add_argument(
        "--any-glibc", action="store_true", help="for a trial: take a binary that needs a newer one"
    )
    options = parser.parse_args()
    out: Path = options.out or USUAL_OUT
    if options.out and out.exists():
        raise Refusal(f"{out} exists; name a new folder")

    binaries = [inspect(path, options.any_glibc) for path in options.binaries]
    systems = [binary.system for binary in binaries]
    if twice := {system for system in systems if systems.count(system) > 1}:
        raise Refusal(f"there is more than one binary for {', '.join(twice)}")

    # The files keep their modes, and every user must be able to read them.
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        written = write(binaries, Path(scratch))
        if out.exists():
            shutil.rmtree(out)
        shutil.move(written, out)
    for file in sorted(it for it in out.rglob("*") if it.is_file()):
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file}")
    if not REPOSITORY:
        print(
            "These files name no repository, so they can be installed but not published. "
            "To name one, set GITHUB_REPOSITORY to OWNER/NAME, or add it as the remote `origin`.",
            file=sys.stderr,
        )


def write(binaries: list[Binary], scratch: Path) -> Path:
    folders = formats.Folders(scratch / "out", scratch, scratch / "notices")
    folders.out.mkdir()
    notices.write(folders.notices)
    kinds = [formats.bundle, formats.npm_binary, formats.archive, formats.wheel]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in [pool.submit(kind, binary, folders) for binary in binaries for kind in kinds]:
            job.result()
    formats.npm_launcher(binaries, folders)
    formats.server_json(folders.out)
    formats.checksums(folders.out)
    return folders.out


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        sys.exit(f"error: {refusal}")
