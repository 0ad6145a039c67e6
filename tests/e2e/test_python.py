"""Python builds: NVIDIA's wheels as the toolkit, and following the installed PyTorch.

The lab has one real PyTorch, for CUDA 13.0. Other releases are a stand-in that has only version.py.
"""

import json
import re
import shutil
import subprocess
import zipfile

import pytest

import lab
from machine import NVCC_SAFE, codes, message, reported
from recipes import blocks

SETUP = """
import os, torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
assert torch.cuda.is_available() or os.environ.get("FORCE_CUDA") == "1" or os.environ["CPU_TOO"]
setup(name="p", version="1", ext_modules=[CUDAExtension("p", ["k.cu"])], py_modules=[],
      cmdclass={"build_ext": BuildExtension})
"""
PIP_WHEEL = ("pip", "wheel", "--no-build-isolation", "--no-index", ".")
SHOW = "import json, os; os.system('nvcc --version >&2'); print(json.dumps(dict(os.environ)))"


def activate(m, prefix):
    m.env["VIRTUAL_ENV"] = str(prefix)
    m.env["PATH"] = f"{prefix}/bin:{m.env['PATH']}"


def real_pytorch(m):
    """An environment with PyTorch and NVIDIA's wheels, on a machine with no other toolkit."""
    m.hide_system_places()
    m.share_data()
    activate(m, lab.part("pytorch"))
    m.write("setup.py", SETUP)


def stand_in_pytorch(m, cuda, line="cuda: Optional[str] = {!r}"):
    """Makes an environment that is not activated, and returns its prefix."""
    prefix = m.project / ".venv"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", prefix], check=True)
    package = next(prefix.glob("lib/*/site-packages")) / "torch"
    package.mkdir()
    (package / "__init__.py").write_text("open('imported', 'w')")
    (package / "version.py").write_text(
        f"__all__ = ['__version__', 'cuda']\n__version__ = '2.8.0'\n{line.format(cuda)}\n"
    )
    return prefix


def three_toolkits(m):
    m.hide_system_places()
    m.toolkit("13.2", "8.6", pinned=False)
    m.set(toolkit_search=f"{lab.part('cuda-12.4')}:{lab.part('cuda-12.9')}")


def images_in_wheel(m):
    with zipfile.ZipFile(next(m.project.glob("p-*.whl"))) as wheel:
        library = next(name for name in wheel.namelist() if name.endswith(".so"))
        return m.images(wheel.extract(library, m.root))


def doctor(m):
    done = m.run("doctor", "--json")
    report = json.loads(done.stdout)
    link = report["chain"][-1]
    assert link["name"] == "pytorch" and (done.returncode == 1) == bool(report["broken"])
    return link["state"], {each["code"]: each for each in link["messages"]}


@pytest.mark.slow
def test_an_extension_builds_with_wheels_alone_and_no_gpu(m):
    real_pytorch(m)
    m.set(gpu_targets="RTX 5090")
    assert m.under_exec(*PIP_WHEEL).report["warnings"] == []
    assert images_in_wheel(m) == {"sm_120", "compute_120"}


@pytest.mark.slow
def test_exec_leaves_the_nvcc_on_path_for_one_that_pytorch_takes(m):
    real_pytorch(m)
    m.toolkit("12.9", "8.6", pinned=False)
    m.env["CPU_TOO"] = "1"
    plain = m.execute(*PIP_WHEEL)
    assert "mismatches the version that was used to compile" in plain.stdout + plain.stderr
    assert reported(m.under_exec(*PIP_WHEEL), "warnings") == [("NVS015", 1)]
    assert "sm_86" in images_in_wheel(m)


@pytest.mark.slow
def test_the_recipe_with_env_follows_pytorch_too(m):
    real_pytorch(m)
    m.install()
    m.toolkit("12.9", "8.6", pinned=False)
    m.env["CPU_TOO"] = "1"
    recipe = dict(blocks("python.md", "Without exec"))["sh"]
    m.succeeds("sh", "-ec", f"{recipe}\n{' '.join(PIP_WHEEL)}")
    assert "sm_86" in images_in_wheel(m)


@pytest.mark.slow
def test_with_no_gpu_and_no_targets_the_projects_list_stays_and_a_failure_says_why(m):
    real_pytorch(m)
    assert "TORCH_CUDA_ARCH_LIST" not in json.loads(m.under_exec("python", "-c", SHOW).stdout)
    m.env["CPU_TOO"] = "1"
    assert reported(m.under_exec(*PIP_WHEEL, status=1), "warnings") == [("NVS020", 1)]


