"""A user with a new home, no Rust and no registry, and a client that asks for a first prompt."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Sequence
from pathlib import Path

FILES = Path(os.environ["RELEASE_FILES"]).resolve()
VERSION: str = json.loads((FILES / "server.json").read_text())["version"]
IS_WINDOWS = os.name == "nt"
CPU = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x64"
SYSTEM = f"{sys.platform}-{CPU}"
FILE_STEM = f"prompthost-{VERSION}-{platform.system().lower().replace('darwin', 'macos')}-{CPU}"
NPM_PACKAGES = [FILES / f"npm/prompthost{part}-{VERSION}.tgz" for part in ("", f"-{SYSTEM}")]

CLIENT = {"name": "test", "version": "1"}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}
PROMPT = {"name": "analyze-code", "arguments": {"language": "Modula-2"}}

Command = Sequence[str | Path]


class User(unittest.TestCase):
    def setUp(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.home, temporary = scratch / "a home", scratch / "temporary"
        self.home.mkdir()
        temporary.mkdir()
        path = [it for it in os.get_exec_path() if not shutil.which("cargo", path=it)]
        # Windows starts little without its own variables.
        self.environment = (dict(os.environ) if IS_WINDOWS else {}) | {
            "PATH": os.pathsep.join(path),
            "HOME": str(self.home),
            "CODEX_HOME": str(self.home),
            **dict.fromkeys(["TMPDIR", "TMP", "TEMP"], str(temporary)),
            "PROMPTHOST_CACHE": str(self.home / "compiled"),
            "UV_CACHE_DIR": str(self.home / "of-uv"),
            "UV_OFFLINE": "1",
            "PIPX_HOME": str(self.home / "of-pipx"),
            "PIP_NO_INDEX": "1",
            "NPM_CONFIG_CACHE": str(self.home / "of-npm"),
            "NPM_CONFIG_OFFLINE": "true",
            "NPM_CONFIG_AUDIT": "false",
            "NPM_CONFIG_UPDATE_NOTIFIER": "false",
        }

    def start(self, command: Command) -> subprocess.Popen[str]:
        program = shutil.which(command[0], path=self.environment["PATH"]) or command[0]
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [program, *command[1:]],
            cwd=self.home,
            env=self.environment,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def call(self, *command: str | Path, status: int = 0) -> str:
        """Returns all that it printed."""
        process = self.start(command)
        printed = "".join(process.communicate(timeout=300))
        self.assertEqual(process.returncode, status, printed)
        return printed

    def get_prompt(self, server: subprocess.Popen[str]) -> None:
        assert server.stdin and server.stdout
        messages: list[dict[str, object]] = [
            {"id": 1, "method": "initialize", "params": HELLO},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "prompts/get", "params": PROMPT},
        ]
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                answers = (json.loads(line) for line in server.stdout)
                answer = next((it for it in answers if "id" in it), None)
                if answer is None:
                    self.fail(f"the server ended: {server.communicate()[1]}")
        assert answer
        self.assertIn("Modula-2", answer["result"]["messages"][0]["content"]["text"])

    def serves(self, *command: str | Path) -> float:
        """Returns the seconds until the first prompt."""
        started = time.monotonic()
        server = self.start(command)
        self.get_prompt(server)
        seconds = time.monotonic() - started
        log = server.communicate(timeout=60)[1]
        self.assertEqual(server.returncode, 0, log)
        return seconds
