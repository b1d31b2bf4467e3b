"""Each way to install, as far as a first prompt. The release workflow runs this on every system."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import unittest
import zipfile
from pathlib import Path

from user import FILE_STEM, FILES, IS_WINDOWS, NPM_PACKAGES, VERSION, Command, User

WHEELS = ["--no-index", "--find-links", str(FILES / "pypi")]
UVX = ["uvx", *WHEELS, "prompthost"]
NPX = ["npx", "--yes", *(f"--package={it}" for it in NPM_PACKAGES), "prompthost"]


class FirstPrompt(User):
    def test_uvx(self) -> None:
        seconds = self.serves(*UVX, "serve")
        print(f"\nuvx: {seconds:.1f} s from the file to a first prompt", file=sys.stderr)

    def test_npx(self) -> None:
        seconds = self.serves(*NPX, "serve")
        print(f"\nnpx: {seconds:.1f} s from the file to a first prompt", file=sys.stderr)

    def test_archive(self) -> None:
        if IS_WINDOWS:
            shutil.unpack_archive(FILES / f"{FILE_STEM}.zip", self.home / FILE_STEM)
        else:
            self.call("tar", "-xzf", FILES / f"{FILE_STEM}.tar.gz")
        program = self.home / FILE_STEM / "prompthost"
        self.assertEqual(self.call(program, "--version"), f"prompthost {VERSION}\n")
        self.serves(program, "serve")

    def test_bundle(self) -> None:
        bundle, folder = FILES / f"{FILE_STEM}.mcpb", self.home / "bundle"
        if IS_WINDOWS:
            zipfile.ZipFile(bundle).extractall(folder)
        else:
            # Python's own would not make the binary executable.
            subprocess.run(["unzip", "-q", bundle, "-d", folder], check=True)
        launch = json.loads((folder / "manifest.json").read_text())["server"]["mcp_config"]
        self.serves(launch["command"].replace("${__dirname}", str(folder)), *launch["args"])


@unittest.skipIf(IS_WINDOWS and "CI" not in os.environ, "it would use this user's own data folder")
class Connect(User):
    def connect(self, *program: str | Path) -> tuple[str, Command]:
        said = self.call(*program, "connect", "codex", "--apply")
        entry = tomllib.loads((self.home / "config.toml").read_text())["mcp_servers"]["prompthost"]
        return said, [entry["command"], *entry["args"]]

    def outlasts(self, runner: Command, cache: str) -> None:
        said, command = self.connect(*runner)
        self.assertTrue(IS_WINDOWS or f"copied to {command[0]}" in said, said)
        shutil.rmtree(self.home / cache)
        self.serves(*command)

    def test_uvx(self) -> None:
        self.outlasts(UVX, "of-uv")

    def test_npx(self) -> None:
        self.outlasts(NPX, "of-npm")

    def test_pipx_run(self) -> None:
        self.environment |= {"UV_FIND_LINKS": (FILES / "pypi").as_uri(), "UV_NO_INDEX": "1"}
        self.outlasts(["pipx", "run", "--backend", "uv", "prompthost"], "of-uv")

    def test_an_installed_tool_is_not_copied(self) -> None:
        tools, commands = self.home / "tools", self.home / "commands"
        self.environment |= {"UV_TOOL_DIR": str(tools), "UV_TOOL_BIN_DIR": str(commands)}
        self.call("uv", "tool", "install", *WHEELS, "prompthost")
        _, command = self.connect(commands / "prompthost")
        self.assertIn(Path(command[0]).relative_to(self.home).parts[0], ["tools", "commands"])
        shutil.rmtree(self.home / "of-uv")
        self.serves(*command)
