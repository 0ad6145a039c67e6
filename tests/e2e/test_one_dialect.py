"""A file gets another C++ standard than its build only if nothing that it shares changes."""

import pytest

import lab
from machine import codes, message

pytestmark = pytest.mark.slow

CCCL = "#include <cuda/std/cstddef>\n"
SPLIT = "struct S {{\n#if {}\n  long more;\n#endif\n  int n;\n}};\n"


@pytest.mark.parametrize(
    "test, flag",
    [
        ("__cplusplus >= 201703L", "-Iinclude"),
        ("defined(__cpp_if_constexpr)", "-isystem=include"),
        ("__cplusplus >= 201703L && !defined(__CUDA_ARCH__)", "-Iinclude"),
        ("__cplusplus >= 201703L && __CUDA_ARCH__ >= 900", "-Iinclude"),
    ],
)
def test_a_header_that_depends_on_the_standard_stops_the_repair(m, test, flag):
    m.toolkit("13.2", "8.0 9.0")
    m.write("include/s.h", SPLIT.format(test))
    m.write("a.cu", CCCL + "#include <s.h>\n")
    assert "include/s.h(3)" in m.refuses("NVS150", "-std=c++14", flag, "-c", "a.cu")
    assert not (m.project / "a.o").exists()


@pytest.mark.parametrize(
    "headers",
    ["wchar.h unistd.h map thread thrust/complex.h", "stdio.h uchar.h cooperative_groups.h"],
)
def test_the_systems_own_headers_do_not(m, headers):
    m.toolkit("13.2", "9.0")
    m.write("a.cu", "".join(f"#include <{name}>\n" for name in headers.split()))
    assert codes(m.builds("-std=c++11", "-c", "a.cu")) == ["NVS150"]


def test_gcc_11_lays_a_base_class_out_differently_after_cxx11(m):
    m.toolkit("13.2", "9.0")
    flags = ["-ccbin", lab.gxx(11), "-std=c++11", "-c"]
    classes = "struct A {{ int a{}; char b; }};\nstruct B : A {{ char c; }};\n"
    m.write("safe.cu", CCCL + classes.format(""))
    m.builds(*flags, "safe.cu")
    m.write("split.cu", CCCL + classes.format(" = 0"))
    assert "split.cu(2)" in m.refuses("NVS150", *flags, "split.cu")


def test_a_replaced_compiler_keeps_the_default_standard_of_the_builds_own(m):
    m.toolkit("12.4", "8.6")
    m.default_gcc(16)
    m.write("s.h", SPLIT.format("__cplusplus >= 202002L"))
    m.write("a.cu", '#include "s.h"\nint size() { return sizeof(S); }\n')
    m.write("m.cpp", '#include "s.h"\nint size();\nint main() { return size() != sizeof(S); }\n')
    m.under_exec("sh", "-c", "nvcc -c a.cu && g++ -c m.cpp && nvcc a.o m.o -o app")
    m.succeeds("./app")


def test_a_newer_compiler_for_one_file_may_not_split_a_type(m):
    m.toolkit("12.4", "8.6")
    m.default_gcc(9)
    m.write("s.h", SPLIT.format("__cplusplus >= 202002L"))
    m.write("a.cu", '#include "s.h"\ntemplate <class T> concept Any = true;\n')
    assert "s.h(3)" in message(m.run("-std=c++20", "-c", "a.cu"), "error", "NVS034")


def test_a_projects_own_directory_may_be_named_like_the_compilers(m):
    m.toolkit("13.2", "9.0")
    m.write("src/c++/include/s.h", SPLIT.format("__cplusplus >= 201703L"))
    m.write("a.cu", CCCL + "#include <s.h>\n")
    m.refuses("NVS150", "-std=c++14", "-Isrc/c++/include", "-c", "a.cu")


def test_a_raised_file_allocates_as_the_other_files_do(m):
    m.toolkit("13.2", "9.0")
    m.write(
        "a.cu",
        CCCL
        + "#include <vector>\nstruct alignas(64) B { int n; };\nvoid *make() { return new B; }\n",
    )
    m.write(
        "m.cpp",
        "#include <cstdlib>\nvoid *operator new(size_t) { exit(7); }\n"
        "void *make();\nint main() { make(); }\n",
    )
    m.builds("-std=c++14", "a.cu", "m.cpp")
    assert m.execute("./a.out").returncode == 7
