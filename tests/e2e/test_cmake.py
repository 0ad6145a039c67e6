"""Real CMake with real toolkits, both with nvcc-safe as the compiler and with the CMake module."""

import json
import re

import pytest

import lab
from machine import CALLEE, KERNEL, OLD_SHUFFLE, codes
from recipes import follow

pytestmark = pytest.mark.slow

PAGE = "build-tools.md"
REPORT = """
find_package(CUDAToolkit REQUIRED)
file(WRITE ${CMAKE_BINARY_DIR}/report "${CMAKE_CUDA_COMPILER_VERSION} ${CUDAToolkit_VERSION}")
"""
# The program prints the version of the CUDA headers that its C++ and CUDA files each saw.
MAIN = """#include <cuda_runtime.h>
#include <cstdio>
int kernels_version();
int main() { std::printf("%d %d", CUDART_VERSION, kernels_version()); }
"""
VERSION = """#ifndef SHIFT
#define SHIFT 0
#endif
int kernels_version() { return CUDART_VERSION + SHIFT; }
"""
MIXED = "add_executable(app main.cpp k.cu)\ntarget_link_libraries(app CUDA::cudart_static)\n"


def project(m, body, cmake="debian", generator="Ninja"):
    if cmake == "current":
        (m.bin / "cmake").symlink_to(lab.tool("cmake"))
    m.env["CMAKE_GENERATOR"] = generator
    m.install()
    m.share_data()
    m.write("main.cpp", MAIN)
    m.write("k.cu", KERNEL + VERSION)
    m.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.25)\nproject(p CXX CUDA)\n{body}")


def with_module(m):
    return f"-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES={m.root}/share/nvcc-safe/cmake/NvccSafe.cmake"


def build(m, directory="build"):
    done = m.succeeds("cmake", "--build", directory)
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("cmake", "generator"), [("debian", "Unix Makefiles"), ("current", "Ninja")]
)
def test_mixed_separable_and_lto_targets_build_without_the_module(m, cmake, generator):
    m.toolkit("12.4", "8.6")
    separable = """
add_library(callee STATIC callee.cu)
add_executable(app main.cpp k.cu)
target_link_libraries(app callee CUDA::cudart_static)
set_target_properties(callee app PROPERTIES CUDA_SEPARABLE_COMPILATION ON
  INTERPROCEDURAL_OPTIMIZATION ON)
"""
    project(m, REPORT + separable, cmake, generator)
    m.write("callee.cu", CALLEE)
    caller = "extern __device__ int next(int);\n__global__ void step(int *p) { *p = next(*p); }\n"
    m.write("k.cu", caller + VERSION)
    m.env["TMPDIR"] = str(m.root / "gone")
    done = follow(m, PAGE, "CMake")
    assert "nvcc-safe:" not in done.stdout + done.stderr
    assert m.succeeds("build/app").stdout == "12040 12040"
    assert "lto_86" in m.images("build/libcallee.a")
    assert "sm_86: machine code" in m.builds("check", "build/app").stdout


@pytest.mark.parametrize(
    ("cmake", "generator"), [("debian", "Ninja"), ("current", "Unix Makefiles")]
)
def test_the_module_follows_the_profile(m, cmake, generator):
    m.toolkit("12.4", pinned=False)
    project(m, REPORT + MIXED, cmake, generator)
    m.driver("8.6")
    m.set(smoke_mode="off")
    follow(m, PAGE, "The CMake module")
    assert m.images("build/app") == {"sm_86", "compute_86"}

    # Putting another toolkit first on PATH and dropping a variable must not cause a rebuild.
    m.env["PATH"] = f"{lab.nvcc('12.9').parent}:{m.env['PATH']}"
    del m.env["NVCC_SAFE_SMOKE_MODE"]
    m.succeeds("cmake", "build")
    assert "Building" not in build(m)

    # A changed profile must cause a rebuild, even if CMake's own commands stay the same.
    m.write("nvcc-safe.ini", "[build]\nflags = -DSHIFT=1\n")
    build(m)
    assert m.succeeds("build/app").stdout == "12040 12041"

    m.write("nvcc-safe.ini", "[gpu]\ntargets = 10.0f\n[toolkit]\nnvcc = 12.9\n")
    assert "nvcc-safe: warning" not in build(m)
    assert m.images("build/app") == {"sm_100f", "compute_100f"}
    assert m.succeeds("build/app").stdout == "12090 12090"
    assert [v[:4] for v in (m.project / "build/report").read_text().split()] == ["12.9", "12.9"]
    assert "cuda-12.4" not in (m.project / "build/CMakeCache.txt").read_text()


