"""Under exec, host compiles, links and CMake's configure step get nvcc's diagnosis and repairs."""

import re

import pytest

import lab
from machine import NVCC_SAFE, codes, cure, message, reported

pytestmark = pytest.mark.slow

LAUNCH = '__global__ void k() {}\nextern "C" void go() { k<<<1, 1>>>(); }\n'
CLOCK = "#include <cuda_runtime.h>\nint clock_of(cudaDeviceProp *p) { return p->clockRate; }\n"
VERSION = """#include <cstdio>
#include <cuda_runtime.h>
int main() { int v = 0; cudaRuntimeGetVersion(&v); std::printf("%d %d", CUDART_VERSION, v); }
"""


@pytest.fixture
def cuda(m):
    """CUDA 13.2, on PATH and not pinned, on a machine that has no other."""
    m.hide_system_places()
    m.share_data()
    m.toolkit("13.2", "8.6", pinned=False)
    (m.bin / "nvcc-safe").symlink_to(NVCC_SAFE)
    return m.standard_toolkit("13.2")


def warnings(done):
    return [code for code, _ in reported(done, "warnings")]


def causes(done):
    return [code for code, _ in reported(done, "causes")]


@pytest.mark.parametrize(
    "compiler", ["g++", "clang++ -std=c++17", "x86_64-linux-gnu-g++-12", "ccache g++"]
)
def test_one_file_gets_every_repair_and_a_lasting_dependency_file(m, cuda, compiler):
    m.write(
        "a.cpp",
        "#include <cuda.h>\n#include <cuda_runtime.h>\n#include <thrust/version.h>\n"
        "int f(CUcontext *c) { return cuCtxCreate(c, 0, 0) + cudaThreadSynchronize(); }\n"
        "float largest = FLT_MAX;\n",
    )
    done = m.under_exec(*compiler.split(), f"-I{cuda}/include", "-MD", "-c", "a.cpp")
    assert set(warnings(done)) == {"NVS151", "NVS152", "NVS164"} and "error" not in done.stderr
    assert m.env["XDG_CACHE_HOME"] not in (m.project / "a.d").read_text()


def test_a_list_of_dependencies_is_printed_once(m, cuda):
    m.write("a.cpp", "#include <thrust/version.h>\n")
    listed = m.under_exec("g++", f"-I{cuda}/include", "-M", "a.cpp").stdout
    assert listed.count("a.o:") == 1 and "thrust/version.h" in listed


@pytest.mark.parametrize("language", ["gcc", "de"])
def test_c_gets_a_renamed_function_in_one_call_that_links(m, cuda, language):
    m.host_wording(language)
    m.write("c.c", "#include <cuda_runtime.h>\nint main(void) { return cudaThreadExit(); }\n")
    done = m.under_exec("gcc", f"-I{cuda}/include", "c.c", f"-L{cuda}/lib64", "-lcudart")
    assert codes(done) == ["NVS151"]
    assert "cudaDeviceReset" in m.succeeds("nm", "a.out").stdout


def test_an_undeclared_call_is_not_taken_for_another_toolkit(m, cuda):
    m.write("c.c", "int cudaThreadExit(void);\nint main(void) { return cudaThreadExit(); }\n")
    done = m.under_exec("gcc", "c.c", f"-L{cuda}/lib64", "-lcudart", status=1)
    assert set(causes(done)) == {"NVS151"}


def test_a_file_that_does_not_use_cuda_is_never_repaired(m, cuda):
    m.write("a.cpp", "float largest = FLT_MAX;\n")
    done = m.under_exec("g++", f"-I{cuda}/include", "-c", "a.cpp", status=1)
    assert codes(done) == [] and "FLT_MAX" in done.report["first_error"]


@pytest.mark.parametrize("mode", ["strict", "off"])
def test_a_repair_obeys_the_setting(m, cuda, mode):
    m.set(build_repair=mode)
    m.write("a.cpp", "#include <thrust/version.h>\n")
    m.under_exec("g++", f"-I{cuda}/include", "-c", "a.cpp", status=1)
    assert not (m.project / "a.o").exists()


