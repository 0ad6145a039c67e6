"""What exec does once a Python process of the build imports PyTorch.

The tests that compile against PyTorch's headers use the real one. The others use a stand-in with
the same modules, since importing PyTorch takes seconds and the lab has only one release.
"""

import json
import subprocess
import zipfile

import pytest

import lab
from machine import NVCC_SAFE, codes, cure, message, reported

STAND_IN = {
    "__init__.py": "from . import cuda\nfrom .version import __version__\n",
    "cuda/__init__.py": "def is_available(): return False\n"
    "def asks_itself(): return is_available()\n"
    "device_count = current_device = get_device_capability = get_device_name = "
    "get_device_properties = None\n",
    "utils/__init__.py": "",
    "utils/cpp_extension.py": "import os\nVARIABLES = dict(os.environ)\nFLAGS = ['-std=c++20']\n"
    "CUDA_GCC_VERSIONS: dict = {\n    '13.2': ((6, 0, 0), (14, 0)),\n}\n",
    "include/needs20.h": 'static_assert(__cplusplus >= 202002L, "");\n',
}
SHOW = (
    "import json, os; from torch.utils.cpp_extension import VARIABLES; "
    "os.system('nvcc --version >&2'); print(json.dumps(VARIABLES))"
)


def pytorch_files(version, cuda):
    files = {**STAND_IN, "version.py": f"__version__ = {version!r}\ncuda = {cuda!r}\n"}
    return {f"torch/{name}": text for name, text in files.items()}


@pytest.fixture
def site(m):
    """CUDA 13.2 is on PATH. An environment that is not activated has pip and setuptools."""
    m.hide_system_places()
    m.toolkit("13.2", "8.6", pinned=False)
    m.set(toolkit_search=lab.part("cuda-12.9"))
    (m.bin / "nvcc-safe").symlink_to(NVCC_SAFE)
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", m.root / "env"], check=True)
    packages = next(m.root.glob("env/lib/*/site-packages"))
    for entry in next(lab.part("wheels").glob("lib/*/site-packages")).iterdir():
        if entry.name.startswith(
            ("pip", "pkg_", "setuptools", "wheel", "packaging", "_dist", "dist")
        ):
            (packages / entry.name).symlink_to(entry)
    m.script("py", f'exec {m.root}/env/bin/python "$@"')
    return packages


def install_pytorch(m, site, cuda="13.2"):
    for name, text in pytorch_files("2.8.0", cuda).items():
        m.write(site / name, text)


@pytest.mark.parametrize("line", ['py -c "$0"', 'env -i PATH="$PATH" py -I -c "$0"'])
def test_any_way_of_starting_python_gets_pytorchs_toolkit(m, site, line):
    install_pytorch(m, site, "12.9")
    done = m.under_exec("sh", "-c", f"{line}; nvcc --version >&2", SHOW)
    assert done.stderr.index("release 12.9") < done.stderr.index("release 13.2")
    assert "PyTorch 2.8.0" in message(done, "warning", "NVS015")
    assert json.loads(done.stdout)["TORCH_CUDA_ARCH_LIST"] == "8.6+PTX"


@pytest.mark.parametrize("options", [[], ["-X", "dev"], ["-uXdev"]])
def test_a_python_without_pytorch_runs_none_of_our_code(m, site, options):
    words = ["py", *options, "-c", "import sys; print(len(sys.meta_path), sorted(sys.modules))"]
    assert m.under_exec(*words).stdout == m.succeeds(*words).stdout


def test_every_file_of_an_extension_gets_pytorchs_dialect_at_once(m, site):
    install_pytorch(m, site)
    m.set(build_log="calls.log")
    for name in ("a.cpp", "b.cu"):
        m.write(name, "#include <needs20.h>\n")
    m.write("other.cpp", 'static_assert(__cplusplus == 201703L, "");\n')
    flags = f"-std=c++17 -I{site}/torch/include/ -c"
    line = f"g++ {flags} a.cpp && nvcc {flags} b.cu && g++ -std=c++17 -c other.cpp"
    assert reported(m.under_exec("sh", "-c", line), "warnings") == [("NVS178", 2)]
    assert "\tretry\t" not in (m.project / "calls.log").read_text()


