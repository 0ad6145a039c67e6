"""No target that nvcc-safe chooses may leave a kernel without its body."""

import re

import pytest

import lab
from machine import KERNEL, NVCC_SAFE, OLD_SHUFFLE, codes, message

pytestmark = pytest.mark.slow

STORE = "*p = 424242;"


def kernel(test, otherwise="", name="k"):
    return (
        f"__global__ void {name}(int *p) {{\n#if {test}\n{STORE}\n#else\n{otherwise}\n#endif\n}}\n"
    )


def bodies(m, name):
    """The virtual arch of the file's PTX, and how many of its kernels have the store."""
    ptx = m.succeeds(lab.tool("cuobjdump"), "-ptx", name).stdout
    return re.findall(r"^\.target sm_(\d+)", ptx, re.M)[-1], ptx.count("424242")


def runs_on(m, source):
    return len(m.logged(rf"^nvcc .*\b{source}\b"))


def scaled(*lines):
    """A kernel that still stores something if these lines, which make x, are left out."""
    body = "\n".join(lines).replace("SCALE", "x = in[0] * 424242;")
    return f"__global__ void k(const int *in, int *out) {{\nint x = 0;\n{body}\n*out = x;\n}}\n"


ONLY_OLD = {
    "own-macro": "#if __CUDA_ARCH__ < 900\n#define FAST\n#endif\n"
    + scaled("#ifdef FAST", "SCALE", "#endif"),
    "in-place": "#define HOPPER 900\n"
    + scaled("#if __CUDA_ARCH__ < HOPPER", "SCALE", "#endif").replace(
        "*out = x", "*(int *)in = x + !out"
    ),
    "named": "#define AMPERE 800\n"
    + scaled("x = *in;", "#if __CUDA_ARCH__ < AMPERE", "SCALE", "#endif"),
    "stub": "#include <cstdio>\n"
    + scaled("x = *in;", "#if __CUDA_ARCH__ < 800", "SCALE", "#else", 'printf("no");', "#endif"),
    "two-tests": scaled(
        "#if __CUDA_ARCH__ < 900",
        "SCALE",
        "#endif",
        "x ^= *in;",
        "#if __CUDA_ARCH__ >= 800",
        "x++;",
        "#else",
        "x += 1;",
        "#endif",
    ),
    "body": kernel("__CUDA_ARCH__ == 750"),
    "placeholder": "#include <cassert>\n" + kernel("__CUDA_ARCH__ < 800", "assert(false);"),
    "macro": "#define IS_OLD (__CUDA_ARCH__ < 800)\n" + kernel("IS_OLD"),
    "header": '#include "old.cuh"\n',
    "empty-macro": f"#if __CUDA_ARCH__ < 800\n#define BODY {STORE}\n#else\n#define BODY\n#endif\n"
    "__global__ void k(int *p) { BODY }\n",
    "anonymous": "namespace {\n" + kernel("__CUDA_ARCH__ < 800", "(void)p;") + "}\n"
    "void go() { k<<<1, 1>>>(0); }\n",
    "result": "template <class T> __device__ T f() {\nT r = 0;\n#if __CUDA_ARCH__ == 750\n"
    "r = 424242;\n#endif\nreturn r;\n}\n__global__ void k(int *p) { *p = f<int>(); }\n",
    "definition": f"#if __CUDA_ARCH__ < 800\n__global__ void k(int *p) {{ {STORE} }}\n#endif\n",
}


@pytest.mark.parametrize("form", ONLY_OLD)
def test_code_for_older_gpus_is_kept(m, form):
    m.toolkit("13.2", "9.0")
    m.write("include/old.cuh", ONLY_OLD["body"])
    m.write("old.cu", ONLY_OLD[form])
    assert "compute_75" in message(m.builds("-Iinclude", "-c", "old.cu"), "warning", "NVS023")
    assert bodies(m, "old.o") == ("75", 1)
    assert "sm_90" in m.images("old.o")


@pytest.mark.parametrize("flags", ["-G -dc", "-dc -dlto", "-fatbin", "-c -x cu - <"])
def test_it_is_kept_in_each_kind_of_output(m, flags):
    m.toolkit("13.2", "9.0")
    m.write("old.cu", ONLY_OLD["macro"])
    m.succeeds("sh", "-c", f"{NVCC_SAFE} -o out {flags} old.cu")
    assert bodies(m, "out")[0] == "75"


