"""The real toolkits, compilers and driver libraries that scripts/make-lab installs."""

import functools
import importlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BUILD", REPOSITORY / "build")).resolve()
LAB = Path(os.environ.get("LAB", Path(tempfile.gettempdir()) / "nvcc-safe-lab"))
TOOLKITS = ("12.0", "12.4", "12.9", "13.2", "13.5")


def missing(what):
    """Skips the test, or fails it where everything is meant to be installed."""
    if os.environ.get("REQUIRE_LAB"):
        pytest.fail(f"{what} is missing, and REQUIRE_LAB is set")
    pytest.skip(f"needs {what}")


def has(relative):
    """The quick tests set WITHOUT_LAB, so that they are as quick on a machine that has the lab."""
    return not os.environ.get("WITHOUT_LAB") and (LAB / relative).exists()


def part(relative):
    if os.environ.get("WITHOUT_LAB"):
        missing("the lab, which only scripts/test --all installs and uses")
    if not has(relative):
        missing(f"{relative} from scripts/make-lab")
    return LAB / relative


def extra(relative):
    """Returns a path that only make-lab --full installs, or skips the test. CI lacks these."""
    if not has(relative):
        pytest.skip(f"needs {relative} from scripts/make-lab --full")
    return LAB / relative


def system_program(name):
    return Path(shutil.which(name, path="/usr/bin:/bin:/usr/sbin:/sbin") or missing(name))


def python_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return missing(f"the Python module {name}")


def nvcc(version):
    return part(f"cuda-{version}/bin/nvcc")


@functools.cache
def installed_nvcc():
    """The machine's own nvcc, if it works without help, since tests compare nvcc-safe with it."""
    found = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not found or Path(found).resolve().name == "nvcc-safe":
        return None
    program = Path(found).resolve()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "k.cu").write_text("__global__ void k() {}\nint main() {}\n")
        # sm_90 is the newest architecture that those tests name.
        done = subprocess.run(
            [program, "-arch=sm_90", "k.cu"],
            cwd=directory,
            env={"PATH": "/usr/bin:/bin"},
            capture_output=True,
            check=False,
        )
    return program if done.returncode == 0 else None


def any_nvcc(version):
    """The lab's nvcc of this version or else the machine's, for a test that suits any release."""
    if has(f"cuda-{version}") or os.environ.get("REQUIRE_LAB"):
        return nvcc(version)
    return installed_nvcc() or missing("a working nvcc from CUDA 11.8 or later")


def wheel_toolkit():
    """The root of the toolkit that NVIDIA's wheels install."""
    return next(part("wheels").glob("lib/python*/site-packages/nvidia/cu13"))


def gxx(version):
    if version in (11, 12):
        return system_program(f"g++-{version}")
    return part(f"gcc-{version}/bin/x86_64-conda-linux-gnu-g++")


def tool(name):
    return part(f"tools/bin/{name}")