def test_the_module_outside_the_source_tree_with_a_cxx_that_the_toolkit_refuses(m):
    m.toolkit("12.4")
    project(m, REPORT + MIXED + "target_compile_features(app PRIVATE cxx_std_20)\n")
    # This code needs a symbol that only GCC 14's C++ library has.
    late = "#include <string>\nvoid f(std::string &s, char *t) { s.replace(0, 1, t); }\n"
    m.write("main.cpp", late + MAIN)
    m.write("k.cu", KERNEL + "int kernels_version() { return __GNUC__ + sizeof TEXT; }\n")
    m.write("nvcc-safe.ini", """gpu.targets = 8.0\nbuild.flags = -DTEXT='\\"a;b\\"' -w\n""")
    m.env.update(CXX=str(lab.gxx(14)), CXXFLAGS="-O2")
    m.succeeds("cmake", "-B", "../out", with_module(m))
    del m.env["CXX"]
    assert "nvcc-safe:" not in build(m, "../out")
    assert m.images("../out/app") == {"sm_80", "compute_80"}
    m.env["LD_LIBRARY_PATH"] = str(lab.part("gcc-14/lib"))
    assert m.succeeds("../out/app").stdout == f"12040 {12 + 4}"


def test_the_module_proves_links_and_adds_the_smoke_test(m):
    m.toolkit("12.4", "8.6")
    project(m, "")
    assert "Skipped" in follow(m, "integration.md", "The module in a project, with CTest").stdout

    # A program that gets its only kernel from a library that was built for another GPU.
    m.builds("--safe-gpu-targets=9.0", "-lib", "k.cu", "-o", "libold.a")
    m.write("sub/CMakeLists.txt", "add_executable(old ../main.cpp)\n"
        "target_link_libraries(old ${PROJECT_SOURCE_DIR}/libold.a CUDA::cudart_static)\n"
        "add_executable(unwanted EXCLUDE_FROM_ALL ../vector_add.cu)\n")  # fmt: skip
    with (m.project / "CMakeLists.txt").open("a") as lists:
        lists.write("find_package(CUDAToolkit)\nadd_subdirectory(sub)\n")
    printed = build(m)
    assert "warning NVS061" in printed and "sub/old will not run on sm_86" in printed
    assert "unwanted" not in printed and "NVS061" not in build(m)

    # The stand-in driver loads and launches, but the smoke kernel needs a real one.
    m.driver("8.6")
    launch = (lab.REPOSITORY / "kernels/nvcc-safe.ini").read_text()
    m.write("nvcc-safe.ini", launch.replace("55}", "56}"))
    assert "NVS065" in build(m) and m.logged("cuLaunchKernel")
    assert m.execute("ctest", "--test-dir", "build", "-R", "smoke").returncode != 0

    m.succeeds("cmake", "build", "-DNVCC_SAFE_SMOKE_MODE=require")
    refused = m.execute("ninja", "-k0", "-C", "build")
    assert refused.returncode != 0 and "error NVS061" in refused.stdout
    assert not (m.project / "build/sub/old").exists()


def test_another_toolkit_on_path_does_not_reach_a_configured_build(m):
    m.toolkit("12.4", "8.6", pinned=False)
    project(m, REPORT + "add_subdirectory(sub)\n", generator="Unix Makefiles")
    m.write("sub/CMakeLists.txt", MIXED.replace("main.cpp k.cu", "../main.cpp ../k.cu"))
    m.write("k.cu", OLD_SHUFFLE + VERSION)
    m.succeeds("cmake", "-B", "build", "-DCMAKE_CUDA_COMPILER=nvcc-safe")
    m.env["CUDA_HOME"] = str(lab.part("cuda-13.2"))
    assert "error NVS121" in m.execute("cmake", "--build", "build").stderr
    del m.env["CUDA_HOME"]
    m.env["PATH"] = f"{lab.nvcc('13.2').parent}:{m.env['PATH']}"
    assert "NVS023" in build(m)  # although CMake passes our targets as an explicit list
    assert m.succeeds("build/sub/app").stdout == "12040 12040"


