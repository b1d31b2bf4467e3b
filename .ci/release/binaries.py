"""Reads which system a binary is for, and refuses one that would not start on every such system."""

import re
from dataclasses import dataclass
from pathlib import Path

import lief
from project import NAME, Refusal

OLDEST_GLIBC = (2, 28)
LINUX_LIBRARIES = r"(libc|libm|libdl|libpthread|librt|libutil|libgcc_s|ld-linux-[\w-]+)\.so\.\d"


@dataclass(frozen=True)
class Binary:
    path: Path
    # These two are as Node names them.
    os: str
    cpu: str
    wheel_tag: str

    @property
    def system(self) -> str:
        return f"{self.os}-{self.cpu}"

    @property
    def file_name(self) -> str:
        return f"{NAME}.exe" if self.os == "win32" else NAME


def inspect(path: Path, any_glibc: bool) -> Binary:
    if not path.is_file():
        raise Refusal(f"{path} is not a file")
    lief.logging.disable()
    parsed = lief.parse(path)
    if not isinstance(parsed, lief.ELF.Binary | lief.MachO.Binary | lief.PE.Binary):
        raise Refusal(f"{path} is not a program for Linux, macOS or Windows")
    cpus = {lief.Header.ARCHITECTURES.X86_64: "x64", lief.Header.ARCHITECTURES.ARM64: "arm64"}
    cpu = cpus.get(parsed.abstract.header.architecture)
    if cpu is None:
        raise Refusal(f"{path} is for neither x86-64 nor arm64")
    is_arm = cpu == "arm64"
    libraries = [str(name) for name in parsed.abstract.libraries]

    if isinstance(parsed, lief.ELF.Binary):
        foreign = [name for name in libraries if not re.fullmatch(LINUX_LIBRARIES, name)]
        major, minor = _glibc(path, parsed, any_glibc)
        os, tag = "linux", f"manylinux_{major}_{minor}_{'aarch64' if is_arm else 'x86_64'}"
    elif isinstance(parsed, lief.MachO.Binary):
        foreign = [name for name in libraries if not name.startswith(("/usr/lib/", "/System/"))]
        os, tag = "darwin", f"macosx_{_macos(parsed)}_0_{'arm64' if is_arm else 'x86_64'}"
    else:
        foreign = [name for name in libraries if re.match(r"(?i)vcruntime|msvcp\d|lib", name)]
        os, tag = "win32", "win_arm64" if is_arm else "win_amd64"
    if foreign:
        raise Refusal(
            f"{path} needs {', '.join(foreign)}, which a user may not have; "
            "build it with .ci/release/build"
        )
    return Binary(path, os, cpu, tag)


def _glibc(path: Path, parsed: lief.ELF.Binary, any_glibc: bool) -> tuple[int, int]:
    needed = OLDEST_GLIBC
    for library in parsed.symbols_version_requirement:
        for version in library.get_auxiliary_symbols():
            if found := re.match(r"GLIBC_(\d+)\.(\d+)", str(version.name)):
                needed = max(needed, (int(found[1]), int(found[2])))
    if needed > OLDEST_GLIBC and not any_glibc:
        raise Refusal(
            "{} needs glibc {}.{}, but must run on {}.{}; ".format(path, *needed, *OLDEST_GLIBC)
            + "build it with .ci/release/build"
        )
    return needed


def _macos(parsed: lief.MachO.Binary) -> int:
    """The oldest major version that runs it. Wheels name no minor version from 11 on."""
    if parsed.build_version is None:
        return 11
    major, minor, _ = parsed.build_version.minos
    return 11 if major < 11 else major + (minor > 0)
