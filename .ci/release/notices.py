"""Collects the licences and notices of all the code that is built into the binary."""

import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

from project import NAME, ROOT, Refusal, run

NOTICE = re.compile(r"(?i)(licen[cs]e|unlicense|copying|copyright|notice)(?!.*\.rs$)")
RULE = "\n" + "=" * 100 + "\n"


def write(folder: Path) -> None:
    folder.mkdir()
    shutil.copy(ROOT / "LICENSE", folder)
    (folder / "THIRD-PARTY-NOTICES.txt").write_text(_of_crates(), "utf-8")
    standard_library = Path(run("rustc", "--print", "sysroot").strip(), "share/doc/rust")
    shutil.copy(standard_library / "COPYRIGHT-library.html", folder / "RUST-NOTICES.html")


def _crates() -> set[str]:
    """As NAME@VERSION: the host's on any system, and those of the components that it holds."""
    edges = ["--edges", "normal,no-proc-macro", "--target", "all"]
    tree = run("cargo", "tree", "--locked", "--package", NAME, *edges, "--prefix", "none")
    crates = {"@".join(found) for found in re.findall(r"(?m)^(\S+) v(\S+)", tree)}
    stamps = "".join(path.read_text("utf-8") for path in ROOT.glob("host/**/*.stamp"))
    in_components = re.findall(r"(?m)^crates (.+)", stamps)
    if not in_components:
        raise Refusal("no .stamp under host/ lists a component's crates; run plugins/build")
    return crates.union(*(line.split() for line in in_components))


def _of_crates() -> str:
    crates = _crates()
    metadata = json.loads(
        run("cargo", "metadata", "--locked", "--all-features", "--format-version=1")
    )
    index = []
    # Most crates have the same few texts, so each is given once.
    users: defaultdict[str, list[str]] = defaultdict(list)
    for package in metadata["packages"]:
        name, version = package["name"], package["version"]
        if package["source"] is None or f"{name}@{version}" not in crates:
            continue
        source = Path(package["manifest_path"]).parent
        files = [it for it in sorted(source.rglob("*")) if NOTICE.match(it.name) and it.is_file()]
        if not files and not package["license"]:
            raise Refusal(f"the crate {name} names no licence, so it cannot be shipped")
        index.append(f"{name} {version}: {package['license'] or 'see its text below'}")
        if not files:
            authors = ", ".join(package["authors"]) or package["repository"] or "its authors"
            index.append(f"    from {authors}; it has no licence file of its own")
        for file in files:
            text = file.read_text("utf-8", "replace").strip("\n")
            users[text].append(f"{name} {version}: {file.relative_to(source).as_posix()}")
    introduction = (
        f"{NAME} and its built-in plugins are made with these crates, some only on certain systems."
        "\nThe source of each is at https://crates.io/crates/NAME/VERSION."
        "\nRUST-NOTICES.html covers Rust's standard library.\n\n"
    )
    texts = ("\n".join(names) + f"\n\n{text}\n" for text, names in users.items())
    return RULE.join([introduction + "\n".join(index) + "\n", *texts])
