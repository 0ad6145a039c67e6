"""Whether check and doctor can tell that an import will fail. Python confirms each verdict."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import lab
from machine import NVCC_SAFE, codes, cure, message

MODULE = """
#include <Python.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_C"};
PyMODINIT_FUNC PyInit__C() { return PyModule_Create(&definition); }
"""
GONE = (
    "namespace c10::cuda { void *getCurrentCUDAStream(short); }\n"
    "void *stream() { return c10::cuda::getCurrentCUDAStream(0); }\n"
)
# It needs the C++ ABI of PyTorch, and the runtime that `import torch` makes global.
HEALTHY = (
    "#include <string>\nnamespace c10::detail {\n"
    "void torchCheckFail(const char *, const char *, unsigned, const std::string &); }\n"
    'void f() { c10::detail::torchCheckFail("", "", 1, ""); }\n'
    'extern "C" int cudaFree(void *); void g() { cudaFree(0); }\n'
)
HELPED = 'extern "C" int help(); int use() { return help(); }\n'
HELPER = 'extern "C" int help() { return 1; }\n'
IMPORT = "from . import _C\n"


class Environment:
    """An activated virtual environment, with a package named ops."""

    def __init__(self, m):
        self.m, self.prefix = m, m.project / "venv"
        m.succeeds("/usr/bin/python3", "-m", "venv", "--without-pip", self.prefix)
        self.site = next(self.prefix.glob("lib/*/site-packages"))
        self.ops = self.site / "ops"
        self.include = f"-I/usr/include/{self.site.parent.name}"
        m.env["VIRTUAL_ENV"] = str(self.prefix)
        m.set(gpu_targets="8.9")

    def add_pytorch(self):
        for entry in next(lab.part("pytorch").glob("lib/*/site-packages")).iterdir():
            (self.site / entry.name).symlink_to(entry)
        return f"-L{self.site}/torch/lib"

    def library(self, path, source, *flags):
        path = self.m.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        self.m.write("s.cpp", source)
        self.m.succeeds(
            "g++", "-shared", "-fPIC", "-Wl,--no-as-needed", "s.cpp", *flags, "-o", path
        )
        return path

    def extension(self, source, *flags, init=IMPORT):
        self.m.write(self.ops / "__init__.py", init)
        return self.library(self.ops / "_C.so", MODULE + source, self.include, *flags)

    def python(self, code="import ops"):
        return self.m.execute(self.prefix / "bin/python", "-B", "-c", code)

    def fails(self, code, real_error, statement="import ops", path=None):
        """Returns the run of check, which must agree with Python."""
        assert real_error in self.python(statement).stderr
        done = self.m.run("check", path or self.ops)
        assert (done.returncode, codes(done)) == (1, [code]), done.stderr
        return done

    def works(self):
        assert self.python().stderr == ""
        assert self.m.builds("check", self.ops).stderr == ""

    def is_cured(self, done, statement="import ops", path=None):
        script = f'{cure(done)}\n"$0" -B -c "$1" && "$2" check "$3"'
        python = self.prefix / "bin/python"
        self.m.succeeds("sh", "-c", script, python, statement, NVCC_SAFE, path or self.ops)


@pytest.fixture
def env(m):
    if not list(Path("/usr/include").glob("python3*/Python.h")):
        lab.missing("Python's headers")
    return Environment(m)


def test_a_missing_library_is_named_from_any_path_and_with_no_activation(m, env):
    env.library("libhelper.so", HELPER)
    module = env.extension(HELPED, "-L.", "-lhelper")
    done = env.fails("NVS174", "libhelper.so: cannot open")
    assert "it needs libhelper.so, which was not found" in done.stderr
    del m.env["VIRTUAL_ENV"]
    m.write(env.site / "trap.pth", "import os; os.mkdir('ran')\n")
    for path in (env.prefix, "venv/lib64", env.ops, module):
        report = json.loads(m.run("check", "--json", path).stdout)
        assert report["status"] == 1
        assert [(f["code"], f["needs"]) for f in report["import_faults"]] == [
            ("NVS174", "libhelper.so")
        ]
    assert m.run("check", ".", cwd=env.ops).returncode == 1
    assert not (m.project / "ran").exists()


def test_a_library_elsewhere_in_the_environment_gets_a_cure(env):
    helper = env.library(env.site / "it's here/lib/libhelper.so", HELPER)
    env.extension(HELPED, f"-L{helper.parent}", "-lhelper")
    env.is_cured(env.fails("NVS174", "libhelper.so: cannot open"))


def test_exec_finds_an_installed_library_whose_path_has_a_comma(m, env):
    env.library("libhelper.so", HELPER)
    env.library(env.ops / "a,b/_C.so", MODULE + HELPED, env.include, "-L.", "-lhelper")
    m.write(env.ops / "__init__.py", "load_library('a,b/_C.so')\n")
    m.write("ops-1.dist-info/WHEEL", "Tag: py3-none-linux_x86_64\n")
    m.write("ops-1.dist-info/RECORD", '"ops/a,b/_C.so",,\n')
    script = f"import shutil; shutil.copytree('ops-1.dist-info', '{env.site}/ops-1.dist-info')"
    done = m.under_exec(env.prefix / "bin/python", "-c", script, "install", status=1)
    assert "ops/a,b/_C.so will not load" in message(done, "error", "NVS174")


def test_an_rpath_is_inherited_and_a_runpath_is_not(env):
    libraries = env.ops / "lib"
    env.library(libraries / "libhelper.so", HELPER)
    env.library(libraries / "libmiddle.so", HELPED, f"-L{libraries}", "-lhelper")
    link = (f"-L{libraries}", "-lmiddle", "-Wl,-rpath,$ORIGIN/lib")
    env.extension("", *link, "-Wl,--disable-new-dtags")
    env.works()
    env.extension("", *link, "-Wl,--enable-new-dtags")
    assert "libmiddle.so needs libhelper.so" in env.fails("NVS174", "libhelper.so").stderr


@pytest.mark.parametrize(
    "init",
    [
        "",
        "try:\n    from . import _C\nexcept ImportError:\n    pass\n",
        "import ctypes\nctypes.CDLL(__path__[0] + '/lib/libhelper.so')\n" + IMPORT,
    ],
    ids=["unused", "optional", "preloaded"],
)
def test_a_library_that_is_optional_or_preloaded_is_no_fault(env, init):
    helper = env.library(env.ops / "lib/libhelper.so", HELPER, "-Wl,-soname,libhelper.so")
    env.extension(HELPED, helper, init=init)
    env.works()


def test_imports_are_followed_through_the_package(m, env):
    env.library("libhelper.so", HELPER)
    env.extension(HELPED, "-L.", "-lhelper", init="from .api import use\n")
    m.write(env.ops / "api/__init__.py", "use = 1\n")
    m.write(env.ops / "api/native.py", "from .._C import *\n")
    env.works()
    m.write(env.ops / "api/__init__.py", "import ops.api.native as use\n")
    env.fails("NVS174", "libhelper.so")


def test_weak_and_lazily_bound_symbols_may_be_missing(m, env):
    env.extension('extern "C" __attribute__((weak)) int help(); int use() { return help(); }')
    env.works()
    module = env.extension(HELPED)
    env.fails("NVS175", "undefined symbol: help", path=module)
    lazy = "import os, sys\nsys.setdlopenflags(os.RTLD_LAZY)\n" + IMPORT
    env.extension(HELPED, init=lazy)
    assert env.python().returncode == m.run("check", module).returncode == 0
    env.extension(HELPED, "-Wl,-z,now", init=lazy)
    env.fails("NVS175", "undefined symbol: help", path=module)


def test_a_plugin_of_another_library_passes_even_if_it_is_named(m, env):
    env.library("libhelper.so", HELPER)
    m.builds("check", env.library(env.ops / "bootstrap_mpi.so", HELPED, "-L.", "-lhelper"))


def test_the_driver_may_be_absent(m, env):
    stub = env.library("libcuda.so", 'extern "C" void cuInit() {}', "-Wl,-soname,libcuda.so.1")
    module = env.extension('extern "C" void cuInit(); void use() { cuInit(); }', stub)
    assert m.builds("check", module).stderr == ""


def test_a_libstdcxx_that_is_loaded_first_and_too_old(m, env):
    newer = subprocess.check_output([lab.gxx("14"), "-print-file-name=libstdc++.so.6"], text=True)
    (env.ops / "lib").mkdir(parents=True)
    newer = shutil.copy(newer.strip(), env.ops / "lib")
    source = 'extern "C" void __cxa_call_terminate(void *); void f() { __cxa_call_terminate(0); }'
    env.extension(source, newer, "-Wl,-rpath,$ORIGIN/lib")
    env.works()
    m.env["LD_PRELOAD"] = "libstdc++.so.6"
    if env.python().returncode == 0:
        pytest.skip("the system's libstdc++ is as new as GCC 14's")
    done = env.fails("NVS177", "CXXABI_1.3.15' not found")
    assert "needs CXXABI_1.3.15, but the libstdc++.so.6 that Python loads" in done.stderr
    env.is_cured(done)


def test_a_symbol_of_another_pytorch_is_found_in_a_package_a_wheel_and_by_doctor(m, env):
    module = env.extension(GONE, env.add_pytorch(), "-lc10_cuda", init="import torch\n" + IMPORT)
    error = message(env.fails("NVS175", "undefined symbol: _ZN3c104cuda20"), "error", "NVS175")
    assert "c10::cuda::getCurrentCUDAStream(short)" in error and "another PyTorch" in error
    link = json.loads(m.run("doctor", "--json").stdout)["chain"][-1]
    assert "NVS175" in [each["code"] for each in link["messages"]]

    # The second module needs a library that the wheel may well depend on.
    env.library("libhelper.so", HELPER)
    with zipfile.ZipFile(m.project / "ops.whl", "w") as wheel:
        wheel.write(module, "ops/_C.so")
        wheel.write(env.library("other.so", HELPED, "-L.", "-lhelper"), "ops/other.abi3.so")
    faults = json.loads(m.run("check", "--json", "ops.whl").stdout)["import_faults"]
    assert [fault["path"] for fault in faults] == ["ops.whl/ops/_C.so"]
    del m.env["VIRTUAL_ENV"]
    m.builds("check", "ops.whl")


def test_the_other_abi_and_another_cuda_are_named(env):
    link, init = (env.add_pytorch(), "-lc10"), "import torch\n" + IMPORT
    env.extension(HEALTHY, *link, "-D_GLIBCXX_USE_CXX11_ABI=0", init=init)
    assert "-D_GLIBCXX_USE_CXX11_ABI=1" in env.fails("NVS175", "torchCheckFail").stderr
    old = env.library("libcudart.so", "", "-Wl,-soname,libcudart.so.10.2")
    env.extension(HEALTHY, *link, old, init=init)
    assert "is built for CUDA 13.0" in env.fails("NVS174", "libcudart.so.10.2").stderr


def test_ld_library_path_shadows_a_library_only_where_the_loader_lets_it(m, env):
    helper = env.library(env.ops / "libhelper.so", HELPER, "-Wl,-soname,libhelper.so")
    env.library("old/libhelper.so", "")
    m.env["LD_LIBRARY_PATH"] = f"/kept:{m.project}/old"
    env.extension(HELPED, helper, "-Wl,-rpath,$ORIGIN,--disable-new-dtags")
    env.works()
    env.extension(HELPED, helper, "-Wl,-rpath,$ORIGIN,--enable-new-dtags")
    done = env.fails("NVS176", "undefined symbol: help")
    assert cure(done) == "export LD_LIBRARY_PATH=/kept"
    env.is_cured(done)


def test_an_older_cudnn_shadows_pytorchs_but_its_nvjitlink_is_preloaded(m, env):
    env.extension(HEALTHY, env.add_pytorch(), "-lc10", init="import torch\n" + IMPORT)
    part = env.library("old/libcudnn_graph.so.9.1.0", "", "-Wl,-soname,libcudnn_graph.so.9")
    part.with_name("libcudnn_graph.so.9").symlink_to(part)
    env.library("jit/libnvJitLink.so.13", "", "-Wl,-soname,libnvJitLink.so.13")
    m.env["LD_LIBRARY_PATH"] = f"{part.parent}:{m.project}/jit"
    statement = "import ops, torch; torch.backends.cudnn.version()"
    done = env.fails("NVS176", "old/libcudnn_graph.so.9: undefined", statement)
    assert cure(done) == f"export LD_LIBRARY_PATH={m.project}/jit"
    env.is_cured(done, statement)
