"""Counts the requests for which `prompthost search` has the right prompt among its first five."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def rows(file: Path) -> list[list[str]]:
    return [line.split("\t") for line in file.read_text().splitlines() if line]


def output(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def install(prompthost: Path, clones: Path, work: Path) -> Path:
    """Packs each library, and returns a config that serves them all."""
    tables = []
    for name, repository, commit in rows(HERE / "libraries.tsv"):
        clone = clones / repository.replace("/", "+")
        if not clone.exists():
            output("git", "clone", "--no-checkout", f"https://github.com/{repository}", clone)
            output("git", "-C", clone, "checkout", commit)
        if output("git", "-C", clone, "rev-parse", "HEAD").strip() != commit:
            raise SystemExit(f"{clone} is not at {commit}")
        output(prompthost, "pack", clone, "-o", work / f"{name}.wasm")
        tables.append(f"[plugins.{name}]\nsource = '{name}.wasm'\n")
    config = work / "prompthost.toml"
    config.write_text("".join(tables))
    return config


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompthost", type=Path, help="the binary")
    parser.add_argument("clones", type=Path, help="a folder for the libraries")
    parser.add_argument("requests", type=Path, nargs="+", help="lines of: request, tab, name")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["PROMPTHOST_CACHE"] = f"{work}/cache"
        os.environ["PROMPTHOST_CONFIG"] = str(install(args.prompthost, args.clones, Path(work)))

        def names(*words: str) -> list[str]:
            prompts = json.loads(output(args.prompthost, *words, "--json"))["prompts"]
            # What stands before a dot is the plugin or the folder.
            return [prompt["name"].rpartition(".")[2] for prompt in prompts]

        served = names("list")
        for file in args.requests:
            requests, found = rows(file), 0
            for request, right in requests:
                best = names("search", request)[:5]
                found += right in best
                if right not in best:
                    cause = "missed" if right in served else "not served"
                    print(f"  {cause}: {right} for {request!r}; got {', '.join(best)}")
            print(f"{file.name}: {found} of {len(requests)}, among {len(served)} prompts")


if __name__ == "__main__":
    main()
