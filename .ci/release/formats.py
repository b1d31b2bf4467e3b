"""One function for each kind of release file. Each lays out a folder, and has a tool pack it."""

import hashlib
import json
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from binaries import Binary
from packaging.version import Version
from project import (
    DESCRIPTION,
    LICENSE,
    NAME,
    OWNER,
    README,
    SERVER_NAME,
    URL,
    VERSION,
    run,
)

SERVER_SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
PYTHON_VERSION = str(Version(VERSION))


@dataclass(frozen=True)
class Folders:
    out: Path
    scratch: Path
    notices: Path

    def stage(self) -> Path:
        """A new folder with what every package holds."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch), "package")
        shutil.copytree(self.notices, folder)
        (folder / "README.md").write_text(README, "utf-8")
        return folder


def archive(binary: Binary, folders: Folders) -> None:
    folder, name = folders.stage(), _file_stem(binary)
    _install(binary.path, folder / binary.file_name)
    if binary.os == "win32":
        # Windows makes a folder of its own for what it unpacks.
        shutil.make_archive(str(folders.out / name), "zip", folder)
        return
    with tarfile.open(folders.out / f"{name}.tar.gz", "w:gz", compresslevel=6) as tar:
        tar.add(folder, name, filter=_without_owner)


def wheel(binary: Binary, folders: Folders) -> None:
    """Installers put the binary itself on the PATH, so no Python runs when it starts."""
    folder, name = Path(tempfile.mkdtemp(dir=folders.scratch)), f"{NAME}-{PYTHON_VERSION}"
    _install(binary.path, folder / f"{name}.data/scripts" / binary.file_name)
    info = folder / f"{name}.dist-info"
    shutil.copytree(folders.notices, info / "licenses")
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {NAME}",
        f"Version: {PYTHON_VERSION}",
        f"Summary: {DESCRIPTION}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {file.name}" for file in sorted(folders.notices.iterdir())),
        *([f"Project-URL: Repository, {URL}"] if URL else []),
        "Description-Content-Type: text/markdown",
    ]
    (info / "METADATA").write_text("\n".join([*metadata, "", README]), "utf-8")
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\n"
        f"Tag: py3-none-{binary.wheel_tag}\n"
    )
    run(sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", _made(folders.out / "pypi"))


def npm_binary(binary: Binary, folders: Folders) -> None:
    folder = folders.stage()
    _install(binary.path, folder / "bin" / binary.file_name)
    manifest = {
        "name": f"{NAME}-{binary.system}",
        "description": f"The binary of {NAME} for {binary.system}",
        "os": [binary.os],
        "cpu": [binary.cpu],
        **({"libc": ["glibc"]} if binary.os == "linux" else {}),
        # Yarn would otherwise leave it in a zip file, from which it cannot start.
        "preferUnplugged": True,
    }
    _npm_pack(folder, manifest, folders)


def npm_launcher(binaries: list[Binary], folders: Folders) -> None:
    folder = folders.stage()
    _install(Path(__file__).with_name("launcher.js"), folder / "launcher.js")
    manifest = {
        "name": NAME,
        "description": DESCRIPTION,
        "mcpName": SERVER_NAME,
        "type": "commonjs",
        "bin": {NAME: "launcher.js"},
        "engines": {"node": ">=26"},
        "optionalDependencies": {f"{NAME}-{it.system}": VERSION for it in binaries},
    }
    _npm_pack(folder, manifest, folders)


def bundle(binary: Binary, folders: Folders) -> None:
    """A manifest cannot choose by processor, so each binary has a bundle of its own."""
    folder, program = folders.stage(), f"server/{binary.file_name}"
    _install(binary.path, folder / program)
    manifest = {
        "manifest_version": "0.3",
        "name": NAME,
        "version": VERSION,
        "description": DESCRIPTION,
        "author": {"name": OWNER or f"The {NAME} project"},
        "license": LICENSE,
        **({"repository": {"type": "git", "url": URL}} if URL else {}),
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": {"command": f"${{__dirname}}/{program}", "args": ["serve"]},
        },
        "tools_generated": True,
        "prompts_generated": True,
        "compatibility": {"platforms": [binary.os]},
    }
    _write_json(folder / "manifest.json", manifest)
    # It validates the manifest first.
    run("mcpb", "pack", folder, folders.out / f"{_file_stem(binary)}.mcpb")


def server_json(out: Path) -> None:
    stdio = {"transport": {"type": "stdio"}}
    serve = {**stdio, "packageArguments": [{"type": "positional", "value": "serve"}]}
    packages: list[object] = [
        {"registryType": registry, "identifier": NAME, "version": version, "runtimeHint": runner}
        | serve
        for registry, version, runner in [("npm", VERSION, "npx"), ("pypi", PYTHON_VERSION, "uvx")]
    ]
    for file in sorted(out.glob("*.mcpb")) if URL else []:
        address = f"{URL}/releases/download/v{VERSION}/{file.name}"
        packages.append(
            {"registryType": "mcpb", "identifier": address, "fileSha256": _sha256(file), **stdio}
        )
    server = {
        "$schema": SERVER_SCHEMA,
        "name": SERVER_NAME,
        "description": DESCRIPTION,
        "version": VERSION,
        **({"repository": {"url": URL, "source": "github"}} if URL else {}),
        "packages": packages,
    }
    _write_json(out / "server.json", server)


def checksums(out: Path) -> None:
    """Of the files that are downloaded by hand. npm and PyPI check their own."""
    lines = [f"{_sha256(file)}  {file.name}\n" for file in sorted(out.iterdir()) if file.is_file()]
    (out / "SHA256SUMS").write_text("".join(lines))


def _npm_pack(folder: Path, manifest: Mapping[str, object], folders: Folders) -> None:
    # npm refuses a provenance statement unless this names the repository that built the package.
    repository = {"repository": {"type": "git", "url": f"git+{URL}.git"}} if URL else {}
    shared = {"version": VERSION, "license": LICENSE, **repository}
    _write_json(folder / "package.json", {**manifest, **shared})
    run("npm", "pack", "--pack-destination", _made(folders.out / "npm"), folder=folder)


def _without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def _file_stem(binary: Binary) -> str:
    os = {"darwin": "macos", "win32": "windows"}.get(binary.os, binary.os)
    return f"{NAME}-{VERSION}-{os}-{binary.cpu}"


def _install(program: Path, to: Path) -> None:
    shutil.copyfile(program, _made(to.parent) / to.name)
    to.chmod(0o755)


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _write_json(file: Path, value: object) -> None:
    file.write_text(json.dumps(value, indent=2) + "\n")


def _sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