def test_pytorch_gets_a_compiler_that_it_accepts(m, site):
    install_pytorch(m, site)
    m.env["CXX"] = str(lab.gxx(14))
    done = m.under_exec("py", "-c", SHOW)
    given = json.loads(done.stdout)["CXX"]
    assert int(m.succeeds(given, "-dumpversion").stdout.split(".")[0]) < 14
    assert f"using {given}" in message(done, "warning", "NVS186")
    m.env["VIRTUAL_ENV"] = str(m.root / "env")
    assert "NVS186" in m.run("doctor").stdout


@pytest.mark.slow
def test_only_a_setup_script_hears_of_the_declared_gpu_and_only_under_fix(m, site):
    install_pytorch(m, site)
    m.write("app/setup.py", "import torch\nprint(torch.cuda.is_available())\n")
    m.write("program.py", "import app.setup\n")
    m.write(
        "setup.py",
        "import torch\nhas_gpu = torch.cuda.is_available()\n"
        "print(has_gpu and torch.cuda.get_device_capability(), torch.cuda.asks_itself())\n",
    )
    done = m.under_exec("sh", "-c", "nvcc --version >&2; py setup.py && py program.py")
    assert (done.stdout, reported(done, "outputs")) == ("False False\nFalse\n", [("NVS185", 1)])
    assert m.succeeds("sh", "-c", cure(done)).stdout == "(8, 6) False\nFalse\n"

    del m.env["NVCC_SAFE_GPU_TARGETS"]
    assert not codes(m.under_exec("py", "setup.py"))


def isolated_project(m, site, requires, script="import torch.utils.cpp_extension"):
    """PyTorch 2.8 is installed, and 2.9 can be fetched. Returns the command that installs it."""
    install_pytorch(m, site)
    with zipfile.ZipFile(m.root / "torch-2.9.0-py3-none-any.whl", "w") as wheel:
        for name, text in {
            **pytorch_files("2.9.0", "13.2"),
            "torch-2.9.0.dist-info/METADATA": "Metadata-Version: 2.1\n"
            "Name: torch\nVersion: 2.9.0\n",
            "torch-2.9.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            "torch-2.9.0.dist-info/RECORD": "",
        }.items():
            wheel.writestr(name, text)
    m.write(
        "pyproject.toml",
        f"[build-system]\nrequires = {['setuptools', *requires]}\n"
        'build-backend = "setuptools.build_meta"\n',
    )
    setup = "setuptools.setup(name='ops', version=torch.__version__, py_modules=[])"
    m.write("setup.py", f"import setuptools\n{script}\n{setup}\n")
    places = ["--no-index", "-f", m.root, "-f", lab.part("wheelhouse")]
    return ["py", "-m", "pip", "install", *places, "."]


@pytest.mark.slow
def test_a_build_that_requires_a_newer_pytorch_gets_it_and_fails_if_the_older_stays(m, site):
    done = m.run("exec", "--fix", "--", *isolated_project(m, site, ["wheel[none]", "torch >= 2.9"]))
    assert done.returncode == 1 and "PyTorch 2.9.0" in message(done, "error", "NVS188")


@pytest.mark.slow
def test_the_cure_reinstalls_a_package_that_uv_has_built_without_pytorch(m, site):
    probe = (
        "import importlib.util as u\nclass torch: __version__ = '0'\n"
        "if u.find_spec('torch'): import torch"
    )
    words = isolated_project(m, site, [], probe)[2:]
    done = m.under_exec(lab.part("uv/bin/uv"), *words, "--python", m.root / "env")
    assert reported(done, "warnings")[0][0] == "NVS179" and "--force-reinstall" in cure(done)
    m.succeeds("sh", "-c", cure(done))
    assert [path.name for path in site.glob("ops-*")] == ["ops-2.8.0.dist-info"]


