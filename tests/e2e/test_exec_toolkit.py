"""Under `exec`, the whole build uses one toolkit, and the host linker's outputs are checked."""

import re
import shutil

import pytest

import lab
from machine import KERNEL, NVCC_SAFE, codes, message, reported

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
    m.share_data()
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


@pytest.mark.parametrize("tool", BUILDS)
@pytest.mark.parametrize("layout", ["conda", "pip", "debian"])
def test_each_layout_serves_each_build_tool(m, layout, tool):
    m.hide_system_places()
    if layout == "debian":
        debian = lab.extra("cuda-11.8")
        layers = f"{debian}/usr:{lab.part('debian-dev')}/usr:/usr"
        m.mount("-t", "overlay", "-o", f"lowerdir={layers}", "x", "/usr")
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
def test_a_link_that_mixes_two_toolkits_is_refused(m, linker):
    m.toolkit("12.9", pinned=False)
    m.write("host.cpp", PROPERTIES)
    runtime = f"-L{target('12.9')}/lib -lcudart" if linker == "g++" else ""
    script = f"nvcc -c k.cu && g++ -I$0/include -c host.cpp && {linker} host.o k.o {runtime}"
    assert m.under_exec("sh", "-c", script, target("12.9")).report["outputs"] == []
    (m.project / "a.out").unlink()
    done = m.under_exec("sh", "-c", script, target("13.2"), status=1)
    assert reported(done, "outputs") == [("NVS019", 1)]
    assert not (m.project / "a.out").exists()


def test_asking_for_the_linkers_version_is_not_the_builds_first_error(m):
    m.toolkit("12.9", pinned=False)
    done = m.under_exec("sh", "-c", "nvcc --version; cc -Wl,-v", status=1)
    assert "main" in done.stderr and done.report["first_error"] is None


def test_links_with_no_cuda_in_them_are_untouched(m):
    m.toolkit("12.9", pinned=False)
    m.write("plain.c", "int missing(void);\nint main(void) { return missing(); }\n")
    script = "nvcc --version >/dev/null; cc -c plain.c; ld -r plain.o -o r.o; cc plain.o"
    plain = m.execute("sh", "-c", script)
    done = m.under_exec("sh", "-c", script, status=1)
    assert done.stderr.startswith(f"{plain.stderr}nvcc-safe: ") and not codes(done)


COUNT = (
    "__global__ void k() {}\nint count(const cudaDeviceProp &p) { return p.multiProcessorCount; }\n"
)
SHOW = """#include <cuda_runtime.h>
#include <cstdio>
int count(const cudaDeviceProp &);
int main() { cudaDeviceProp p = {}; p.multiProcessorCount = 132; std::printf("%d", count(p)); }
"""


def headers(version):
    return home(version) / "targets/x86_64-linux/include"


@pytest.fixture
def two_files(m):
    """A struct that has another layout in CUDA 12 and 13 passes from m.cpp to c.cu."""
    m.write("c.cu", COUNT)
    m.write("m.cpp", SHOW)
    m.write("plain.cpp", "int count();\nint main() {}\n")
    return m.hide_system_places()


def test_with_no_nvcc_on_path_a_makefile_keeps_its_default(m, two_files):
    m.set(toolkit_search=home("13.2"))
    m.write(
        "Makefile",
        f"CUDA_PATH ?= {home('12.4')}\napp:\n\t$(CUDA_PATH)/bin/nvcc -c c.cu\n"
        "\tg++ -I$(CUDA_PATH)/targets/x86_64-linux/include m.cpp c.o -L$(CUDA_PATH)/lib "
        "-lcudart_static -o app\n",
    )
    m.under_exec("make")
    assert m.succeeds("./app").stdout == "132"


def test_with_no_nvcc_on_path_the_administrators_link_is_used(m, two_files):
    m.set(toolkit_search=home("13.2"))
    (two_files / "usr/local/cuda").symlink_to(home("12.4"))
    assert "release 12.4" in m.under_exec("nvcc", "--version").stdout
    assert "release 12.4" in m.builds("--version").stdout


def test_with_no_nvcc_on_path_a_variable_does_not_beat_the_link_in_silence(m, two_files):
    (two_files / "usr/local/cuda").symlink_to(home("13.2"))
    m.env["CUDA_HOME"] = str(home("12.4"))
    lines = re.findall(r"export .*", m.run("-c", "c.cu").stderr)
    for line, version in zip(lines, ["13.2", "12.4"], strict=True):
        done = m.succeeds("sh", "-c", f"{line}; {NVCC_SAFE} -c c.cu; {NVCC_SAFE} --version")
        assert f"release {version}" in done.stdout


@pytest.mark.parametrize("last_compile", ["g++ -c h.cpp", "{nvcc} -c h.cpp"])
def test_an_object_that_read_no_cuda_header_suits_any_toolkit(m, two_files, last_compile):
    m.toolkit("13.2", pinned=False)
    m.write("h.cpp", "#ifdef USE\n#include <cuda_runtime.h>\n#endif\nint main() {}\n")
    m.under_exec("g++", "-DUSE", f"-I{headers('12.4')}", "-c", "h.cpp")
    line = last_compile.format(nvcc=lab.nvcc("12.4"))
    m.under_exec("sh", "-c", f"{line} && nvcc -c c.cu && nvcc h.o c.o")


