"""Real build tools under `exec`. Each project asks for sm_35, which plain CUDA 13 rejects."""

import zipfile

import pytest

import lab
from machine import reported
from recipes import follow

pytestmark = pytest.mark.slow

CMAKE = "cmake_minimum_required(VERSION 3.18)\n"
SETUP_PY = """import subprocess
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

class Build(build_ext):
    def run(self):
        subprocess.run(["nvcc", "-arch=sm_35", "-Xcompiler=-fPIC", "-c", "k.cu"], check=True)
        super().run()

setup(name="p", py_modules=[], cmdclass={"build_ext": Build},
      ext_modules=[Extension("k", [], extra_objects=["k.o"])])
"""
PYPROJECT = """[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "p"
version = "1"
"""
# The cc crate looks for the runtime in ../targets/x86_64-linux/lib, from the nvcc that it finds.
BUILD_RS = """fn main() {
    cc::Build::new().cuda(true).cudart("static").flag("-arch=sm_35").file("k.cu").compile("k");
}
"""
CARGO_CONFIG = """[source.crates-io]
replace-with = "debian"
[source.debian]
directory = "/usr/share/cargo/registry"
"""

# The files of each project, the line that builds it, and its output.
PROJECTS = {
    "make": (
        {"Makefile": "CC := {nvcc}\napp:\n\t$(CC) -arch=sm_35 main.cu -o $@\n"},
        "make",
        "app",
    ),
    "ninja": (
        {
            "build.ninja": "rule cu\n command = {nvcc} -arch=sm_35 $in -o $out\n"
            "build app: cu main.cu\n"
        },
        "ninja",
        "app",
    ),
    "cmake": (
        {
            "CMakeLists.txt": CMAKE + "project(p CUDA)\nadd_executable(app main.cu)\n"
            "set_target_properties(app PROPERTIES CUDA_ARCHITECTURES 35)\n"
        },
        "cmake -B ../b && cmake --build ../b",
        "../b/app",
    ),
    "find-cuda": (
        {
            "CMakeLists.txt": CMAKE + "project(p CXX)\nfind_package(CUDA REQUIRED)\n"
            "cuda_add_executable(app main.cu OPTIONS -arch=sm_35)\n"
        },
        "cmake -B b && cmake --build b",
        "b/app",
    ),
    "meson": (
        {
            "meson.build": "project('p', 'cuda')\n"
            "executable('app', 'main.cu', cuda_args: '-arch=sm_35')"
        },
        "meson setup b && meson compile -C b",
        "b/app",
    ),
    "scons": (
        {"SConstruct": "Command('app', 'main.cu', '{nvcc} -arch=sm_35 $SOURCE -o $TARGET')\n"},
        "scons",
        "app",
    ),
    "automake": (
        {
            "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CXX\n"
            "AC_PATH_PROG([NVCC], [nvcc])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
            "Makefile.am": "bin_PROGRAMS = app\napp_SOURCES = main.cu\n"
            "app_LINK = $(CXX) -o $@\napp_LDADD = -L$(CUDA_HOME)/lib64 -lcudart\n"
            ".cu.o:\n\t$(NVCC) -arch=sm_35 -c $< -o $@\n",
        },
        "autoreconf -i && ./configure && make",
        "app",
    ),
    "cargo": (
        {
            "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n'
            '[build-dependencies]\ncc = "1"\n',
            ".cargo/config.toml": CARGO_CONFIG,
            "build.rs": BUILD_RS,
            "k.cu": '__global__ void k() {}\nextern "C" void launch() { k<<<1, 1>>>(); }\n',
            "src/main.rs": 'extern "C" { fn launch(); }\nfn main() { unsafe { launch() } }\n',
        },
        "cargo build --offline",
        "target/debug/app",
    ),
}
WHEELS = {
    "setuptools": {"setup.py": SETUP_PY},
    "scikit-build-core": {
        "pyproject.toml": PYPROJECT,
        "CMakeLists.txt": CMAKE + "project(p CUDA)\nadd_library(k MODULE k.cu)\n"
        "set_target_properties(k PROPERTIES CUDA_ARCHITECTURES 35)\n"
        "install(TARGETS k DESTINATION .)\n",
    },
}


def set_up(m, files):
    """The toolkit is pinned in the project's profile, and is not on PATH."""
    nvcc = lab.nvcc("13.2")
    m.share_data()
    m.write("nvcc-safe.ini", f"[toolkit]\nnvcc = {nvcc}\n[gpu]\ntargets = 9.0\n")
    for name, text in files.items():
        m.write(name, text.replace("{nvcc}", str(nvcc)))


def assert_one_repair(done):
    """setuptools links with gcc, so it also gets the C++ library."""
    assert [code for code, _ in reported(done, "warnings") if code != "NVS163"] == ["NVS026"]
    assert (done.stdout + done.stderr).count("NVS026:") == 1
    assert done.report["outputs"] == []


@pytest.mark.parametrize("tool", PROJECTS)
def test_an_unedited_project_builds_for_the_target(m, tool):
    lab.system_program(tool.replace("find-cuda", "cmake"))
    files, line, output = PROJECTS[tool]
    set_up(m, files)
    assert_one_repair(m.under_exec("sh", "-c", line))
    assert "sm_90" in m.images(output)


@pytest.mark.parametrize("backend", WHEELS)
def test_pip_builds_a_wheel_for_the_target(m, backend):
    set_up(m, WHEELS[backend])
    pip = lab.part("wheels/bin/pip")
    assert_one_repair(m.under_exec(pip, "wheel", "--no-build-isolation", "--no-index", "."))
    with zipfile.ZipFile(next(m.project.glob("p-*.whl"))) as wheel:
        library = next(name for name in wheel.namelist() if name.endswith(".so"))
        assert "sm_90" in m.images(wheel.extract(library, m.root))


def test_the_recipe_of_the_manual(m):
    m.install()
    set_up(m, PROJECTS["make"][0])
    follow(m, "build-tools.md", "Any build")
    assert "sm_90" in m.images("app")
