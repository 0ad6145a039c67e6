"""How toolkits are found. nvcc-safe must never mistake itself for nvcc."""

import shutil

import pytest

import lab
from machine import NVCC_SAFE, message


def release(m, program=NVCC_SAFE):
    return m.succeeds(program, "--version").stdout.split("release ")[1].split(",")[0]


def test_the_first_on_path_is_chosen(m):
    m.toolkit("12.0", pinned=False)
    m.toolkit("13.2", pinned=False)
    assert release(m) == "12.0"


@pytest.mark.parametrize("name", ["CUDA_HOME", "CUDAToolkit_ROOT", "CUDA_PATH"])
def test_a_cuda_variable_pins_the_toolkit(m, name):
    m.toolkit("12.9", "6.1", pinned=False)
    m.env[name] = str(lab.nvcc("13.2").parent.parent)
    assert release(m) == "13.2"
    assert "CUDA 12.9, which is installed" in m.refuses("NVS012", "k.cu")


def test_a_stale_cuda_variable_does_not_stop_a_build(m):
    m.add_to_path(m.old_toolkit("11.4", [52, 86]).parent)
    m.env["CUDA_HOME"] = str(m.root / "gone")
    assert "CUDA_HOME" in message(m.builds("-c", "k.cu"), "warning", "NVS011")


@pytest.mark.parametrize("spelling", ["{root}", "{root}/", "{root}/bin", "{root}/bin/nvcc", "12.4"])
def test_every_way_to_name_a_toolkit(m, spelling):
    m.toolkit("13.2", pinned=False)
    m.set(toolkit_search=lab.LAB, toolkit_nvcc=spelling.format(root=lab.nvcc("12.4").parent.parent))
    assert release(m) == "12.4"


def test_a_missing_named_toolkit_lists_the_installed_ones(m):
    m.toolkit("12.4")
    m.set(toolkit_nvcc=m.root / "gone")
    assert "CUDA 12.4 at" in m.refuses("NVS011", "--version")


def test_no_toolkit_at_all(m):
    m.hide_system_places()
    m.refuses("NVS010", "-c", "k.cu")


@pytest.mark.parametrize(
    "place, variable",
    [
        ("system/usr/local/cuda", None),
        ("system/usr/local/cuda-12.4", None),
        ("system/opt/cuda", None),
        ("system/opt/nvidia/hpc_sdk/Linux_x86_64/24.5/cuda/12.4", None),
        ("home/miniconda3/envs/work", None),
        ("home/.local/lib/python3.12/site-packages/nvidia/cu13", None),
        ("env", "CONDA_PREFIX"),
        ("env", "CUDA_ROOT"),
        ("env/lib/python3.11/site-packages/nvidia/cu13", "VIRTUAL_ENV"),
    ],
)
def test_the_standard_locations_are_searched(m, place, variable):
    m.hide_system_places()
    (m.root / place).parent.mkdir(parents=True, exist_ok=True)
    (m.root / place).symlink_to(lab.nvcc("12.4").parent.parent)
    if variable:
        m.env[variable] = str(m.root / "env")
    assert release(m) == "12.4"


def test_debians_layout(m):
    debian = lab.part("debian")
    for top in ("usr", "etc"):
        m.mount("-t", "overlay", "-o", f"lowerdir={debian}/{top}:/{top}", "none", f"/{top}")
    explained = m.explain("--safe-gpu-targets=3.5,9.0")
    assert explained["command"][0] == "/usr/bin/nvcc"
    assert explained["choices"]["toolkit"]["value"] == "CUDA 11.8 at /usr/lib/nvidia-cuda-toolkit"
    assert explained["choices"]["targets"]["value"] == "sm_35, sm_90, compute_90"


@pytest.mark.slow
def test_a_lone_link_to_nvcc_is_followed(m):
    (m.bin / "nvcc").symlink_to(lab.nvcc("12.4"))
    m.set(gpu_targets="8.6")
    assert m.execute("nvcc", "-c", "k.cu").returncode != 0
    m.builds("-c", "k.cu")


@pytest.mark.parametrize("disguise", ["link", "copy", "script", "ccache"])
def test_we_never_call_ourselves(m, disguise):
    m.toolkit("12.4", pinned=False)
    (m.bin / "nvcc").symlink_to(NVCC_SAFE)
    second = m.root / "second/bin/nvcc"
    second.parent.mkdir(parents=True)
    if disguise == "copy":
        shutil.copy(NVCC_SAFE, second)
    elif disguise == "script":
        m.script(str(second), f'exec {NVCC_SAFE} "$@"')
    else:
        second.symlink_to(NVCC_SAFE if disguise == "link" else lab.system_program("ccache"))
    m.env["PATH"] = m.env["PATH"].replace(":", f":{second.parent}:", 1)
    m.env["CUDA_HOME"] = str(second.parent.parent)
    assert release(m, "nvcc") == "12.4"


@pytest.mark.slow
def test_a_declared_gpu_moves_every_call_to_one_toolkit(m):
    m.toolkit("13.2", "6.1", driver="13.0", pinned=False)
    m.toolkit("12.9", pinned=False)
    m.own_cache()
    assert release(m) == "12.9"
    assert "headers and libraries" in message(m.builds("-c", "k.cu"), "warning", "NVS015")
    assert "NVS015" not in m.builds("-M", "k.cu").stderr
    assert m.images("k.o") == {"sm_61", "compute_61"}


def test_a_detected_gpu_does_not_mix_two_toolkits(m):
    """The build's C++ files use the first toolkit's headers, and a mix silently corrupts data."""
    m.add_to_path(m.old_toolkit("11.4", [35, 52, 86]).parent)
    m.add_to_path(m.old_toolkit("10.2", [30, 52, 75]).parent)
    m.driver("3.0", cuda="11.4")
    line = message(m.builds("-c", "k.cu"), "warning", "NVS012").split("run: ")[1]
    assert release(m) == "11.4"
    assert "release 10.2" in m.succeeds("sh", "-c", f"{line}; {NVCC_SAFE} --version").stdout