@pytest.mark.slow
@pytest.mark.parametrize("requires", [[], ["torch"]], ids=["hidden", "fetched"])
def test_build_isolation_is_named_and_fix_gives_the_installed_pytorch(m, site, requires):
    done = m.under_exec(*isolated_project(m, site, requires), status=1)
    assert [code for code, _ in reported(done, "causes")] == ["NVS179"]
    assert "--no-build-isolation" in done.stderr and not list(site.glob("ops-*"))
    m.succeeds("sh", "-c", cure(done))
    assert [path.name for path in site.glob("ops-*")] == ["ops-2.8.0.dist-info"]


@pytest.mark.slow
def test_a_package_that_is_installed_and_cannot_be_imported_fails_the_build(m, site):
    m.write("lib/gone.c", "int gone;\n")
    m.succeeds("gcc", "-shared", "lib/gone.c", "-o", "lib/libgone.so")
    m.write("ops.c", "/* cuda */\nextern int gone;\nint *PyInit_ops(void) { return &gone; }\n")
    extension = "Extension('ops', ['ops.c'], libraries=['gone'], library_dirs=['lib'])"
    m.write("setup.py", f"from setuptools import *\nsetup(name='ops', ext_modules=[{extension}])\n")
    pip = [m.root / "env/bin/python", "-m", "pip", "install", "--no-build-isolation", "."]
    for words in ([*pip[:-1], "-e", "."], pip):  # the second run links nothing
        assert reported(m.under_exec(*words, status=1), "outputs") == [("NVS174", 1)]
    assert "libgone.so" in m.execute("py", "-c", "import ops").stderr


@pytest.mark.slow
def test_the_old_api_compiles_with_the_real_pytorch(m):
    packages = next(lab.part("pytorch").glob("lib/*/site-packages"))
    m.set(toolkit_nvcc=packages / "nvidia/cu13", gpu_targets="8.6")
    source = lab.REPOSITORY / "tests/gpu/old_api/pytorch.cu"
    flags = [f"-I{packages}/{path}/include" for path in ("torch", "nvidia/cu13")]
    done = m.under_exec(
        "g++", "-fsyntax-only", *flags, "-c", "-xc++", m.write("old.cpp", source.read_text())
    )
    assert set(codes(done)) == {"NVS151"}


@pytest.mark.slow
def test_wheels_alone_serve_the_driver_library_and_an_installed_library(m):
    m.hide_system_places()
    m.set(toolkit_nvcc=lab.wheel_toolkit(), gpu_targets="8.6")
    m.write(
        "f.c", "#include <cuda_runtime_api.h>\nint f(int *v) { return cudaRuntimeGetVersion(v); }"
    )
    m.write("d.c", "#include <cuda.h>\nint main(void) { return cuInit(0) + cuMemFree(0); }\n")
    m.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.24)\nproject(p C)\nfind_package(CUDAToolkit REQUIRED)\n"
        "add_library(f SHARED f.c)\ntarget_link_libraries(f CUDA::cudart)\ninstall(TARGETS f)\n"
        "add_executable(d d.c)\ntarget_link_libraries(d CUDA::cuda_driver)\n",
    )
    m.under_exec("sh", "-c", "cmake -B b && cmake --build b && cmake --install b --prefix out")
    assert "[libcuda.so.1]" in m.succeeds("readelf", "-d", "b/d").stdout
    rpath = m.succeeds("readelf", "-d", "out/lib/libf.so").stdout.split("path: [")[1].split("]")[0]
    assert ":" not in rpath and (m.project / rpath / "libcudart.so.13").exists()


def test_provision_plans_the_release_of_the_active_pytorch(m, site):
    install_pytorch(m, site, "12.8")
    m.env["VIRTUAL_ENV"] = str(m.root / "env")
    del m.env["NVCC_SAFE_TOOLKIT_SEARCH"]
    m.set(download_offline="off")
    assert "  CUDA 12.8 from" in m.builds("provision", "--dry-run").stdout
