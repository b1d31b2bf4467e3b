"""What every release file says about the project."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NAME = "prompthost"


class Refusal(Exception):
    """A reason to write no release, in words for the person who asked for one."""


def run(*command: str | Path, folder: Path = ROOT) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.stderr.write(done.stdout + done.stderr)
        raise Refusal(f"`{' '.join(map(str, command))}` failed")
    return done.stdout


def _github_repository() -> str | None:
    """As OWNER/NAME. The rest of a remote's URL may hold a login, and is never used."""
    if named := os.environ.get("GITHUB_REPOSITORY"):
        return named
    remote = run("git", "config", "--default", "", "remote.origin.url").strip()
    found = re.search(r"[@/]github\.com[:/]([\w-]+/[\w.-]+?)(\.git)?/?$", remote)
    return found[1] if found else None


_workspace = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
_host = tomllib.loads((ROOT / "host/Cargo.toml").read_text("utf-8"))["package"]

VERSION: str = _workspace["version"]
LICENSE: str = _workspace["license"]
DESCRIPTION: str = _host["description"]
REPOSITORY = _github_repository()
URL = REPOSITORY and f"https://github.com/{REPOSITORY}"
OWNER = REPOSITORY and REPOSITORY.partition("/")[0]
# Its name in the MCP registry, which accepts only a namespace that the publisher owns.
SERVER_NAME = f"io.github.{OWNER}/{NAME}" if OWNER else f"localhost/{NAME}"

# The project's README links to files that no package has. The registry looks for the last line.
README = f"""\
# {NAME}

{DESCRIPTION}.

```sh
{NAME} list               # shows the built-in prompts
{NAME} add ~/prompts      # adds a folder of your own
{NAME} connect --apply    # sets up every MCP client that is installed
```

`{NAME} --help` lists the other commands.{f" The manual is at <{URL}>." if URL else ""}

<!-- mcp-name: {SERVER_NAME} -->
"""