def test_condas_headers_and_libraries_are_found_under_targets(m, cuda):
    prefix = lab.nvcc("13.2").parents[1]
    m.write("v.cpp", VERSION)
    m.under_exec("g++", f"-I{prefix}/include", "v.cpp", f"-L{prefix}/lib64", "-lcudart")
    assert m.succeeds("./a.out").stdout == "13020 13020"


@pytest.mark.parametrize(
    ("source", "flags"), [("#include <cuda.h>\nint main() {}", "-c"), ("int main() {}", "-lcudart")]
)
def test_a_directory_that_the_build_never_names_gets_a_cure(m, cuda, source, flags):
    del m.env["NVCC_SAFE_GPU_TARGETS"]
    m.write("a.cpp", source + "\n")
    done = m.under_exec("g++", "a.cpp", flags, status=1)
    assert causes(done) == ["NVS164"]
    m.succeeds("sh", "-c", f"{cure(done)} && g++ a.cpp {flags}")


@pytest.mark.parametrize("link", ["gcc m.c", "gcc -static m.c", "gfortran m.f90"])
def test_a_link_without_the_cxx_library_gets_it(m, cuda, link):
    m.write("l.cu", LAUNCH)
    m.write("m.c", "void go(void);\nint main(void) { go(); }\n")
    m.write("m.f90", "interface\nsubroutine go() bind(c)\nend\nend interface\ncall go()\nend\n")
    lab.system_program(link.split()[0])
    done = m.under_exec("sh", "-c", f"nvcc -c l.cu && {link} l.o -L{cuda}/lib64 -lcudart_static")
    assert warnings(done) == ["NVS163"]
    m.succeeds("./a.out")


def test_a_shared_library_that_gcc_links_can_be_loaded(m, cuda):
    m.write("l.cu", LAUNCH)
    link = f"gcc -shared l.o -L{cuda}/lib64 -lcudart_static -o l.so"
    m.under_exec("sh", "-c", f"nvcc -Xcompiler=-fPIC -c l.cu && {link}")
    assert "undefined" not in m.succeeds("ldd", "-r", "l.so").stdout


def test_the_drivers_stub_is_linked_and_never_loaded(m, cuda):
    stubs = next(m.private_toolkit("13.2", "8.6").glob("targets/*/lib")) / "stubs"
    stubs.mkdir(exist_ok=True)
    (stubs / "libcuda.so").symlink_to(next(lab.part("stub").glob("targets/*/lib/stubs/libcuda.so")))
    del m.env["NVCC_SAFE_GPU_TARGETS"]
    m.write("d.c", "int cuInit(int);\nint start(void) { return cuInit(0); }\n")
    m.write("m.c", "int start(void);\nint main(void) { return start(); }\n")
    m.under_exec("sh", "-c", "gcc -fPIC -shared d.c -lcuda -o libd.so && gcc m.c -L. -ld")
    for name in ("libd.so", "a.out"):
        assert "stubs" not in m.succeeds("readelf", "-d", name).stdout


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (CLOCK, "NVS156"),
        ("#include <cuda_runtime.h>\n#include <nvjpeg.h>\n", "NVS157"),
        ("#include <cuda_runtime.h>\n#include <helper_cuda.h>\n", "NVS157"),
        ("#include <cuda_runtime.h>\n" + LAUNCH, "NVS038"),
    ],
)
def test_what_has_no_repair_is_explained(m, cuda, source, code):
    m.write("a.cpp", source)
    assert causes(m.under_exec("g++", f"-I{cuda}/include", "-c", "a.cpp", status=1)) == [code]


def test_an_object_that_is_not_pic_in_a_pie_link(m, cuda):
    m.script(str(m.root / "old/g++"), 'exec /usr/bin/g++ -fno-pie "$@"')
    m.write("l.cu", LAUNCH + "int main() { go(); }\n")
    build = f"nvcc -ccbin {m.root}/old/g++ -c l.cu && g++ -pie l.o -L{cuda}/lib64 -lcudart_static"
    done = m.under_exec("sh", "-c", build, status=1)
    assert causes(done) == ["NVS155"]
    m.succeeds("sh", "-c", f"{cure(done)} && {build}")


