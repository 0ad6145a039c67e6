"""Under `exec`, the whole build uses one toolkit, and the host linker's outputs are checked."""

import shutil

import pytest

import lab
from machine import KERNEL, message, reported

pytestmark = pytest.mark.slow

# The program prints the version of the headers that each file saw, and of the linked runtime.
MAIN = """#include <cuda_runtime_api.h>
#include <cstdio>
int kernels_version();
int main() { std::printf("%d %d", CUDART_VERSION, kernels_version()); }
"""
VERSION = "int kernels_version() { return CUDART_VERSION; }\n"
PROPERTIES = """#include <cuda_runtime_api.h>
int main() { cudaDeviceProp p; return cudaGetDeviceProperties(&p, 0); }
"""
MAKEFILE = """app: main.cpp k.cu
\tnvcc -c k.cu
\t$(CXX) -I$(CUDA_HOME)/include main.cpp k.o -L$(CUDA_HOME)/lib64 -lcudart \\
\t    -Wl,-rpath,$(CUDA_HOME)/lib64 -o app
"""
CMAKE = """cmake_minimum_required(VERSION 3.25)
project(p CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(app main.cpp k.cu)
target_link_libraries(app CUDA::cudart)
"""
MESON = """project('p', 'cpp', 'cuda')
executable('app', 'main.cpp', 'k.cu', dependencies: dependency('cuda', modules: 'cudart'))
"""
BUILDS = {
    "make": ("make", "app"),
    "cmake": ("cmake -B b -G Ninja && cmake --build b", "b/app"),
    "meson": ("meson setup b && ninja -C b", "b/app"),
}


def home(version):
    return lab.nvcc(version).parents[1]


def target(version):
    return next(home(version).glob("targets/*"))


@pytest.fixture(autouse=True)
def project(m):
    m.set(gpu_targets="8.6", gpu_driver="13.2")
    m.write("main.cpp", MAIN)
    m.write("k.cu", KERNEL + VERSION)
    m.write("Makefile", MAKEFILE)
    m.write("CMakeLists.txt", CMAKE)
    m.write("meson.build", MESON)


def test_a_build_gets_the_nvcc_that_it_names_whatever_cuda_home_says(m):
    m.toolkit("12.9", pinned=False)
    m.env["CUDA_HOME"] = str(home("13.2"))
    m.write("v.cu", "__CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__\n")
    for nvcc, version in ((lab.nvcc("12.4"), "12 4"), ("nvcc", "12 9")):
        done = m.under_exec(nvcc, "-E", "v.cu")
        assert (done.stdout.splitlines()[-1], done.report["warnings"]) == (version, [])


def test_a_build_that_names_another_toolkit_than_the_pinned_one_is_stopped(m):
    m.toolkit("12.9")
    done = m.under_exec("sh", "-c", f"{lab.nvcc('13.2')} -c k.cu 2>/dev/null", status=1)
    assert f"toolkit.nvcc = {home('13.2')}" in message(done, "error", "NVS121")
    assert not (m.project / "k.o").exists()


@pytest.mark.parametrize("tool", BUILDS)
@pytest.mark.parametrize("layout", ["conda", "pip", "debian"])
def test_each_layout_serves_each_build_tool(m, layout, tool):
    m.hide_system_places()
    if layout == "debian":
        debian = lab.extra("cuda-11.8")
        m.mount("-t", "overlay", "-o", f"lowerdir={debian}/usr:/usr", "x", "/usr")
        # The lab's relocated profile adds an -I, which CMake would turn into -isystem /usr/include.
        profile = "/usr/lib/nvidia-cuda-toolkit/bin/nvcc.profile"
        m.mount("--bind", f"{debian}/etc/nvcc.profile", profile)
        # GCC would prefer another toolkit's headers there to Debian's in /usr/include.
        m.mount("-t", "tmpfs", "x", "/usr/local/include")
    root, version = {
        "conda": (home("12.9"), 12090),
        "pip": (lab.wheel_toolkit(), 13000),
        "debian": ("/usr/bin/nvcc", 11080),
    }[layout]
    m.set(toolkit_nvcc=root)
    line, program = BUILDS[tool]
    m.under_exec("sh", "-c", line)
    assert m.succeeds(f"./{program}").stdout == f"{version} {version}"
    assert "sm_86" in m.images(program)


def test_the_pinned_toolkit_replaces_the_one_on_path_and_in_cuda_home(m):
    m.toolkit("13.2", pinned=False)
    m.env["CUDA_HOME"] = str(home("13.2"))
    m.write("nvcc-safe.ini", f"[toolkit]\nnvcc = {home('12.4')}\n")
    done = m.under_exec("make")
    assert m.succeeds("./app").stdout == "12040 12040"
    assert done.report["toolkit"] and done.report["warnings"] == []


def test_a_build_tree_outlives_exec_and_the_cache(m):
    m.hide_system_places()
    cache = m.own_cache()
    m.set(toolkit_search=lab.wheel_toolkit())
    m.under_exec("cmake", "-B", "b", "-G", "Ninja")
    shutil.rmtree(cache.parent)
    m.succeeds("cmake", "b")
    m.succeeds("cmake", "--build", "b")
    assert m.succeeds("b/app").stdout == "13000 13000"


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_host_link_of_objects_for_another_gpu_is_reported(m, linker):
    nvcc = m.toolkit("12.9", pinned=False)
    m.succeeds(nvcc, "-gencode=arch=compute_70,code=sm_70", "-c", "main.cu")
    m.succeeds("ar", "rc", "libmain.a", "main.o")
    runtime = (f"-L{target('12.9')}/lib", "-lcudart")
    link = ("g++", f"-fuse-ld={linker}")
    done = m.under_exec(*link, "-L.", "-lmain", *runtime, "-o", "app")
    assert "app" in message(done, "warning", "NVS061")

    m.set(smoke_mode="require")
    ignoring = ("sh", "-c", '"$@" 2>/dev/null || true', "sh")
    done = m.under_exec(*ignoring, *link, "main.o", *runtime, status=1)
    assert reported(done, "outputs") == [("NVS061", 1)]
    assert not (m.project / "a.out").exists()


@pytest.mark.parametrize("linker", ["g++", "nvcc"])
def test_a_link_that_mixes_two_toolkits_is_reported(m, linker):
    m.toolkit("12.9", pinned=False)
    m.write("host.cpp", PROPERTIES)
    runtime = f"-L{target('12.9')}/lib -lcudart" if linker == "g++" else ""
    script = f"nvcc -c k.cu && g++ -I$0/include -c host.cpp && {linker} host.o k.o {runtime}"
    assert m.under_exec("sh", "-c", script, target("12.9")).report["outputs"] == []
    done = m.under_exec("sh", "-c", script, target("13.2"))
    assert "host.o" in message(done, "warning", "NVS019")

    m.set(toolkit_nvcc=home("12.9"))
    (m.project / "a.out").unlink()
    done = m.under_exec("sh", "-c", script, target("13.2"), status=1)
    assert reported(done, "outputs") == [("NVS019", 1)]
    assert not (m.project / "a.out").exists()


def test_links_with_no_cuda_in_them_are_untouched(m):
    m.toolkit("12.9", pinned=False)
    m.write("plain.c", "int missing(void);\nint main(void) { return missing(); }\n")
    script = "nvcc --version >/dev/null; cc -c plain.c; ld -r plain.o -o r.o; cc plain.o"
    plain = m.execute("sh", "-c", script)
    done = m.under_exec("sh", "-c", script, status=1)
    assert done.stderr.splitlines()[:-1] == plain.stderr.splitlines()