def test_a_toolkit_without_libraries_gets_the_headers_that_came_with_pytorch(m):
    real_pytorch(m)
    m.toolkit("13.2", "8.6", pinned=False)
    m.write("sparse.cu", "#include <cusparse.h>\n")
    build = "import os; exit(os.system('nvcc -E sparse.cu -o sparse.ii') != 0)"
    assert "cusparse.h" in m.execute("python", "-c", build).stderr
    m.under_exec("python", "-c", build)
    assert re.search(r"/cuda-13\.2.*/cuda_runtime\.h", (m.project / "sparse.ii").read_text())


def test_an_arch_that_pytorch_does_not_know_gets_the_nearest_ptx(m):
    real_pytorch(m)
    m.set(gpu_targets="8.0, 8.8, 10.0f")
    variables = json.loads(m.under_exec("python", "-c", SHOW).stdout)
    assert variables["TORCH_CUDA_ARCH_LIST"] == "8.0;8.6+PTX;10.0+PTX"


def test_check_judges_the_real_environment_on_one_screen(m):
    done = m.run("check", "--safe-gpu-targets=GTX 1080, RTX 5090", lab.part("pytorch"))
    assert done.returncode == 1 and done.stdout.count("\n") <= 24
    assert re.search(r"(?m)^torch \S+ +will not run +machine code", done.stdout)
    m.builds("check", "--safe-gpu-targets=RTX 5090", lab.part("pytorch"))


def test_doctor_judges_the_real_pytorchs_kernels(m):
    real_pytorch(m)
    m.driver("12.0")
    assert doctor(m) == ("ok", {})
    found = json.loads(m.run("doctor", "--json").stdout)["pytorch"]
    assert found["cuda"] == "13.0" and "sm_120" in found["images"]

    m.driver("6.1")
    state, messages = doctor(m)
    assert state == "broken" and "no kernels for" in messages["NVS171"]["text"]
    m.driver("8.6", cuda="12.4")
    assert "PyTorch for CUDA 12" in doctor(m)[1]["NVS171"]["fix"]


@pytest.mark.parametrize("command", [".venv/bin/python -c $0", "pip"])
def test_exec_finds_the_environment_that_the_command_uses(m, command):
    three_toolkits(m)
    prefix = stand_in_pytorch(m, "12.4")
    m.script("pip", "").write_text(f"#!{prefix}/bin/python\n{SHOW}\n")
    line = f"{NVCC_SAFE} exec -- {command}".replace(" $0", ' "$0"')
    done = m.succeeds("sh", "-c", line, SHOW)
    assert "release 12.4" in done.stderr and "PyTorch 2.8.0" in message(done, "warning", "NVS015")
    assert json.loads(done.stdout)["TORCH_CUDA_ARCH_LIST"] == "8.6+PTX"
    assert not (m.project / "imported").exists()


@pytest.mark.parametrize(
    ("cuda", "line", "targets", "release"),
    [
        ("12.8", "cuda = {!r}", "8.6", "12.9"),
        ("12.4", 'cuda: str | None = "{}"  # note', "8.6", "12.4"),
        ("12.4", "cuda = {!r}", "12.0", "12.9"),
        ("13.0", "cuda = {!r}", "8.6", "13.2"),
        (None, "cuda: Optional[str] = {}", "8.6", "13.2"),
    ],
)
def test_the_toolkit_that_a_python_build_gets(m, cuda, line, targets, release):
    three_toolkits(m)
    m.set(gpu_targets=targets)
    activate(m, stand_in_pytorch(m, cuda, line))
    assert f"release {release}" in m.under_exec("python", "-c", SHOW).stderr


def test_other_builds_and_the_users_variables_are_left_alone(m):
    three_toolkits(m)
    activate(m, stand_in_pytorch(m, "12.9"))
    m.write("Makefile", "python:\n\t@nvcc --version; env\nextension:\n\t@nvcc --version; false\n")
    done = m.under_exec("make", "python")
    assert "release 13.2" in done.stdout and "TORCH" not in done.stdout and not codes(done)
    assert not codes(m.under_exec("make", "extension", status=2))

    for line in ("echo python", "python -c 'import torch'"):
        assert "release 13.2" in m.under_exec("sh", "-c", f"{line}; nvcc --version").stdout
    assert not codes(m.under_exec("sh", "-c", "nvcc -c k.cu; false", status=1))

    for options, release in (([], "12.9"), (["--no-pytorch"], "13.2")):
        variables = json.loads(m.builds("env", "--json", *options).stdout)
        assert variables["CUDA_HOME"] == str(lab.part(f"cuda-{release}"))

    m.env.update(TORCH_CUDA_ARCH_LIST="7.5", FORCE_CUDA="0")
    variables = json.loads(m.under_exec("python", "-c", SHOW).stdout)
    assert (variables["TORCH_CUDA_ARCH_LIST"], variables["FORCE_CUDA"]) == ("7.5", "0")