@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("#include <cuda_fp16.h>\n", "g++ -Werror -Wold-style-cast -I{}/include -c a.cpp"),
        ("#include <vector_types.h>\ndouble4 d;\n", "g++ -Werror -I{}/include -c a.cpp"),
        ("double4 d;\n", "nvcc -Werror all-warnings -x cu -c a.cpp"),
    ],
)
def test_werror_does_not_stop_at_the_toolkits_warnings(m, cuda, source, command):
    m.write("a.cpp", source)
    assert warnings(m.under_exec(*command.format(cuda).split())) == ["NVS166"]


def test_the_users_own_warning_stays_an_error(m, cuda):
    m.write("a.cpp", "#include <cuda_fp16.h>\nint f(float x) { return (int)x; }\n")
    flags = ["-Werror", "-Wold-style-cast", f"-I{cuda}/include"]
    assert "a.cpp:2" in m.under_exec("g++", *flags, "-c", "a.cpp", status=1).report["first_error"]


def test_options_of_a_newer_toolkit(m):
    m.toolkit("12.4", "8.6")
    done = m.builds("--compress-mode=size", "--static-global-template-stub=false", "-c", "k.cu")
    assert codes(done) == ["NVS165", "NVS165"]
    assert "13.3 or newer" in message(m.run("-std=c++23", "-c", "k.cu"), "note", "NVS165")
    assert codes(m.builds("main.cu", "-lcublas_device")) == ["NVS151"]


def hard_coded(m, root):
    m.write("v.cpp", VERSION)
    return [
        f"{root}/bin/nvcc -I{root}/include -c k.cu",
        f"g++ -isystem {root}/include -c v.cpp",
        f"g++ v.o k.o -L{root}/lib64 -Wl,-rpath,{root}/lib64 -lcudart -o app",
        f"g++ v.o k.o {root}/lib64/libcudart.so -o app2",
        f"{root}/bin/ptxas --version",
    ]


def build_with(m, tool, lines):
    m.write("Makefile", "all:\n" + "".join(f"\t{line}\n" for line in lines))
    m.write("build.ninja", f"rule all\n  command = {' && '.join(lines)}\nbuild all: all\n")
    m.write("build.sh", "set -e\n" + "\n".join(lines))
    return m.under_exec(*tool.split())


@pytest.mark.parametrize("tool", ["make", "ninja", "bash build.sh"])
def test_a_missing_toolkit_is_served_by_the_chosen_one(m, cuda, tool):
    done = build_with(m, tool, hard_coded(m, "/usr/local/cuda-8.0"))
    assert m.succeeds("./app").stdout == m.succeeds("./app2").stdout == "13020 13020"
    assert warnings(done) == ["NVS142"]


def test_a_test_for_a_missing_toolkit_gets_the_true_answer(m, cuda):
    nvcc = "/usr/local/cuda-8.0/bin/nvcc"
    m.write("Makefile", f"all:\n\t@echo [$(wildcard {nvcc})]\n\t@test ! -x {nvcc}\n")
    assert m.under_exec("make").stdout == "[]\n"


def test_a_pin_reaches_every_hard_coded_path(m, cuda):
    m.set(toolkit_nvcc=lab.nvcc("12.9"))
    lines = [*hard_coded(m, cuda), f"{cuda}/bin/nvcc --version"]
    done = build_with(m, "make", lines)
    assert m.succeeds("./app").stdout == m.succeeds("./app2").stdout == "12090 12090"
    assert re.findall(r"release (\S+),", done.stdout) == ["12.9", "12.9"]
    assert set(warnings(done)) == {"NVS142"}
    assert str(cuda) not in m.succeeds("readelf", "-d", "app").stdout


@pytest.mark.parametrize("how", ["-I../local/cuda-13.2/include", "@flags", "CPATH"])
def test_a_pin_comes_before_a_path_that_cannot_be_replaced(m, cuda, how):
    m.set(toolkit_nvcc=lab.nvcc("12.9"))
    m.write("v.cpp", VERSION)
    m.write("flags", f'"-I{cuda}/include" "-DNAME=\\"a b\\""')
    m.env.update(LIBRARY_PATH=f"{cuda}/lib64")
    if how == "CPATH":
        m.env.update(CPATH=f"{cuda}/include")
    m.under_exec("g++", *([] if how == "CPATH" else [how]), "v.cpp", "-lcudart")
    assert m.succeeds("./a.out").stdout == "12090 12090"


