#!/usr/bin/python3 -S
"""A stand-in for micromamba, for the ways in which an install goes wrong.

It downloads nothing. `create` fills the prefix with the stand-in nvcc, or with a GCC that only
tells its version. STANDIN_CUDA_INSTALL and STANDIN_GCC_INSTALL say how that part goes: "fail",
"broken" (it installs, and cannot compile) or "wait" (until the file STANDIN_GO exists). `install`
adds a header for each library, or fails if STANDIN_LIBRARIES_INSTALL is "fail".
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent


def log(line):
    with open(os.environ["STANDIN_LOG"], "a") as file:
        file.write(f"{line}\n")


def install_toolkit(programs, version, is_broken):
    shutil.copy(HERE / "old_nvcc.py", programs / "nvcc")
    sms, gcc_max = ([61, 75, 86], 14) if version.startswith("12.") else ([75, 86], 15)
    description = {"version": version, "sms": sms, "gcc_max": 0 if is_broken else gcc_max}
    (programs / "toolkit.json").write_text(json.dumps(description))


def install_gcc(programs, major, is_broken):
    macros = [f"__GNUC__ {99 if is_broken else major}", "__linux__ 1", "__x86_64__ 1"]
    driver = programs / "x86_64-conda-linux-gnu-g++"
    driver.write_text("#!/bin/sh\n" + "".join(f"echo '#define {macro}'\n" for macro in macros))
    driver.chmod(0o755)


def add_headers(prefix, packages):
    for line in (HERE.parents[1] / "conf/libraries.tsv").read_text().splitlines():
        cells = line.split("\t")
        if len(cells) > 4 and cells[4] in packages:
            header = prefix / "include" / cells[1]
            header.parent.mkdir(parents=True, exist_ok=True)
            header.touch()


def main(words):
    prefix = Path(words[words.index("--prefix") + 1])
    if "install" in words:
        log(f"{Path(sys.argv[0]).name} {' '.join(words)}")
        fails = os.environ.get("STANDIN_LIBRARIES_INSTALL") == "fail" or not prefix.exists()
        sys.exit("critical: cannot add the packages" if fails else add_headers(prefix, words))
    package, version = next(word for word in words if "=" in word).split("=")
    part = "CUDA" if package.startswith("cuda") else "GCC"
    outcome = os.environ.get(f"STANDIN_{part}_INSTALL")
    if prefix.exists():
        sys.exit("critical: the prefix exists")

    (prefix / "bin").mkdir(parents=True)
    (prefix / "conda-meta").mkdir()
    install = install_toolkit if part == "CUDA" else install_gcc
    install(prefix / "bin", version, outcome == "broken")
    log(f"{Path(sys.argv[0]).name} {' '.join(words)}")
    print(f"Linking {package}")
    while outcome == "wait" and not os.path.exists(os.environ["STANDIN_GO"]):
        time.sleep(0.02)
    if outcome == "fail":
        sys.exit("critical: no space left on device")


main(sys.argv[1:])