@pytest.mark.parametrize("pin", ["NVCC_SAFE_TOOLKIT_NVCC", "CUDA_HOME"])
def test_a_pinned_toolkit_stays_and_the_message_names_the_one_to_use(m, pin):
    three_toolkits(m)
    activate(m, stand_in_pytorch(m, "12.9"))
    m.env[pin] = str(lab.part("cuda-13.2"))
    done = m.under_exec("python", "-c", SHOW)
    warning = message(done, "warning", "NVS170")
    assert "release 13.2" in done.stderr
    assert pin in warning and str(lab.part("cuda-12.9")) in warning
    assert message(m.builds("env"), "warning", "NVS170") == warning


@pytest.mark.parametrize(
    ("cuda", "advice"),
    [
        ("13.0", '"cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*"'),
        ("12.8", "nvcc-safe provision --safe-toolkit-nvcc=12.8"),
        ("11.8", "nvcc-safe provision --safe-toolkit-nvcc=11.8"),
    ],
)
def test_with_no_toolkit_a_failed_build_says_how_to_get_pytorchs(m, cuda, advice):
    m.hide_system_places()
    activate(m, stand_in_pytorch(m, cuda))
    assert codes(m.under_exec("python", "-c", "pass")) == ["NVS010"]
    assert advice in message(m.under_exec("python", "-c", "exit(1)", status=1), "warning", "NVS170")


@pytest.mark.slow
def test_doctor_compares_pytorch_with_the_toolkit_and_the_arch_list(m):
    three_toolkits(m)
    prefix = stand_in_pytorch(m, "12.9")
    activate(m, prefix)
    state, messages = doctor(m)
    assert (state, list(messages)) == ("warning", ["NVS170"])
    assert "Nothing is broken" not in m.builds("doctor").stdout

    del m.env["NVCC_SAFE_TOOLKIT_SEARCH"]
    assert doctor(m)[0] == "broken"
    del m.env["VIRTUAL_ENV"]
    assert doctor(m)[0] == "warning"

    for archs in ("7.5;9.0+PTX", "Hopper", "8.0,8.6", "7.0 7.5+PTX"):
        m.env["TORCH_CUDA_ARCH_LIST"] = archs
        assert ("NVS172" in doctor(m)[1]) == (archs != "7.0 7.5+PTX")


def test_a_pytorch_that_does_not_suit_the_gpu_is_not_given_a_toolkit(m):
    three_toolkits(m)
    activate(m, stand_in_pytorch(m, "13.0"))
    m.set(gpu_targets="6.1")
    assert "another build of PyTorch" in message(m.builds("env"), "warning", "NVS170")


def test_a_broken_python_is_reported(m):
    three_toolkits(m)
    m.script(str(m.root / "venv/bin/python"), "echo error: no encodings; exit 1")
    activate(m, m.root / "venv")
    assert "no encodings" in message(m.builds("env"), "warning", "NVS173")
    assert "NVS173" in m.builds("doctor").stdout


def test_doctor_warns_of_a_pytorch_without_cuda(m):
    three_toolkits(m)
    activate(m, stand_in_pytorch(m, None))
    state, messages = doctor(m)
    assert state == "warning" and "without CUDA" in messages["NVS171"]["text"]


@pytest.mark.slow
def test_wheels_of_different_releases_get_the_pip_line_that_repairs_them(m):
    m.hide_system_places()
    prefix = m.root / "venv"
    shutil.copytree(lab.part("wheels"), prefix, symlinks=True)
    nvvm = next(prefix.glob("lib/*/site-packages/nvidia/cu13/nvvm"))
    shutil.rmtree(nvvm)
    nvvm.symlink_to(lab.part("cuda-13.2/nvvm"))
    activate(m, prefix)
    m.set(gpu_targets="8.6")
    line = f'{prefix}/bin/python -m pip install "cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*"'
    assert line in message(m.run("-c", "k.cu"), "note", "NVS081")
    assert line in m.run("doctor").stdout