def cmake_project(m, body, minimum="3.24"):
    m.write("CMakeLists.txt", f"cmake_minimum_required(VERSION {minimum})\n{body}\n")


def test_the_folder_of_links_has_cccls_cmake_package(m, cuda):
    m.set(toolkit_nvcc=lab.nvcc("12.9"))
    cmake_project(m, 'project(p CXX)\nfind_package(CCCL REQUIRED)\nmessage("is ${CCCL_VERSION}")')
    assert "is 2.8" in m.under_exec("cmake", "-B", "b").stderr


def test_cmake_4_and_a_removed_target_are_cured_in_turn(m, cuda):
    headers = next(m.private_toolkit("13.2", "8.6").glob("targets/*/include"))
    if not (headers / "nvtx3").exists():
        (headers / "nvtx3").symlink_to(next(lab.part("nvtx").glob("**/include/nvtx3")))
    m.write("m.cpp", '#include <nvToolsExt.h>\nint main() { nvtxMarkA("here"); }\n')
    body = "project(p CXX)\nfind_package(CUDAToolkit REQUIRED)\nadd_executable(app m.cpp)\n"
    cmake_project(m, body + "target_link_libraries(app CUDA::nvToolsExt)", minimum="2.8")
    cmake = lab.tool("cmake")
    done = m.under_exec("sh", "-c", f"{cmake} -B b && {cmake} --build b", status=1)
    assert causes(done) == ["NVS143"]
    m.succeeds("sh", "-c", cure(done))
    m.succeeds("b/app")


def test_a_cached_failure_to_find_cuda_does_not_last(m):
    m.hide_system_places()
    check = "project(p C)\ninclude(CheckLanguage)\ncheck_language(CUDA)\n"
    cmake_project(m, check + 'message("nvcc: ${CMAKE_CUDA_COMPILER}")')
    first = m.under_exec("cmake", "-B", "b")
    assert first.stderr.index("NVS010") < first.stderr.index("nvcc: NOTFOUND")
    assert "NVS144" in warnings(first)

    m.toolkit("12.9", "8.6", pinned=False)
    assert warnings(m.under_exec("cmake", "--build", "b")) == ["NVS144"]
    assert re.search("nvcc: /.*nvcc", m.under_exec("cmake", "-B", "b").stderr)

    off = m.under_exec("cmake", "-B", "off", "-DCMAKE_CUDA_COMPILER=NOTFOUND")
    assert codes(off) == codes(m.under_exec("cmake", "-B", "off")) == []


def test_findcudas_detection_lists_the_targets(m, cuda):
    m.env["CUDA_PATH"] = str(cuda)
    select = "cuda_select_nvcc_arch_flags(FLAGS Auto)\n"
    cmake_project(m, "project(p CXX)\nfind_package(CUDA REQUIRED)\n" + select + "message(${FLAGS})")
    done = m.under_exec("cmake", "-B", "b", f"-DCUDA_TOOLKIT_ROOT_DIR={cuda}")
    assert re.findall(r"code=(\w+)", done.stderr) == ["sm_86"]


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ("g++ -c plain.cpp", r"plain.cpp:1:\d+: error: .nope."),
        ("nvcc -x cu -c plain.cpp", r'plain.cpp\(1\): error: identifier "nope"'),
        ("g++ k.o", "undefined reference to"),
        ("cmake -B b", "CMake Error at CMakeLists.txt:3 .*: not today"),
    ],
)
def test_the_summary_leads_with_the_first_error(m, cuda, step, shown):
    m.write("plain.cpp", "int x = nope;\n")
    cmake_project(m, 'project(p NONE)\nmessage(FATAL_ERROR "not today")')
    probe = "g++ -c plain.cpp -I/usr/local/cuda/include -Dnope=test -o /dev/null"
    done = m.under_exec(
        "sh", "-c", f"(nvcc -c k.cu; {probe}; {step} || exit 3) >log 2>&1", status=3
    )
    assert re.match(
        rf"nvcc-safe: The build's first error, in {m.project}.*\n  .*{shown}", done.stderr
    )
