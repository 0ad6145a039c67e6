"""The wheels that scripts/make-wheel makes, and the checks that they share."""

import re
import zipfile
from pathlib import Path

import lab
from machine import Machine

X86_64, AARCH64, WINDOWS = "manylinux_2_17_x86_64", "manylinux_2_17_aarch64", "win_amd64"
OLDEST_GLIBC = (2, 17)
PACKAGED = ("conf", "include", "packaging", "src")
METADATA = re.compile(r"\.dist-info/(METADATA|licenses/.*[^/])$")


def find(tag: str) -> Path:
    found = list(lab.REPOSITORY.glob(f"build-packages/nvcc_safe-*-py3-none-*{tag}*.whl"))
    sources = (lab.REPOSITORY.glob(f"{name}/**/*.*") for name in PACKAGED)
    changed = max(path.stat().st_mtime for paths in sources for path in paths)
    if not found or found[0].stat().st_mtime < changed:
        lab.missing(f"a {tag} wheel of the present sources from scripts/make-wheel")
    return found[0]


def metadata(tag: str) -> dict[str, bytes]:
    """The wheel's METADATA and its licences, by their names."""
    with zipfile.ZipFile(find(tag)) as archive:
        names = [name for name in archive.namelist() if METADATA.search(name)]
        assert len(names) > 2
        return {name: archive.read(name) for name in names}


def files_in(directory: Path) -> set[Path]:
    return {path for path in directory.rglob("*") if not path.is_dir()}


def assert_needs_only_old_glibc(m: Machine, file: Path, libraries: set[str]) -> None:
    listing = m.succeeds("readelf", "--dynamic", "--version-info", file).stdout
    assert set(re.findall(r"\(NEEDED\).*\[(.*)\]", listing)) == libraries
    assert not re.search(r"\((RPATH|RUNPATH)\)", listing)
    assert max((2, int(minor)) for minor in re.findall(r"GLIBC_2\.(\d+)", listing)) <= OLDEST_GLIBC
