"""Repairs for host compilers and C libraries that a toolkit does not work with."""

import shutil

import pytest

import lab
from machine import NVCC_SAFE, codes, message

pytestmark = pytest.mark.slow

MATHS = """#include <cmath>
__global__ void k(double *p) { *p = sinpi(*p) + cospif(*p) + rsqrt(*p); }
int main() { return 0; }
"""
CONCEPTS = "#include <concepts>\ntemplate <std::integral T> __global__ void k(T) {}\n"
NEEDS_GCC_14 = """#include <string>
int main(int c, char **v) { std::string s = *v; return s.replace(0, 1, v[c - 1]).size() == 0; }
"""


@pytest.mark.parametrize(
    ("toolkit", "glibc"), [("12.0", "2.41"), ("12.4", "newest"), ("12.9", "newest")]
)
def test_an_overlay_fixes_a_new_glibc(m, toolkit, glibc):
    nvcc = m.toolkit(toolkit, "8.6")
    m.glibc((lab.extra if glibc == "newest" else lab.part)(f"glibc-{glibc}"))
    m.own_cache()
    m.write("k.cu", MATHS)
    assert "cospi" in m.execute(nvcc, "-c", "k.cu").stderr
    assert codes(m.builds("k.cu")) == ["NVS039"]
    m.env["NVCC_PREPEND_FLAGS"] = f"-I{nvcc.parent.parent}/targets/x86_64-linux/include"
    assert m.builds("-std=c++11", "-c", "k.cu").stderr == ""


def test_no_overlay_where_the_toolkit_needs_none(m):
    m.toolkit("13.2", "8.6")
    m.glibc(lab.part("glibc-2.41"))
    assert "overlay" not in m.explain("-c", "k.cu")["choices"]


def test_dependency_files_survive_a_cleared_cache(m):
    m.toolkit("12.9", "8.6")
    m.glibc(lab.part("glibc-2.41"))
    cache = m.root / "my cache"
    m.set(cache_dir=cache)
    m.write("Makefile", f"k.o: k.cu\n\t{NVCC_SAFE} -MD -c k.cu\n-include k.d\n")
    m.succeeds("make")
    listed = (m.project / "k.d").read_text() + m.builds("-M", "k.cu").stdout
    assert listed.count("crt/math_functions.h ") == 2 and "cache/" not in listed
    assert str(cache) in m.choice("overlay")
    shutil.rmtree(cache)
    m.succeeds("make", "--question")


def test_an_unsupported_compiler_is_the_last_resort_and_its_float_types_are_hidden(m):
    nvcc = m.toolkit("12.0", "8.6")
    # GCC 13 has the _Float types built in. This nvcc cannot parse GCC 13's C++ library, so GCC 12's
    # is used.
    library = (
        "-nostdinc++ -isystem /usr/include/c++/12 -isystem /usr/include/x86_64-linux-gnu/c++/12"
    )
    library += " -D__is_nothrow_convertible=__not_gcc_13s_builtin"
    for name in ("gcc", "g++"):
        m.script(name, f'exec {lab.gxx(13)} {library} "$@"')
    m.hide_other_compilers()
    m.write("k.cu", MATHS)
    assert "_Float32" in m.execute(nvcc, "-allow-unsupported-compiler", "-c", "k.cu").stderr
    m.own_cache()
    assert sorted(codes(m.builds("k.cu"))) == ["NVS035", "NVS039"]


def test_a_gcc_that_is_clang_links_the_cxx_library(m):
    nvcc = m.toolkit("12.4", "8.6")
    m.default_clang(14)
    m.write("main.cu", "int main() { int *volatile p = new int; delete p; }\n")
    assert "operator new" in m.execute(nvcc, "main.cu").stderr
    assert m.builds("main.cu").stderr == ""
    assert m.choice("host_compiler").endswith("(clang 14.0)")


def test_a_c_driver_that_cannot_link_is_replaced_by_its_cxx_driver(m):
    m.toolkit("12.4", "8.6")
    m.write("main.cu", "int main() { int *volatile p = new int; delete p; }\n")
    m.builds("-c", "main.cu")
    assert "g++-12" in message(m.builds("-ccbin", "gcc-12", "main.o"), "warning", "NVS032")


def test_one_call_compiles_with_an_older_compiler_and_links_a_newer_ones_object(m):
    m.toolkit("12.4", "8.6")
    m.default_gcc(14)
    m.write("new.cpp", NEEDS_GCC_14)
    m.succeeds("g++", "-O2", "-std=c++20", "-c", "new.cpp")
    assert m.builds("k.cu", "new.o").stderr == ""


def test_a_dialect_that_the_pinned_compiler_lacks_names_one_that_has_it(m):
    m.toolkit("12.4", "8.6")
    m.set(host_compiler=lab.gxx(9))
    m.write("c.cu", CONCEPTS)
    done = m.run("-std=c++20", "-ccbin", lab.gxx(9), "-c", "c.cu")
    assert done.returncode != 0 and "GCC 10" in message(done, "warning", "NVS034")


def test_a_source_that_needs_the_dialect_gets_a_newer_compiler(m):
    m.toolkit("12.4", "8.6")
    m.default_gcc(9)
    m.write("c.cu", CONCEPTS)
    assert codes(m.builds("-std=c++20", "-c", "k.cu")) == ["NVS034"]
    assert codes(m.builds("-std=c++20", "-c", "c.cu")) == ["NVS034", "NVS032"]


@pytest.mark.parametrize("cmake", ["debian", "current"])
def test_an_older_host_compiler_does_not_leak_into_cmakes_cxx_link(m, cmake):
    nvcc = m.toolkit("12.4", "8.6")
    m.default_gcc(14)
    m.env["CXX"] = str(lab.gxx(14))
    cmake = "cmake" if cmake == "debian" else lab.tool("cmake")
    m.write("main.cpp", NEEDS_GCC_14)
    m.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.19)\nproject(p CXX CUDA)\n"
        "add_executable(app main.cpp k.cu)\n"
        "target_compile_options(app PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O2 -std=c++20>)\n",
    )
    by_hand = [f"-DCMAKE_CUDA_COMPILER={nvcc}", "-DCMAKE_CUDA_HOST_COMPILER=/usr/bin/g++-12"]
    m.succeeds(cmake, "-B", "plain", *by_hand)
    assert "_M_replace_cold" in m.execute(cmake, "--build", "plain").stderr

    m.succeeds(cmake, "-B", "safe", f"-DCMAKE_CUDA_COMPILER={NVCC_SAFE}")
    m.succeeds(cmake, "--build", "safe")
