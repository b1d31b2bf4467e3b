"""What the registries and the licences ask of the files, and what the command refuses."""

import json
import os
import subprocess
import tarfile
import unittest
import zipfile
from pathlib import Path

from user import FILE_STEM, FILES, NPM_PACKAGES, SYSTEM, VERSION, User

SCHEMA = os.environ.get("SERVER_SCHEMA")


def member(package: Path, name: str) -> str:
    if package.suffix in (".whl", ".zip", ".mcpb"):
        with zipfile.ZipFile(package) as archive:
            return archive.read(next(it for it in archive.namelist() if it.endswith(name))).decode()
    with tarfile.open(package) as tar:
        file = tar.extractfile(next(it for it in tar if it.name.endswith(name)))
        assert file
        return file.read().decode()


class Files(User):
    def test_checksums(self) -> None:
        checked = subprocess.check_output(["sha256sum", "-c", "SHA256SUMS"], cwd=FILES, text=True)
        self.assertIn(f"{FILE_STEM}.tar.gz: OK", checked)

    def test_validators(self) -> None:
        self.call("twine", "check", "--strict", *FILES.glob("pypi/*"))
        for bundle in FILES.glob("*.mcpb"):
            self.call("mcpb", "unpack", bundle, bundle.stem)
            self.call("mcpb", "validate", f"{bundle.stem}/manifest.json")

    @unittest.skipUnless(SCHEMA, "SERVER_SCHEMA is not set")
    def test_server_json(self) -> None:
        self.call("check-jsonschema", "--schemafile", str(SCHEMA), FILES / "server.json")

    def test_the_packages_name_each_other_and_run_no_script(self) -> None:
        name = json.loads((FILES / "server.json").read_text())["name"]
        main, binary = (json.loads(member(it, "package.json")) for it in NPM_PACKAGES)
        self.assertEqual(main["mcpName"], name)
        self.assertEqual(main["optionalDependencies"][binary["name"]], VERSION)
        self.assertEqual(f"{binary['os'][0]}-{binary['cpu'][0]}", SYSTEM)
        self.assertNotIn("scripts", main | binary)
        self.assertIn(f"mcp-name: {name} ", member(next(FILES.glob("pypi/*")), "METADATA"))

    def test_every_package_has_the_notices(self) -> None:
        for package in FILES.rglob("prompthost*"):
            with self.subTest(package.name):
                self.assertIn("Apache License", member(package, "LICENSE"))
                notices = member(package, "THIRD-PARTY-NOTICES.txt")
                # A NOTICE file, C code within a crate, and a crate that only plugins use.
                for part in [": NOTICE", ": aws-lc/LICENSE", "\nwit-bindgen "]:
                    self.assertTrue(part in notices, part)


class Refusals(User):
    def refusal(self, *binaries: Path) -> str:
        command = Path(__file__).parents[2] / ".ci/release/run"
        done = subprocess.run(
            [command, "--out", self.home / "out", *binaries], capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertFalse((self.home / "out").exists())
        return done.stderr

    def test_a_binary_that_needs_a_newer_glibc(self) -> None:
        (self.home / "new.c").write_text("int gettid(void); int main(void) { return gettid(); }")
        self.call("cc", "new.c", "-o", "new")
        self.assertIn("but must run on 2.28", self.refusal(self.home / "new"))

    def test_what_is_no_binary(self) -> None:
        self.assertIn("is not a program", self.refusal(Path(__file__)))
        self.assertIn("is not a file", self.refusal(self.home / "missing"))