@pytest.mark.parametrize(
    "own",
    [
        'set(CMAKE_CUDA_ARCHITECTURES 80-real CACHE STRING "")',
        'set(CMAKE_CUDA_FLAGS "-gencode=arch=compute_80,code=sm_80")',
    ],
)
def test_the_module_keeps_the_targets_that_the_project_sets(m, own):
    m.toolkit("12.4", "8.6")
    project(m, "")
    m.write(
        "CMakeLists.txt",
        f"cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\n{own}\nenable_language(CUDA)\n"
        "add_library(k k.cu)\n"
        'file(GENERATE OUTPUT macros CONTENT "$<TARGET_PROPERTY:k,COMPILE_DEFINITIONS>")\n',
    )
    m.succeeds("cmake", "-B", "build", with_module(m))
    build(m)
    assert m.images("build/libk.a") == {"sm_80"}


LIST = "CMAKE_CUDA_ARCHITECTURES"
DEFAULTS = {
    "undefined": f"if(NOT DEFINED {LIST})\n  list(APPEND {LIST} 75-real 80-real)\nendif()\n",
    "false": f"if(NOT {LIST})\n  set({LIST} 75-real 80-real)\nendif()\n",
    "empty": f'if("${{{LIST}}}" STREQUAL "")\n  set({LIST} 75-real 80-real)\nendif()\n',
    "cached": f'set({LIST} 75-real 80-real CACHE STRING "")\n',
}
LIBRARY = "add_library({} ${{CMAKE_SOURCE_DIR}}/k.cu)\n"


def configured_targets(m, *flags):
    """Configures, and returns the virtual architectures in each library's compile command."""
    m.succeeds("cmake", "-B", "build", with_module(m), "-DCMAKE_EXPORT_COMPILE_COMMANDS=1", *flags)
    commands = json.loads((m.project / "build/compile_commands.json").read_text())
    return {
        re.search(r"(\w+)\.dir", entry["command"])[1]: re.findall(
            r"arch=compute_(\d+)", entry["command"]
        )
        for entry in commands
    }


@pytest.mark.parametrize("cmake", ["debian", "current"])
def test_the_module_keeps_a_projects_default_wherever_it_is_set(m, cmake):
    m.toolkit("12.4", "8.6")
    project(m, "", cmake)
    start, enable = "cmake_minimum_required(VERSION 3.25)\n", "enable_language(CUDA)\n"
    for default in DEFAULTS.values():
        m.write("sub/CMakeLists.txt", default + enable + LIBRARY.format("k"))
        m.write("default.cmake", default)
        for body in (
            f"project(p NONE)\n{default}{enable}" + LIBRARY.format("k"),
            f"project(p CUDA)\n{default}" + LIBRARY.format("k"),
            "project(p CUDA)\ninclude(default.cmake)\n" + LIBRARY.format("k"),
            "project(p NONE)\nadd_subdirectory(sub)\n",
            "project(p CUDA)\nadd_library(first k.cu)\nadd_subdirectory(sub)\n",
        ):
            m.write("CMakeLists.txt", start + body)
            assert configured_targets(m, f"-U{LIST}")["k"] == ["75", "80"], body
    assert configured_targets(m, f"-D{LIST}=70")["k"] == ["70"]


@pytest.mark.parametrize("cmake", ["debian", "current"])
def test_a_project_with_no_list_can_read_ours_and_follows_the_settings(m, cmake):
    m.toolkit("12.4", "8.6")
    project(m, "", cmake)
    m.write("sub/CMakeLists.txt", "enable_language(CUDA)\ninclude(CheckSourceCompiles)\n"
        'check_source_compiles(CUDA "int main() {}" WORKS)\n'
        "add_library(blank ../k.cu)\nadd_library(lto ../k.cu)\n"
        "set_target_properties(lto PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)\n")  # fmt: skip
    m.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\n"
        f"add_subdirectory(sub)\nfile(WRITE ${{CMAKE_BINARY_DIR}}/list ${{{LIST}}})\n")  # fmt: skip
    m.env.update(json.loads(m.builds("env", "--json").stdout))
    for target in ("86", "89"):
        m.set(gpu_targets=target)
        assert configured_targets(m) == {"blank": [], "lto": [target]}
        assert (m.project / "build/list").read_text() == target


@pytest.mark.parametrize("languages", ["NONE", "CUDA"])
def test_a_default_of_native_needs_no_gpu(m, languages):
    m.toolkit("12.4", "8.6")
    project(m, "")
    m.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.25)\nproject(p {languages})\n"
        f"if(NOT DEFINED {LIST})\n  set({LIST} native)\nendif()\n"
        "enable_language(CUDA)\nadd_library(k k.cu)\n")  # fmt: skip
    assert configured_targets(m) == {"k": []}