def test_it_is_kept_where_nvcc_cannot_run_twice(m):
    m.toolkit("13.2", "9.0")
    m.write("old.cu", ONLY_OLD["macro"])
    assert "compute_75" in m.builds("-dryrun", "-c", "old.cu").stderr
    line = f"mkfifo out; cat out & {NVCC_SAFE} -ptx old.cu -o out; wait"
    assert m.succeeds("sh", "-c", line).stdout.count("424242") == 1


def test_an_arch_in_between_is_used_if_it_keeps_both_kernels(m):
    m.toolkit("13.2", "9.0")
    m.write("two.cu", kernel("__CUDA_ARCH__ <= 800") + kernel("__CUDA_ARCH__ >= 800", name="j"))
    m.builds("-c", "two.cu")
    assert bodies(m, "two.o") == ("80", 2)


def test_kernels_for_different_generations_are_built_for_the_gpu(m):
    m.toolkit("13.2", "9.0")
    m.write("two.cu", kernel("__CUDA_ARCH__ < 800") + kernel("__CUDA_ARCH__ >= 800", name="j"))
    assert codes(m.builds("-c", "two.cu")) == []
    assert bodies(m, "two.o") == ("90", 1)


@pytest.mark.parametrize(
    "source",
    [
        KERNEL + "__global__ void warm_up(int *unused) {}\n",
        kernel("__CUDA_ARCH__ >= 800", "*p = 1;"),
        "#if __CUDA_ARCH__ < 800\n__device__ int own(int x) { return x; }\n#endif\n" + KERNEL,
    ],
    ids=["empty", "alternative", "own-function"],
)
def test_an_ordinary_file_costs_one_run(m, source):
    m.toolkit("13.2", "9.0")
    m.log_nvcc_calls()
    m.write("usual.cu", source)
    m.builds("-c", "usual.cu")
    assert (runs_on(m, "usual.cu"), bodies(m, "usual.o")[0]) == (1, "90")


@pytest.mark.parametrize("guard", ["return;", "assert(false);"])
def test_a_guard_against_older_gpus_is_not_code_to_keep(m, guard):
    m.toolkit("13.2", "9.0")
    source = scaled("*out = *in;", "#if __CUDA_ARCH__ < 800", guard, "#endif", "SCALE")
    m.write("new.cu", "#include <cassert>\n" + source)
    assert codes(m.builds("-c", "new.cu")) == []
    assert bodies(m, "new.o") == ("90", 1)


def test_a_branch_that_no_arch_of_the_toolkit_has_is_refused(m):
    m.toolkit("13.2", "9.0")
    m.write("r.cu", scaled("x = *in;", "#if __CUDA_ARCH__ < 700", "x += __shfl(x, 1);", "#endif"))
    assert "r.cu(5)" in m.refuses("NVS098", "-arch=sm_60", "-c", "r.cu")


@pytest.mark.parametrize(
    "source",
    [
        scaled("#if __CUDA_ARCH__ < 700", "*out = *in * 3;", "return;", "#endif", "SCALE"),
        "template <class T> __device__ void f(T &x) {\n#if __CUDA_ARCH__ < 700\nx++;\n#endif\n}\n"
        + scaled("SCALE"),
        kernel("__CUDA_ARCH__ < 700", "__trap();", name="for_pascal") + scaled("SCALE"),
    ],
    ids=["early-return", "never-called", "stub"],
)
def test_a_source_that_provides_for_newer_gpus_is_not_refused(m, source):
    m.toolkit("13.2", "9.0")
    m.write("s.cu", source)
    assert codes(m.builds("-arch=sm_60", "-c", "s.cu")) == ["NVS026"]
    assert bodies(m, "s.o") == ("90", 1)


