"""The init command. Each file that it writes is given to the real tool that reads it."""

import json
import re
import shutil

import pytest

import lab
from machine import NVCC_SAFE, message

AWKWARD = "O'Neil (x) #1 $HOME `id` &用户 @SETTINGS@"
HOST = """#include <cuda_runtime_api.h>
void launch();
int main(int count, char **) { if (count > 1) launch(); int v; cudaRuntimeGetVersion(&v); }
"""
DEVICE = """#include "answer.h"
__global__ void store(int *p) { *p = ANSWER + EXTRA; }
void launch() { store<<<1, 1>>>(0); }
"""
EDITED = """#include <cstdio>
#include <vector>
template <int N> __global__ void sum(float *p) {
    __shared__ float s[N];
    s[threadIdx.x] = sqrtf(p[blockIdx.x]) + __shfl_down_sync(~0u, p[0], 1);
    __syncthreads();
    atomicAdd(p, min(s[0], __expf(EXTRA)));
    printf("%d", warpSize);
}
int main() { std::vector<float> v(3); sum<32><<<dim3(1, 2), 32>>>(v.data()); }
"""


def installed_in(m, name):
    (m.root / name).mkdir()
    return shutil.copy(NVCC_SAFE, m.root / name)


def mixed_project(m, kind, directory=AWKWARD):
    """Makes a project whose toolkit is not on PATH, and whose nvcc-safe has an awkward path."""
    m.write("host.cpp", HOST)
    m.write("device.cu", DEVICE)
    m.write("include/answer.h", "#define ANSWER 42\n")
    profile = f"toolkit.nvcc = {lab.nvcc('12.4')}\ngpu.targets = 8.6\ngpu.driver = 13.2\n"
    m.write("nvcc-safe.ini", profile)
    m.succeeds(installed_in(m, directory), "init", kind)


def assert_built(m, program):
    assert m.images(program) == {"sm_86", "compute_86"}
    m.succeeds(m.project / program)


def settings(m):
    return {name: s["value"] for name, s in m.explain("--version")["settings"].items()}


# Profiles.


def test_the_profile_describes_every_setting_and_overrides_none(m):
    m.write(m.root / "home/.config/nvcc-safe/nvcc-safe.ini", "smoke.timeout = 7\n")
    m.quick_toolkit()
    before = settings(m)
    m.builds("init")
    assert settings(m) == before

    profile = m.project / "nvcc-safe.ini"
    text, count = re.subn(r"(?m)^;(\w+ =)", r"\1", profile.read_text())
    profile.write_text(text)
    assert count == len(before)
    assert settings(m) == before | {"smoke.timeout": "20"}


@pytest.mark.parametrize("name", [AWKWARD, 'a ;"b"', "a;b"])
def test_pinned_choices_hold_after_the_machine_changes(m, name):
    m.hide_system_places()
    nvcc = m.old_toolkit("11.4", [60, 75, 86], root=m.root / name)
    m.env["CUDA_HOME"] = str(nvcc.parent.parent)
    m.driver("8.6 6.0 3.0", cuda="12.2")
    done = m.builds("init", "pinned")
    assert "sm_30" in message(done, "warning", "NVS012")
    before = m.explain()

    del m.env["CUDA_HOME"]
    m.add_to_path(m.old_toolkit("11.8", [75, 86, 90]).parent)
    m.driver("9.0")
    m.default_gcc(11)
    after = m.explain()
    assert nvcc.samefile(after["command"][0])
    assert after["choices"]["targets"]["value"] == before["choices"]["targets"]["value"]
    assert str(lab.system_program("g++").resolve()) in after["command"]
    assert after["choices"]["driver"]["value"] == "CUDA 12.2"


def test_the_compiler_that_is_pinned_is_the_one_that_passed(m):
    m.toolkit("12.0", targets="8.6")
    m.default_gcc(13)
    m.builds("init", "pinned")
    assert re.search(r"(?m)^compiler = /.*g\+\+-12$", (m.project / "nvcc-safe.ini").read_text())


def test_choices_that_do_not_work_are_not_pinned(m):
    m.quick_toolkit()
    m.refuses("NVS012", "init", "pinned", "--safe-gpu-targets=3.0")
    m.driver("3.0")
    m.refuses("NVS132", "init", "pinned")
    m.builds("init", "clangd")  # It needs only the toolkit.
    m.set(toolkit_nvcc=m.script("nvcc", "exit 1"))
    m.refuses("NVS132", "init", "pinned")
    assert not (m.project / "nvcc-safe.ini").exists()


# How files are written.


def test_nothing_is_overwritten_unasked(m):
    mine = m.write("CMakeUserPresets.json", "mine")
    assert mine.name in m.refuses("NVS130", "init", "meson", "cmake")
    assert not (m.project / "nvcc-safe-native.ini").exists()
    m.builds("init", "cmake", "--output=cmake/other.json")
    assert mine.read_text() == "mine"
    m.builds("init", "cmake", "--force")
    assert mine.read_text() == (m.project / "cmake/other.json").read_text()
    assert "up to date" in m.builds("init", "cmake").stdout


def test_a_dangling_link_is_not_written_through(m):
    (m.project / "nvcc-safe.ini").symlink_to("elsewhere")
    m.refuses("NVS091", "init")
    assert not (m.project / "elsewhere").exists()


