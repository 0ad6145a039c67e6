#!/usr/bin/env python3
"""Prints conf/archives.tsv from NVIDIA's manifests: archive-table.py redistrib_*.json

The manifests are at https://developer.download.nvidia.com/compute/cuda/redist/. Of each release,
the last update is used. A mirror that has archives of its own makes its table in the same way.
"""

import csv
import json
import sys
from collections.abc import Iterator
from pathlib import Path

CONF = Path(__file__).resolve().parent.parent / "conf"
PLATFORMS = ("linux-x86_64", "linux-sbsa", "linux-aarch64", "windows-x86_64")
HEADING = """\
# NVIDIA's redistributable archives. scripts/archive-table.py makes this from NVIDIA's manifests,
# https://developer.download.nvidia.com/compute/cuda/redist/redistrib_X.Y.Z.json, of these updates:
# {updates}
release\tplatform\tcomponent\tversion\tbytes\tsha256"""


def rows_of(name: str) -> list[dict[str, str]]:
    lines = (CONF / name).read_text().splitlines()
    return list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))


def wanted_components() -> list[list[str]]:
    """Each entry has the names of one component, of which a release uses the first that it has."""
    cells = [
        row["packages"] for row in rows_of("conda_packages.tsv") if row["source"] == "archives"
    ]
    cells += [row["archives"] for row in rows_of("libraries.tsv")]
    return [word.split("|") for word in sorted(set(" ".join(cells).split()) - {"-"})]


def update_of(manifest: Path) -> tuple[int, ...]:
    return tuple(map(int, manifest.stem.removeprefix("redistrib_").split(".")))


def rows(manifest: Path) -> Iterator[str]:
    components = json.loads(manifest.read_text())
    release = "{}.{}".format(*update_of(manifest))
    for platform in PLATFORMS:
        if platform not in components["cuda_nvcc"]:
            continue
        for names in wanted_components():
            name = next((name for name in names if platform in components.get(name, {})), None)
            if name is None:
                continue
            version, archive = components[name]["version"], components[name][platform]
            # The table leaves the path out, because nvcc-safe builds it in this way.
            suffix = "zip" if platform.startswith("windows") else "tar.xz"
            path = f"{name}/{platform}/{name}-{platform}-{version}-archive.{suffix}"
            if archive["relative_path"] != path:
                sys.exit(f"{manifest}: {archive['relative_path']} is not at {path}")
            cells = (release, platform, name, version, archive["size"], archive["sha256"])
            yield "\t".join(map(str, cells))


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    last = {update_of(path)[:2]: path for path in sorted(map(Path, sys.argv[1:]), key=update_of)}
    manifests = list(reversed(last.values()))
    updates = " ".join(".".join(map(str, update_of(path))) for path in manifests)
    print(HEADING.format(updates=updates))
    for manifest in manifests:
        print(*rows(manifest), sep="\n")


if __name__ == "__main__":
    main()