def test_a_kernel_that_is_empty_on_purpose_is_no_reason_to_refuse(m):
    m.toolkit("12.9", "9.0")
    empty = "__global__ void warm_up(int unused) { (void)unused; }\n"
    m.write(
        "s.cu", empty + OLD_SHUFFLE + scaled("#if __CUDA_ARCH__ >= 700", "__syncwarp();", "#endif")
    )
    assert codes(m.builds("-c", "s.cu")) == ["NVS023"]
    both = "template <class F> __host__ __device__ int call(F f) { return f(); }\n"
    host = "struct H { int operator()() { return 1; } };\nint host() { return call(H()); }\n"
    m.write("h.cu", empty + both + host)
    m.builds("-c", "h.cu")


def test_a_removed_arch_is_replaced_by_one_that_keeps_the_kernel_or_refused(m):
    m.toolkit("12.4", "9.0")
    m.write("pascal.cu", kernel("__CUDA_ARCH__ < 700"))
    m.builds("-arch=sm_35", "-c", "pascal.cu")
    assert bodies(m, "pascal.o") == ("61", 1)

    m.write("kepler.cu", kernel("__CUDA_ARCH__ == 350"))
    for flags in (["-arch=sm_35"], ["-arch=sm_35", "-gencode=arch=compute_90a,code=sm_90a"]):
        m.set(gpu_targets="8.6")
        assert "k has code for sm_35" in m.refuses("NVS098", *flags, "-c", "kepler.cu")
        assert not (m.project / "kepler.o").exists()


def cmake_build(m, source, *options, project=""):
    m.write("s.cu", source)
    lines = f"cmake_minimum_required(VERSION 3.24)\nproject(p CUDA)\n{project}\nadd_library(s s.cu)"
    m.write("CMakeLists.txt", lines)
    m.succeeds("cmake", "-B", "b", f"-DCMAKE_CUDA_COMPILER={NVCC_SAFE}", *options)
    return m.execute("cmake", "--build", "b")


@pytest.mark.parametrize(
    "options, project",
    [
        (["-DCMAKE_CUDA_ARCHITECTURES=90"], ""),
        ([], "set(CMAKE_CUDA_ARCHITECTURES 90)"),
        ([], "include(cmake/gpus.cmake)"),
    ],
)
def test_an_arch_that_cmake_was_asked_for_keeps_its_branch(m, options, project):
    m.toolkit("12.4", "9.0")
    if "include" in project:
        m.write("cmake/gpus.cmake", "set(CMAKE_CUDA_ARCHITECTURES 90)")
    source = OLD_SHUFFLE + kernel("__CUDA_ARCH__ >= 800", "*p = 1;")
    assert "_sync" in message(cmake_build(m, source, *options, project=project), "error", "NVS098")


@pytest.mark.parametrize(
    "source",
    [kernel("__CUDA_ARCH__ < 700"), OLD_SHUFFLE + kernel("__CUDA_ARCH__ < 700", "*p = 1;")],
)
def test_the_list_that_cmake_took_from_us_gives_way(m, source):
    m.toolkit("12.4", "9.0")
    assert cmake_build(m, source).returncode == 0
    assert bodies(m, "b/libs.a") == ("52", 1)


def test_the_default_arch_is_refused_if_it_empties_a_kernel_for_the_gpu(m):
    m.toolkit("12.4", "9.0")
    m.write("s.cu", OLD_SHUFFLE + kernel("__CUDA_ARCH__ >= 800"))
    assert "k is empty" in m.refuses("NVS098", "-c", "s.cu")


@pytest.mark.parametrize("version", ["12.4", "12.9", "13.2"])
def test_a_file_with_another_arch_shares_thrusts_types_and_not_its_kernels(m, version):
    """Each release names Thrust's namespace in its own way."""
    m.toolkit(version, "9.0")
    head = (
        "#include <thrust/device_ptr.h>\n#include <thrust/for_each.h>\n"
        "struct F { __device__ void operator()(int &x) const { x++; } };\n"
        "void step(thrust::device_ptr<int> p)"
    )
    launch = "thrust::for_each_n(p, 4, F());"
    # The old shuffle is the quicker way to another arch, but no arch of CUDA 13 has it.
    old = kernel("__CUDA_ARCH__ < 800") if version == "13.2" else OLD_SHUFFLE
    m.write("old.cu", f"{head} {{ {launch} }}\n{old}")
    m.write("new.cu", f"{head};\nint main() {{ thrust::device_ptr<int> p; step(p); {launch} }}\n")
    kernels = []
    for name in ("old", "new"):
        m.builds("-c", f"{name}.cu")
        ptx = m.succeeds(lab.tool("cuobjdump"), "-ptx", f"{name}.o").stdout
        kernels.append(set(re.findall(r"\.entry (\w+)", ptx)))
    m.builds("old.o", "new.o")
    assert all(kernels) and not kernels[0] & kernels[1]