def test_a_broken_profile_can_be_replaced(m):
    m.quick_toolkit()
    m.write("nvcc-safe.ini", "nonsense\n")
    m.refuses("NVS003", "init", "pinned", "--force", status=2)
    m.builds("init", "--force")
    m.builds("explain")


@pytest.mark.parametrize(
    "words",
    [
        "cmkae",
        "--forse",
        "profile pinned",
        "make cmake --output=x",
        "--output=",
        "--safe-temp-dir=x",
    ],
)
def test_misuse_writes_nothing(m, words):
    m.refuses("NVS009", "init", *words.split(), status=2)
    assert sorted(path.name for path in m.project.iterdir()) == ["k.cu", "main.cu"]


@pytest.mark.parametrize(
    ("kind", "name"), [("cmake", "a;b"), ("cmake", "${a}"), ("meson", "a\nb"), ("meson", "\udcff")]
)
def test_a_path_that_cannot_be_quoted_is_refused(m, kind, name):
    done = m.execute(installed_in(m, name), "init", kind)
    assert done.returncode == 1 and "error NVS131" in done.stderr


def test_a_link_on_path_is_named_and_not_its_target(m):
    (m.bin / "nvcc-safe").symlink_to(NVCC_SAFE)
    m.succeeds("nvcc-safe", "init", "meson")
    assert f"'{m.bin}/nvcc-safe'" in (m.project / "nvcc-safe-native.ini").read_text()


# The build tools and clangd.


@pytest.mark.slow
def test_cmake(m):
    mixed_project(m, "cmake")
    m.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.21)
project(app CXX CUDA)
set(CMAKE_CUDA_USE_RESPONSE_FILE_FOR_INCLUDES OFF)
find_package(CUDAToolkit REQUIRED)
add_executable(app host.cpp device.cu)
target_include_directories(app PRIVATE include ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(app PRIVATE EXTRA=1)
""",
    )
    cmake = lab.system_program("cmake")
    m.succeeds(cmake, "--preset", "nvcc-safe")
    m.succeeds(cmake, "--build", "--preset", "nvcc-safe")
    assert_built(m, "build/app")

    m.builds("init", "clangd")
    assert clangd_errors(m, "device.cu") == clangd_errors(m, "host.cpp") == []


@pytest.mark.slow
def test_meson(m):
    mixed_project(m, "meson")
    m.write("meson.build", "project('app', 'cuda')\nexecutable('app', 'main.cu')\n")
    meson = lab.system_program("meson")
    m.succeeds(meson, "setup", "build", "--native-file", "nvcc-safe-native.ini")
    m.succeeds(meson, "compile", "-C", "build")
    assert_built(m, "build/app")


@pytest.mark.slow
def test_make(m):
    mixed_project(m, "make", AWKWARD + '\\#";')
    m.write(
        "Makefile",
        """include nvcc-safe.mk
CPPFLAGS = -Iinclude -DEXTRA=1 $(CUDA_CFLAGS)
app: host.o device.o
\t$(CXX) -o $@ $^ $(CUDA_LIBS)
""",
    )
    m.set(toolkit_nvcc=m.root / "another")  # The compiler must stay with the headers.
    m.succeeds(lab.system_program("make"))
    assert_built(m, "app")
    assert not (m.project / "main").exists()
    m.succeeds("make", "main")
    assert_built(m, "main")


@pytest.mark.slow
def test_qmake(m):
    mixed_project(m, "qmake", AWKWARD + '\\#";')
    m.write(
        "app.pro",
        """CONFIG -= qt
SOURCES = host.cpp device.cu
INCLUDEPATH += include
DEFINES += EXTRA=1
include(nvcc-safe.pri)
""",
    )
    build = m.project / "build"
    build.mkdir()
    m.succeeds(lab.system_program("qmake6"), "../app.pro", cwd=build)
    m.succeeds("make", cwd=build)
    assert_built(m, "build/app")
    m.write("include/answer.h", "#error changed\n")
    assert "#error changed" in m.execute("make", cwd=build).stderr


def clangd_errors(m, source, clangd="clangd-14"):
    done = m.execute(lab.system_program(clangd), f"--check={source}", "--check-lines=1")
    assert "All checks completed" in done.stderr
    return re.findall(r"(?m)^E\[.*?\] (.*)", done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize(("clangd", "version"), [("clangd-14", "12.4"), ("clangd-19", "13.2")])
def test_clangd(m, clangd, version):
    m.toolkit(version, targets="8.6")
    m.project = m.project.rename(m.root / f'{AWKWARD}, "]')
    m.write("sum.cu", EDITED)
    m.write("wrong.cu", EDITED.replace("(v.data())", "()"))
    flags = """-forward-unknown-to-host-compiler -gencode arch=compute_86,code=sm_86 -arch sm_86
        -ccbin g++ -Xcompiler -fPIC -rdc=true -lineinfo --expt-relaxed-constexpr -res-usage
        -Xcudafe --diag_suppress=1 --Werror all-warnings -std=c++17 -G -DEXTRA=1.f -x cu -c"""
    entries = [
        {"directory": str(m.project), "file": f, "arguments": ["nvcc-safe", *flags.split(), f]}
        for f in ("sum.cu", "wrong.cu")
    ]
    m.write("compile_commands.json", json.dumps(entries))
    assert clangd_errors(m, "sum.cu", clangd)
    m.builds("init", "clangd")
    assert clangd_errors(m, "sum.cu", clangd) == []
    (error,) = clangd_errors(m, "wrong.cu", clangd)
    assert "no matching function for call to 'sum'" in error
