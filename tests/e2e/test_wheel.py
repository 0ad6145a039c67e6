"""The wheel from scripts/make-wheel, in a new environment with NVIDIA's wheels as its toolkit."""

import re
import zipfile
from pathlib import Path

import pytest

import lab
import wheels
from machine import PROGRAM, Machine
from recipes import follow
from wheels import OLDEST_GLIBC, assert_needs_only_old_glibc, files_in

pytestmark = pytest.mark.slow

NVIDIA = "cuda-toolkit[nvcc,cudart,cccl]"

CUDA_PROJECT = """cmake_minimum_required(VERSION 3.20)
{before}
project(p CXX CUDA)
add_executable(app main.cu)
install(TARGETS app DESTINATION p)
{after}
"""
FIND_MODULE = "find_package(NvccSafe REQUIRED)"
FIND_TOOLKIT = """find_package(CUDAToolkit REQUIRED)
add_executable(host host.cpp)
target_link_libraries(host CUDA::cudart)
"""
HOST_PROGRAM = """#include <cstdio>
#include <cuda_runtime.h>
int main() { std::puts(cudaGetErrorName(cudaErrorInvalidValue)); }
"""


@pytest.fixture(scope="module")
def wheel() -> Path:
    return wheels.find(wheels.X86_64)


def offline(wheel: Path) -> list[str]:
    return ["--no-index", f"--find-links={wheel.parent}", f"--find-links={lab.part('wheelhouse')}"]


def pip(m: Machine, *words: str | Path) -> None:
    """Runs the lab's pip on the environment, because installing pip there would take seconds."""
    m.succeeds(lab.part("wheelhouse/pip/bin/pip"), f"--python={m.root}/venv/bin/python", *words)


def activate(m: Machine, wheel: Path, *packages: str) -> Path:
    """Hides the system's toolkits, and activates a new environment that has these packages."""
    m.hide_system_places()
    m.set(gpu_targets="8.6", gpu_driver="13.2")
    venv: Path = m.root / "venv"
    m.succeeds(lab.system_program("python3"), "-m", "venv", "--without-pip", venv)
    m.env.update(VIRTUAL_ENV=str(venv), PATH=f"{venv}/bin:{m.env['PATH']}")
    if packages:
        pip(m, "install", *offline(wheel), *packages)
    return venv


def test_pip_installs_the_executable_itself_and_removes_every_file(m: Machine, wheel: Path) -> None:
    venv = activate(m, wheel)
    before = files_in(venv)
    pip(m, "install", "--no-index", wheel)
    assert (venv / "bin/nvcc-safe").read_bytes().startswith(b"\x7fELF")
    version = m.succeeds("nvcc-safe", "--safe-version").stdout
    assert version == m.builds("--safe-version").stdout
    assert version.split()[1] == wheel.name.split("-")[1]
    assert (venv / "share/man/man1/nvcc-safe.1").exists()
    # Otherwise the builds below could pass with a toolkit that is not from NVIDIA's wheels.
    assert "no CUDA toolkit" in m.execute("nvcc-safe", "-c", "k.cu").stderr

    pip(m, "uninstall", "--yes", "nvcc-safe")
    assert files_in(venv) == before


def test_it_has_the_notice_of_each_wrap(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/licenses/" in name]
        notices = {Path(name).stem: archive.read(name).decode() for name in names}
    subprojects = lab.REPOSITORY / "subprojects"
    wraps = {wrap.stem: wrap.read_text() for wrap in subprojects.glob("*.wrap")}
    assert "Copyright" in notices["minizip"] and "zlib" in wraps
    for name, wrap in wraps.items():
        (directory,) = re.findall(r"(?m)^directory = (.*)", wrap)
        source = subprojects / directory
        originals = [*source.rglob("LICENSE*"), *source.glob("COPYING*")]
        assert notices[name] in [original.read_text() for original in originals], name


def test_it_and_its_preload_library_run_on_the_oldest_glibc(m: Machine, wheel: Path) -> None:
    program = activate(m, wheel, "nvcc-safe", NVIDIA) / "bin/nvcc-safe"
    # auditwheel cannot see this library, because it is embedded in the executable.
    m.succeeds(program, "exec", "--", "sh", "-c", 'cp "$LD_PRELOAD" preload.so')
    preload = m.project / "preload.so"
    assert_needs_only_old_glibc(m, program, {"libc.so.6", "libdl.so.2"})
    assert_needs_only_old_glibc(m, preload, {"libdl.so.2"})

    root = lab.part("manylinux/gcc/x86_64-conda-linux-gnu/sysroot")
    on_old_glibc = [root / "lib64/ld-linux-x86-64.so.2", "--library-path", root / "lib64"]
    m.env["LD_BIND_NOW"] = "1"
    m.succeeds(*on_old_glibc, program, "-c", "k.cu")
    assert m.images("k.o") == {"sm_86", "compute_86"}

    m.env["LD_PRELOAD"] = str(preload)
    done = m.succeeds(*on_old_glibc, root / "usr/bin/getconf", "GNU_LIBC_VERSION")
    # The loader only prints a complaint about a library that it cannot preload.
    assert (done.stdout, done.stderr) == ("glibc {}.{}\n".format(*OLDEST_GLIBC), "")


def write_project(m: Machine, before: str = "", after: str = "") -> None:
    m.write("CMakeLists.txt", CUDA_PROJECT.format(before=before, after=after))
    m.write("main.cu", f"#include <cuda/std/array>\n{PROGRAM}")
    m.write("host.cpp", HOST_PROGRAM)


def assert_built_for_the_target(m: Machine, program: str | Path) -> None:
    assert "sm_86" in m.images(program)
    m.succeeds(m.project / program)


@pytest.mark.parametrize(
    ("before", "options"),
    [("", ["-DCMAKE_CUDA_COMPILER=nvcc-safe"]), (FIND_MODULE, [])],
    ids=["compiler", "module"],
)
def test_cmake_builds(m: Machine, wheel: Path, before: str, options: list[str]) -> None:
    activate(m, wheel, "nvcc-safe", NVIDIA)
    write_project(m, before=before, after=FIND_TOOLKIT if before else "")
    m.succeeds("cmake", "-B", "build", *options)
    m.succeeds("cmake", "--build", "build")
    assert_built_for_the_target(m, "build/app")


def test_cmake_finds_the_toolkit_under_exec(m: Machine, wheel: Path) -> None:
    activate(m, wheel, "nvcc-safe", NVIDIA)
    write_project(m, after=FIND_TOOLKIT)
    m.succeeds("nvcc-safe", "exec", "--", "sh", "-c", "cmake -B build && cmake --build build")
    assert_built_for_the_target(m, "build/app")
    assert m.succeeds("build/host").stdout == "cudaErrorInvalidValue\n"


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_it_serves_as_a_build_requirement(m: Machine, wheel: Path, installer: str) -> None:
    venv = activate(m, wheel)
    write_project(m, before=FIND_MODULE)
    follow(m, "install.md", "As a build requirement")
    if installer == "pip":
        pip(m, "install", *offline(wheel), ".")
    else:
        m.succeeds(lab.part("uv/bin/uv"), "pip", "install", *offline(wheel), ".")
    (program,) = venv.glob("lib/python*/site-packages/p/app")
    assert_built_for_the_target(m, program)