@pytest.mark.parametrize(
    "body",
    [
        "#if __CUDA_ARCH__ >= 900\n*p = nope;\n#endif",
        '#if __CUDA_ARCH__ >= 800\nasm("no.such.instruction;");\n#endif',
    ],
)
def test_an_error_for_a_guessed_gpu_does_not_fail_the_build(m, body):
    m.toolkit("13.2")
    m.write("g.cu", f"__global__ void k(int *p) {{\n{body}\n}}\n")
    assert "sm_75" in message(m.builds("-c", "g.cu"), "warning", "NVS024")
    assert m.images("g.o") == {"sm_75", "compute_75"}
    m.set(gpu_fallback="9.0")
    assert m.run("-c", "g.cu").returncode != 0


@pytest.mark.parametrize(
    "test",
    [
        "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900",
        "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900\n#define OLD\n#endif\n#ifndef OLD",
    ],
)
def test_gpu_only_keeps_the_arch_that_defines_a_kernel(m, test):
    m.toolkit("12.4", "8.0")
    m.set(gpu_only="on")
    m.write(
        "hidden.cu",
        "__global__ void k(int *);\nvoid go() { k<<<1, 1>>>(0); }\n"
        + test
        + "\n__global__ void k(int *p) { *p = 1; }\n#endif\n",
    )
    flags = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (70, 80, 90)]
    m.builds(*flags, "-shared", "-Xcompiler=-fPIC", "-Xlinker=-zdefs", "hidden.cu", "-o", "lib.so")
    assert m.images("lib.so") == {"sm_80", "sm_90"}


@pytest.mark.parametrize("flags", [[], ["-w"]])
def test_a_call_that_nvcc_would_drop_is_kept_or_refused(m, flags):
    m.toolkit("12.9", "8.6")
    source = (
        "{} int host(int x) {{ return x * 424242; }}\n"
        "template <class T> __host__ __device__ T both(T x) {{ return host(x); }}\n"
        "__global__ void k(int *p) {{ *p = both(*p); }}\n"
    )
    m.write("c.cu", source.format("constexpr"))
    m.builds(*flags, "-c", "c.cu")
    assert bodies(m, "c.o")[1] == 1
    m.write("h.cu", source.format("inline"))
    assert "k does nothing" in m.refuses("NVS162", *flags, "-c", "h.cu")


def test_a_kernel_that_also_compiles_as_cxx_is_compiled_as_cuda(m):
    m.toolkit("12.9", "8.6")
    body = f"__global__ void k(int *p) {{ {STORE} }}\n"
    m.write("k.cpp", "#include <cuda_runtime.h>\n" + body)
    assert codes(m.builds("-c", "k.cpp")) == ["NVS038"]
    assert bodies(m, "k.o") == ("86", 1)
    piped = m.execute("sh", "-c", f"mkfifo d; cat d & {NVCC_SAFE} -c k.cpp -MD -MF d")
    assert "-x cu" in message(piped, "error", "NVS038")
    m.write("emulated.cpp", "#define __global__\n" + body + "void f(int *p) { k(p); }\n")
    assert codes(m.builds("-c", "emulated.cpp")) == []


@pytest.mark.parametrize("text", ['R"x(\n{}\n)x"', "TEXT(\n{}\n)"])
def test_a_kernel_in_a_string_leaves_its_file_to_the_host_compiler(m, text):
    m.toolkit("12.9", "8.6")
    program = text.format("__global__ void k(int *p) { *p = 1; }")
    m.write(
        "jit.cpp", f"#include <cuda_runtime.h>\n#define TEXT(x) #x\nconst char *s = {program};\n"
    )
    assert codes(m.builds("-c", "jit.cpp")) == []
