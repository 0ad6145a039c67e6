"""gpu.only with the real toolkits. tests/unit/test_plan_narrowing.c has the choice of entries."""

import re

import pytest

import lab
from machine import CALLEE, CALLER, NVCC_SAFE, codes, message, reported

pytestmark = pytest.mark.slow

ARCH_LIST = """#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
__device__ char in_device_code[] = "<" EXPANDED(__CUDA_ARCH_LIST__) ">";
const char *in_host_code = "[" EXPANDED(__CUDA_ARCH_LIST__) "]";
__global__ void pick(char *p) { *p = in_device_code[*p] + __CUDA_ARCH_LIST__; }
"""
ARCH = '__device__ char arch[] = "arch " EXPANDED(__CUDA_ARCH__);\n'


def gencodes(*sms):
    return [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in sms]


def cubins(m, name):
    """The machine code in a file, by architecture."""
    directory = m.project / f"{name}.cubins"
    directory.mkdir()
    m.succeeds(lab.tool("cuobjdump"), "-xelf", "all", m.project / name, cwd=directory)
    return {path.suffixes[-2][1:]: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("version", ["12.0", "13.5"])
def test_the_machine_code_is_that_of_the_whole_build(m, version):
    nvcc = m.toolkit(version, "8.6", driver="13.5")
    m.write("list.cu", ARCH_LIST)
    call = [*gencodes(75, 80, 89), "-Xcompiler=-Werror", "-w", "-c", "list.cu", "-o", "list.o"]
    m.succeeds(nvcc, *call)
    (m.project / "list.o").rename(m.project / "whole.o")
    m.builds("--safe-gpu-only=on", *call)
    assert cubins(m, "list.o") == {"sm_80": cubins(m, "whole.o")["sm_80"]}
    assert b"[750,800,890]" in (m.project / "list.o").read_bytes()


@pytest.mark.parametrize("version", ["12.4", "13.5"])
def test_a_gpu_that_would_use_ptx_gets_the_machine_code_of_that_ptx(m, version):
    nvcc = m.toolkit(version, "9.0", driver="13.5")
    m.write("list.cu", ARCH_LIST + ARCH)
    call = [*gencodes(75, 80), "-gencode=arch=compute_80,code=compute_80", "-w", "-c", "list.cu"]
    m.succeeds(nvcc, *call)
    m.succeeds(lab.tool("cuobjdump"), "-xptx", "all", "list.o")
    ptx = next(m.project.glob("*.ptx"))
    m.succeeds(nvcc, "-w", "-arch=sm_90", "-cubin", ptx, "-o", "jit.cubin")
    m.builds("--safe-gpu-only=on", *call)
    assert m.images("list.o") == {"compute_80", "sm_90"}
    cubin = cubins(m, "list.o")["sm_90"]
    assert cubin == (m.project / "jit.cubin").read_bytes()
    assert b"<750,800>" in cubin and b"arch 800" in cubin


def test_ptx_that_cannot_be_assembled_for_the_gpu_still_builds(m):
    m.toolkit("12.9", "8.6")
    m.write("k.cu", "__global__ void __launch_bounds__(1024, 2) k() {}\n")
    done = m.builds("--safe-gpu-only=on", "-arch=sm_70", "-Xptxas=-Werror", "-c", "k.cu")
    assert "keeping only its PTX" in done.stderr and m.images("k.o") == {"compute_70"}


@pytest.mark.parametrize("version", lab.TOOLKITS)
@pytest.mark.parametrize("flags", [["-arch=all"], ["-arch=all-major"], gencodes("90a", 75, 90)])
def test_the_arch_list_is_the_one_that_nvcc_would_define(m, version, flags):
    nvcc = m.toolkit(version, "7.5", driver="13.5")
    macro = r'(?:-D|-D ")__CUDA_ARCH_LIST__=([\d,]+)'
    whole = set(re.findall(macro, m.succeeds(nvcc, *flags, "-dryrun", "-c", "k.cu").stderr))
    steps = m.builds("--safe-gpu-only=on", *flags, "-dryrun", "-c", "k.cu").stderr
    preprocessing = [line for line in steps.splitlines() if " -E " in line]
    assert len(preprocessing) == 2
    for line in preprocessing:
        assert set(re.findall(macro, line.split('-U "__CUDA_ARCH_LIST__"')[1])) == whole


def test_a_narrowed_file_links_with_a_whole_one_through_thrusts_namespace(m):
    nvcc = m.toolkit("12.9", "9.0")
    header = "#include <thrust/complex.h>\nfloat real(thrust::complex<float> z)"
    m.write("a.cu", header + " { return z.real(); }\n")
    m.write("b.cu", header + ";\nint main() { return real(thrust::complex<float>(0, 1)); }\n")
    m.succeeds(nvcc, *gencodes(80, 90), "-c", "a.cu")
    assert b"800_900" in (m.project / "a.o").read_bytes()
    m.builds("--safe-gpu-only=on", *gencodes(80, 90), "b.cu", "a.o", "-o", "app")
    m.succeeds("./app")


@pytest.mark.parametrize("lto", ["OFF", "ON"])
def test_cmake_compiles_and_device_links_stay_in_step(m, lto):
    m.toolkit("12.9", "8.6")
    m.write("callee.cu", CALLEE)
    m.write("caller.cu", CALLER)
    m.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.25)
        set(CMAKE_CUDA_ARCHITECTURES 75 80 90)
        set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION {lto})
        project(p CUDA)
        add_executable(app caller.cu callee.cu)
        """,
    )
    build = "cmake -S . -B b && cmake --build b"
    done = m.builds("exec", "--only-my-gpu", "--", "sh", "-c", build)
    assert "only on sm_86" in message(done, "note", "NVS180") and codes(done) == ["NVS180"]
    assert {re.sub(r".*_", "", image) for image in m.images("b/app")} == {"80"}
    assert "machine code" in m.builds("check", "--strict", "b/app").stdout


def test_a_link_with_a_shorter_list_than_its_library_loses_nothing(m):
    m.toolkit("12.9", "8.6")
    m.set(gpu_only="on")
    m.write("callee.cu", CALLEE)
    m.write("caller.cu", CALLER)
    m.builds(*gencodes(80, 86), "-rdc=true", "-lib", "callee.cu", "-o", "libcallee.a")
    m.builds(*gencodes(80), "-dc", "caller.cu")
    m.builds(*gencodes(80), "caller.o", "libcallee.a", "-o", "app")
    assert "machine code" in m.builds("check", "--strict", "app").stdout


def test_a_file_for_other_gpus_builds_with_one_entry_and_the_note_is_printed_once(m):
    m.toolkit("12.9", "8.6")
    m.own_cache()
    m.set(gpu_only="on")
    assert "NVS180" in codes(m.builds(*gencodes("100a", "90a", 120), "-c", "k.cu"))
    assert m.images("k.o") == {"sm_90a"}
    assert "NVS180" not in codes(m.builds(*gencodes(75, 80), "-c", "main.cu"))


def test_an_outer_compiler_cache_sees_the_setting(m):
    m.quick_toolkit()
    m.set(gpu_targets="8.6")
    whole = m.builds("--safe-fingerprint").stdout
    m.set(gpu_only="on")
    assert m.builds("--safe-fingerprint").stdout != whole


def test_the_summary_suggests_it_after_a_slow_build_for_other_gpus(m):
    m.quick_toolkit()
    m.set(gpu_targets="8.6", smoke_mode="off", build_threads=1)
    busy = "sh -c 'ulimit -t 14; while :; do :; done' 2>/dev/null"
    m.spy_on_nvcc(f'case "$*" in *slow.o) {busy} & {busy}; wait;; esac')
    call = [NVCC_SAFE, "-arch=all", "-c", "k.cu", "-o"]
    assert reported(m.under_exec(*call, "quick.o"), "warnings") == []
    assert "--only-my-gpu" in message(m.under_exec(*call, "slow.o"), "note", "NVS182")