def test_the_module_does_not_override_the_users_choices(m):
    m.quick_toolkit()
    m.set(gpu_targets="8.6")
    project(m, "")
    lists = "cmake_minimum_required(VERSION 3.25)\nproject(p NONE)\n"
    m.write("CMakeLists.txt", lists + 'message(STATUS "<${CMAKE_CUDA_ARCHITECTURES}>")\n')
    assert "<>" in m.succeeds("cmake", "-B", "a", with_module(m)).stdout
    assert "<70>" in m.succeeds("cmake", "a", "-DCMAKE_CUDA_ARCHITECTURES=70").stdout

    other = m.succeeds("cmake", "-B", "b", with_module(m), f"-DCMAKE_CUDA_COMPILER={m.nvcc}")
    assert codes(other) == ["NVS123"] and "<>" in other.stdout

    profile = m.write("c/nvcc-safe.ini", "[gpu]\ntargets = 7.0\n")
    assert codes(m.succeeds("cmake", "-B", "c", with_module(m))) == ["NVS123"]
    assert profile.read_text() == "[gpu]\ntargets = 7.0\n"

    m.write("nvcc-safe.ini", "[gpu]\ntargest = 7.0\n")
    mistyped = m.execute("cmake", "a")
    assert mistyped.returncode != 0 and codes(mistyped) == ["NVS004"]
    m.write("nvcc-safe.ini", "")
    assert codes(m.succeeds("cmake", "-B", ".", with_module(m))) == ["NVS123"]


@pytest.mark.parametrize(
    ("cmake", "route"),
    [("debian", "compiler"), ("current", "exec"), ("debian", "module"), ("current", "module")],
)
def test_native_means_the_declared_targets(m, cmake, route):
    m.toolkit("12.4", "8.0,9.0", pinned=False)
    lto = "set_target_properties(lto PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)"
    project(m, f"add_executable(app main.cu)\nadd_library(lto k.cu)\n{lto}", cmake)
    before = ("nvcc-safe", "exec", "--") if route == "exec" else ()
    after = {"module": [with_module(m)], "compiler": ["-DCMAKE_CUDA_COMPILER=nvcc-safe"]}
    native = "-DCMAKE_CUDA_ARCHITECTURES=native"
    m.succeeds(*before, "cmake", "-B", "build", native, *after.get(route, ()))
    m.succeeds(*before, "cmake", "--build", "build")
    assert {name for name in m.images("build/app") if name.startswith("sm_")} == {"sm_80", "sm_90"}


def find_cuda_project(m, cmake, before=""):
    project(m, "", cmake)
    m.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.18)
project(p CXX)
{before}
find_package(CUDA REQUIRED)
cuda_select_nvcc_arch_flags(flags Auto)
cuda_add_executable(app main.cpp k.cu OPTIONS ${{flags}} -gencode arch=compute_30,code=sm_30)
""",
    )


@pytest.mark.parametrize("cmake", ["debian", "current"])
def test_the_module_serves_find_package_cuda(m, cmake):
    m.toolkit("13.2", pinned=False)
    find_cuda_project(m, cmake)
    for version, number, targets in (("12.4", 12040, "86"), ("12.9", 12090, "80")):
        m.write("nvcc-safe.ini", f"[toolkit]\nnvcc={lab.nvcc(version)}\n[gpu]\ntargets={targets}\n")
        m.succeeds("cmake", "-B", "build", with_module(m))
        output = build(m)
        assert "NVS026" in output and "Checking app with nvcc-safe" in output
        assert m.succeeds("build/app").stdout == f"{number} {number}"
        assert m.images("build/app") == {f"sm_{targets}"}


def test_the_module_says_when_find_cuda_has_another_toolkit_or_compiler(m):
    m.toolkit("13.2", "8.6")
    find_cuda_project(m, "debian")
    other = lab.nvcc("12.4")
    for code, flag in (
        ("NVS121", f"-DCUDA_TOOLKIT_ROOT_DIR={other.parents[1]}"),
        ("NVS124", f"-DCUDA_NVCC_EXECUTABLE={other}"),
    ):
        assert code in m.execute("cmake", "-B", code, with_module(m), flag).stderr