@pytest.mark.parametrize(
    "line",
    [
        "g++ $0 -include <(echo '#define Z 0') z.cpp -o z",
        "clang++ $0 @<(echo -DZ=0) z.cpp -o z",
        "g++ $0 -DZ=0 z.cpp --output z",
        "echo '-o z' >in; echo @in >out; g++ $0 -DZ=0 z.cpp @out",
        "(exec -a clang++ clang $0 -DZ=0 z.cpp -o z)",
    ],
)
def test_watching_a_host_compile_does_not_change_it(m, line):
    m.toolkit("13.2", pinned=False)
    m.write("z.cpp", "#ifndef Z\n#define Z 1\n#endif\nint main() { return *new int(Z); }\n")
    m.under_exec("bash", "-c", f"{line} && ./z", f"-I{headers('13.2')}")


def test_a_gpu_that_needs_another_major_than_the_link_makes_the_user_choose(m, two_files):
    m.set(toolkit_search=home("12.4"))
    (two_files / "usr/local/cuda").symlink_to(home("13.2"))
    m.set(gpu_targets="auto")
    m.driver("6.1")
    m.builds("c.cu", "m.cpp")
    m.builds(f"-I{headers('12.4')}", "-c", "c.cu")
    lines = re.findall(r"export .*", m.run("-c", "c.cu").stderr)
    for line, images in zip(lines, ["sm_75", "sm_61"], strict=True):
        m.succeeds("sh", "-c", f"{line}; {NVCC_SAFE} -c c.cu")
        assert images in m.images("c.o")


@pytest.mark.parametrize(
    "line",
    [
        "g++ -I{} -c m.cpp",
        "ccache g++-12 -isystem {} -MMD -c m.cpp",
        "CPATH={} clang++ -c m.cpp",
        "echo -I{} >flags; c++ @flags -c m.cpp",
        "ln -s {}/* /usr/local/include; exec $0 exec -- g++ -c m.cpp",
    ],
)
def test_a_pin_gives_a_host_file_its_own_headers_in_place_of_another_majors(m, two_files, line):
    m.toolkit("12.9")
    (two_files / "usr/local/include").mkdir()
    line = line.format(headers("13.2"))
    m.write("m.cpp", '#include <cuda_runtime.h>\nstatic_assert(CUDART_VERSION == 12090, "");\n')
    m.under_exec("sh", "-c", line, NVCC_SAFE)
    assert (m.project / "m.o").exists()


@pytest.mark.parametrize(
    "link",
    [
        "g++ {cxx} m.cpp c.o {runtime}",
        "g++ {cxx} -c m.cpp; ar rc libm2.a m.o; rm m.o; nvcc c.o -L. -lm2",
        "g++ {cxx} -c m.cpp; nvcc c.cu m.o",
        "g++ {cxx} -c m.cpp; nvcc -shared c.o -o libc2.so; g++ m.o -L. -lc2",
    ],
)
def test_objects_of_two_majors_are_not_linked(m, two_files, link):
    m.toolkit("12.4", pinned=False)
    runtime = f"-L{home('12.4')}/lib -lcudart_static"
    line = "nvcc -Xcompiler -fPIC -c c.cu; " + link.format(
        cxx=f"-I{headers('13.2')}", runtime=runtime
    )
    done = m.under_exec("sh", "-c", line, status=1)
    assert "mixes two toolkits" in done.report["outputs"][0]["text"]
    assert not (m.project / "a.out").exists()

    # A file that is only given the other toolkit's directory has nothing to disagree about.
    m.write("m.cpp", "int main() {}\n")
    m.under_exec("sh", "-c", line)


def test_a_refused_link_stays_refused_when_it_is_all_that_is_left_to_do(m, two_files):
    m.toolkit("12.4", pinned=False)
    m.under_exec("nvcc", "-shared", "-Xcompiler=-fPIC", "c.cu", "-o", "libc2.so")
    m.under_exec("g++", f"-I{headers('13.2')}", "-c", "m.cpp")
    assert reported(m.under_exec("g++", "m.o", "libc2.so", status=1), "outputs") == [("NVS019", 1)]


def test_each_line_that_settles_two_majors_works(m, two_files):
    m.toolkit("12.4", pinned=False)
    m.env["CUDA_HOME"] = str(home("13.2"))
    lines = m.run("-c", "c.cu").stderr.splitlines()
    assert lines[0].startswith("nvcc-safe: error NVS018") and len(lines) == 4
    for line, release in zip(lines[2:], ("12.4", "13.2"), strict=True):
        done = m.succeeds("sh", "-c", f"{line}; {NVCC_SAFE} -c c.cu && {NVCC_SAFE} --version")
        assert f"release {release}" in done.stdout and done.stderr == ""
