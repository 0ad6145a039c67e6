"""The provision command. The slow tests use real installers, and the rest use a stand-in."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import lab
from machine import NVCC_SAFE, codes, message

BOTH = ["cuda-12.9", "gcc-14"]
SUPPLY = lab.BUILD / "tests/supply"


def hide_installed_tools(m):
    """Hides every toolkit, C++ compiler, conda and pip that the real machine has."""
    if os.uname().machine != "x86_64":
        lab.missing("an x86-64 machine")
    m.own_cache()
    m.hide_system_places()
    patterns = ("bin/*g++*", "bin/clang++*", "lib/llvm*/bin/clang++*", "bin/*mamba", "bin/conda")
    patterns += ("bin/pip*",)
    for path in {path.resolve() for pattern in patterns for path in Path("/usr").glob(pattern)}:
        if path.is_file():
            m.mount("--bind", "/dev/null", path)
    m.data = m.root / "home/.local/share/nvcc-safe"
    m.set(gpu_targets="6.1")


def default_gcc(m, version):
    for name in ("gcc", "g++"):
        m.old_gcc(name, version)


@pytest.fixture
def m(m, request):
    """A machine with stand-ins for CUDA 13.2 and GCC 16, and a target that 13.2 has dropped."""
    hide_installed_tools(m)
    if not request.node.get_closest_marker("slow"):
        m.add_to_path(m.old_toolkit("13.2", [75, 86], gcc_max=15).parent)
        default_gcc(m, "16.1")
        (m.bin / "micromamba").symlink_to(lab.REPOSITORY / "tests/standins/micromamba.py")
        m.env["STANDIN_GO"] = str(m.root / "go")
    return m


def published(m):
    return sorted(path.name for path in m.data.glob("*-*"))


def stored(m):
    return sorted(path.name for path in m.data.glob("store/*"))


def installs(m):
    return m.logged(" create ")


def paste(m, advice):
    """Runs the provision command that ends a message."""
    m.builds(*advice[advice.rindex("provision ") :].split(), "--yes")


def use_network(m):
    wanted = "(?i)^SSL_|^PIP_|_CA_|_proxy$"
    m.env.update({name: value for name, value in os.environ.items() if re.search(wanted, name)})


def start_and_stall(m):
    """Starts provision, and returns when the toolkit is installed and the compiler is not yet."""
    m.env["STANDIN_GCC_INSTALL"] = "wait"
    child = m.start(NVCC_SAFE, "provision", "--yes", start_new_session=True)
    deadline = time.monotonic() + 60
    while len(installs(m)) < 2:
        assert child.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    del m.env["STANDIN_GCC_INSTALL"]
    return child


@pytest.mark.slow
def test_a_machine_with_gcc_16_and_cuda_13_2_is_provisioned_for_pascal(m):
    micromamba = shutil.which("micromamba") or lab.missing("micromamba")
    info = json.loads(subprocess.check_output([micromamba, "info", "--json"]))
    shutil.copy(micromamba, m.bin)
    m.env["CONDA_PKGS_DIRS"] = info["package cache"][0]
    use_network(m)
    m.toolkit("13.2", pinned=False)
    m.default_gcc(16)
    m.refuses("NVS012", "main.cu")
    try:
        m.builds("provision", "--yes")
        assert published(m) == BOTH
        m.builds("-c", "main.cu")
        m.builds("main.o", "-o", "program")
        assert m.images("program") == {"sm_61", "compute_61"}
        m.succeeds("./program")

        m.write("ml.cu", "#include <nvml.h>\n")
        advice = message(m.run("-c", "ml.cu"), "note", "NVS157")
        m.succeeds("sh", "-c", advice.split("run: ")[1], input="y\n")
        m.builds("-c", "ml.cu")
    finally:
        shutil.rmtree(m.data, ignore_errors=True)


@pytest.mark.slow
def test_with_no_conda_pip_installs_nvidias_wheels(m):
    use_network(m)
    m.script("pip", f'exec {lab.part("wheels/bin/pip")} "$@"')
    m.default_gcc(13)
    m.set(gpu_targets="RTX 5090", gpu_driver="13.0")
    m.write("jpeg.cu", "#include <nvjpeg.h>\n")
    try:
        assert "CUDA 13.0 from PyPI" in m.builds("provision", "--yes").stdout
        assert published(m) == ["cuda-13.0"]
        m.builds("main.cu")
        assert "sm_120" in m.images("a.out")
        assert "Nothing to install" in m.builds("provision", "--yes").stdout
        paste(m, message(m.run("-c", "jpeg.cu"), "note", "NVS157"))
        m.builds("-c", "jpeg.cu")
        assert "cublas" in m.builds("provision", "--libraries", "--dry-run").stdout

        (m.data / "cuda-13.0").unlink()
        m.refuses("NVS010", "main.cu")
    finally:
        shutil.rmtree(m.data, ignore_errors=True)


def test_wheels_supply_a_release_that_conda_lacks(m):
    m.script("uv", "exit 1")
    default_gcc(m, "13.1")
    m.set(gpu_targets="8.6", toolkit_nvcc="13.4")
    plan = m.builds("provision", "--dry-run").stdout
    assert (m.bin / "micromamba").exists()
    assert "from PyPI" in plan
    assert "==13.4.*" in plan


def test_wheels_are_used_only_where_conda_is_missing_and_they_are_enough(m):
    m.script("uv", "exit 1")
    default_gcc(m, "13.1")
    m.set(gpu_targets="8.6", toolkit_nvcc="13.1")
    assert "from conda-forge" in m.builds("provision", "--dry-run").stdout
    (m.bin / "micromamba").unlink()
    assert "uv pip install --target" in m.builds("provision", "--dry-run").stdout
    m.refuses("NVS046", "provision", "--yes")
    assert not stored(m)
    plan = m.builds("provision", "--dry-run", "--safe-toolkit-nvcc=12.9").stdout
    assert "CUDA 12.9 from NVIDIA's archives, a download of 85 MB" in plan


def test_later_builds_find_what_was_installed(m):
    m.refuses("NVS012", "-c", "k.cu")
    assert not installs(m) and not m.data.exists()

    done = m.builds("provision", "--yes")
    assert done.stderr == ""
    assert re.search(r"(?s)sm_61.*Installing CUDA 12.9.*Linking.*GCC 14.*Installed", done.stdout)
    assert all("--override-channels --channel conda-forge " in line for line in installs(m))
    assert [os.readlink(m.data / name) for name in BOTH] == [f"store/{name}" for name in BOTH]
    m.builds("-c", "k.cu")
    assert f"-ccbin {m.data}/gcc-14/bin/" in (m.project / "k.o").read_text()

    assert "Nothing to install" in m.builds("provision", "--yes").stdout
    assert len(installs(m)) == 2


def test_libraries_come_only_on_request_and_with_their_size(m):
    assert "cuBLAS" not in m.builds("provision", "--dry-run").stdout
    assert "about 1417 MB" in m.builds("provision", "--dry-run", "--libraries").stdout
    m.builds("provision", "--yes", "--libraries")
    (added,) = m.logged(" install ")
    assert f"--prefix {m.data}/store/cuda-12.9 " in added
    assert {"cuda-version=12.9", "libcublas-dev", "cuda-nvml-dev"} <= set(added.split())
    assert published(m) == BOTH


def test_libraries_are_added_to_an_earlier_install_which_survives_a_failure(m):
    m.builds("provision", "--yes")
    m.env["STANDIN_LIBRARIES_INSTALL"] = "fail"
    assert m.run("provision", "--yes", "--libraries").returncode == 1
    m.builds("-c", "k.cu")
    del m.env["STANDIN_LIBRARIES_INSTALL"]
    m.builds("provision", "--yes", "--libraries")
    assert (len(installs(m)), len(m.logged(" install ")), published(m)) == (2, 2, BOTH)


def test_a_toolkit_from_elsewhere_is_left_alone_and_its_release_is_installed(m):
    default_gcc(m, "13.2")
    before = sorted((m.root / "cuda-13.2").rglob("*"))
    done = m.builds("provision", "--yes", "--libraries=cuSOLVER", "--safe-gpu-targets=8.6")
    assert "lacks cuSOLVER, and nvcc-safe changes only" in done.stdout
    assert published(m) == ["cuda-13.2"] and sorted((m.root / "cuda-13.2").rglob("*")) == before
    (added,) = m.logged(" install ")
    assert added.endswith("=13.2 libcusolver-dev libcublas-dev libcusparse-dev libnvjitlink-dev")


def test_a_build_keeps_its_stdout_while_conda_installs(m):
    done = m.succeeds(SUPPLY, "yes - - cuBLAS", "ask - - cuBLAS")
    assert done.stdout == f"installed {m.data}/store/cuda-12.9\nfound {m.data}/store/cuda-12.9\n"
    others = [line for line in done.stderr.splitlines() if not line.startswith("nvcc-safe: ")]
    assert others == ["Linking cuda-version", "Linking gxx_impl_linux-64"]


def test_a_store_of_the_first_releases_is_used_listed_and_removed(m):
    m.old_toolkit("12.9", [61, 86], gcc_max=14, root=m.data / "store/cuda-12.9")
    m.old_toolkit("13.0", [75, 86], root=m.data / "store/cuda-13.0/nvidia/cu13")
    m.old_gcc(str(m.data / "store/gcc-14/bin/x86_64-conda-linux-gnu-g++"), "14.3")
    (m.data / "store/cuda-12.9/conda-meta").mkdir()
    (m.data / "store/gcc-14/large").write_bytes(bytes(3_000_000))
    (m.data / "store/gcc-14/link").symlink_to("large")
    (m.data / "lock").touch()
    for name in stored(m):
        (m.data / name).symlink_to(f"store/{name}")

    found = m.succeeds(SUPPLY, "ask - -", "yes - - NPP").stdout
    assert found == f"found {m.data}/store/cuda-12.9\ninstalled {m.data}/store/cuda-12.9\n"
    wheels = ("--safe-toolkit-nvcc=13.0", "--safe-gpu-targets=8.6")
    assert "Nothing to install" in m.builds("provision", *wheels).stdout
    listed = [line.split()[:2] for line in m.builds("provision", "--list").stdout.splitlines()]
    assert listed == [["cuda-12.9", "0"], ["cuda-13.0", "0"], ["gcc-14", "3"]]

    for name in ("cuda-12", "../nvcc-safe", "store"):
        m.refuses("NVS009", "provision", "--remove=gcc-14", f"--remove={name}", status=2)
    m.builds("provision", "--remove=gcc-14", "--dry-run")
    m.builds("provision", "--remove=cuda-13.0")
    assert published(m) == stored(m) == BOTH and not installs(m)


def test_a_machine_that_works_is_left_alone(m):
    default_gcc(m, "13.2")
    done = m.builds("provision", "--safe-gpu-targets=8.6")
    assert "Nothing to install" in done.stdout and "smoke kernel: skipped" in done.stdout
    assert done.stderr == "" and not m.data.exists()


def test_only_the_missing_part_is_installed(m):
    m.builds("provision", "--yes", "--safe-gpu-targets=8.6")
    assert published(m) == ["gcc-15"]
    default_gcc(m, "12.2")
    m.builds("provision", "--yes")
    assert published(m) == ["cuda-12.9", "gcc-15"]


def test_the_optional_gcc_is_installed_when_a_compiler_in_range_fails(m):
    # Only nvcc-safe passes -v, so this compiler reports its version but fails under nvcc.
    honest = m.old_gcc(str(m.root / "gcc-13"), "13.2")
    m.script("g++-13", f'case "$*" in *-v*) exec {honest} ;; *) exit 1 ;; esac')
    done = m.builds("provision", "--yes")
    assert "GCC 14 from conda-forge, a download of about 180 MB, only if" in done.stdout
    assert published(m) == BOTH


def test_a_dry_run_shows_the_commands_and_changes_nothing(m):
    plan = m.builds("provision", "--dry-run", "--yes").stdout
    assert not installs(m) and not m.data.exists()
    m.builds("provision", "--yes")
    assert [line in plan for line in installs(m)] == [True, True]


def test_without_a_terminal_nothing_is_installed(m):
    done = m.run("provision", input="y\n")
    assert done.returncode == 1 and "--yes" in message(done, "error", "NVS044")
    assert not m.data.exists()


@pytest.mark.parametrize("typed", ["y\n", " YES\n", "\n", "no\n", "yesterday\n", "\4", "y\4\4"])
def test_only_y_or_yes_confirms_the_install(m, typed):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    done = m.run("provision", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert "Install? [y/N]" in done.stderr
    agreed = typed in ("y\n", " YES\n")
    assert (done.returncode, published(m)) == ((0, BOTH) if agreed else (1, []))


@pytest.mark.parametrize(
    "part, outcome, code",
    [
        ("CUDA", "fail", "NVS046"),
        ("GCC", "fail", "NVS046"),
        ("CUDA", "broken", "NVS047"),
        ("GCC", "broken", "NVS047"),
    ],
)
def test_a_failure_leaves_nothing(m, part, outcome, code):
    m.env[f"STANDIN_{part}_INSTALL"] = outcome
    m.refuses(code, "provision", "--yes")
    assert published(m) == stored(m) == []
    del m.env[f"STANDIN_{part}_INSTALL"]
    m.builds("provision", "--yes")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(m, number):
    with start_and_stall(m) as child:
        os.killpg(child.pid, number)
        assert child.wait(30) == -number
    assert published(m) == stored(m) == []


def test_a_killed_install_is_never_used_and_is_removed_later(m):
    with start_and_stall(m) as child:
        child.kill()
    assert (published(m), stored(m)) == ([], BOTH)
    m.refuses("NVS012", "-c", "k.cu")
    m.builds("provision", "--dry-run")
    assert stored(m) == BOTH
    m.refuses("NVS044", "provision")
    assert stored(m) == []


def test_two_at_once_install_once_and_hold_up_no_build(m):
    with start_and_stall(m) as first, m.start(NVCC_SAFE, "provision", "--yes") as second:
        assert any("Waiting for another" in line for line in second.stdout)
        m.refuses("NVS012", "-c", "k.cu")
        (m.root / "go").touch()
        assert (first.wait(60), second.wait(60)) == (0, 0)
    assert published(m) == BOTH and len(installs(m)) == 2


def test_a_run_that_waited_takes_over_from_one_that_was_killed(m):
    with start_and_stall(m) as first, m.start(NVCC_SAFE, "provision", "--yes") as second:
        assert any("Waiting for another" in line for line in second.stdout)
        first.kill()
        assert second.wait(60) == 0
    assert published(m) == BOTH and len(installs(m)) == 4


def test_a_broken_install_is_replaced_only_by_the_printed_fix(m):
    m.builds("provision", "--yes")
    (m.data / "cuda-12.9/bin/nvcc").unlink()
    paste(m, m.refuses("NVS048", "provision", "--yes"))
    m.builds("provision", "--yes")
    shutil.rmtree(m.data / "store/gcc-14")
    m.builds("provision", "--yes")
    m.builds("-c", "k.cu")


def test_a_detected_gpu_gets_a_fix_that_switches_toolkit(m):
    del m.env["NVCC_SAFE_GPU_TARGETS"]
    m.driver("6.1", cuda="13.0")
    done = m.builds("provision", "--yes")
    assert "smoke kernel: passed on GPU 0" in done.stdout
    line = message(done, "warning", "NVS049").split("run: ")[1]
    assert codes(m.succeeds("/bin/sh", "-c", f"{line}; {NVCC_SAFE} -c k.cu")) == []
    assert "sm_61" in (m.project / "k.o").read_text()


def test_what_is_pinned_stays_pinned(m):
    m.set(toolkit_nvcc="13.2", host_compiler="g++")
    done = m.builds("provision", "--yes")
    fixes = dict(re.findall(r"fix: set (\S+) = (.*)", done.stderr))
    m.refuses("NVS012", "-c", "k.cu")
    m.set(toolkit_nvcc=fixes["toolkit.nvcc"], host_compiler=fixes["host.compiler"])
    assert m.builds("-c", "k.cu").stderr == ""


def test_a_version_that_the_settings_ask_for_is_installed(m):
    m.set(toolkit_nvcc="12.4")
    assert m.builds("provision", "--yes").stderr == ""
    assert published(m) == ["cuda-12.4", "gcc-13"]


def test_conda_is_found_behind_its_shell_function(m):
    m.env["CONDA_EXE"] = str((m.bin / "micromamba").rename(m.root / "conda"))
    m.builds("provision", "--yes")
    assert len(m.logged("^conda create ")) == 2


def test_with_no_installer_the_distributions_command_is_printed(m):
    (m.bin / "micromamba").unlink()
    m.mount("--bind", m.write("os-release", 'ID=ubuntu\nVERSION_ID="24.04"\n'), "/etc/os-release")
    refusal = m.refuses("NVS043", "provision", "--yes", "--safe-gpu-targets=8.6")
    assert "sudo apt install g++-14" in refusal


def test_a_gpu_too_old_for_conda_forge_gets_the_archives_and_a_gcc_from_conda(m):
    plan = m.builds("provision", "--dry-run", "--safe-gpu-targets=3.5").stdout
    assert "CUDA 11.8 from NVIDIA's archives, a download of 46 MB" in plan
    assert "GCC 11 from conda-forge" in plan
    assert "CUDA 10.2" in m.refuses("NVS042", "provision", "--yes", "--safe-gpu-targets=3.0")
    m.refuses("NVS191", "provision", "--yes", "--safe-download-offline=on")
    assert not m.data.exists()


def test_the_data_directory_follows_xdg(m):
    m.env["XDG_DATA_HOME"] = str(m.root / "dätä(*)&")
    m.builds("provision", "--yes")
    m.builds("-c", "k.cu")
    assert (m.root / "dätä(*)&/nvcc-safe/cuda-12.9").is_symlink() and not m.data.exists()


def test_an_unusable_data_directory_is_refused(m):
    for place in (m.root / "a$HOME", m.root / "a b", m.project / "k.cu"):
        m.env["XDG_DATA_HOME"] = str(place)
        assert str(place) in m.refuses("NVS045", "provision", "--yes")
    del m.env["XDG_DATA_HOME"], m.env["HOME"]
    m.set(cache_dir=m.root / "cache")
    m.refuses("NVS045", "provision", "--yes")
    assert not installs(m)


@pytest.mark.slow
def test_advice_for_a_missing_library_names_the_right_package(m):
    m.default_gcc(13)
    root = m.private_toolkit("12.4", "8.6")
    m.write("s.cu", "#include <cusparse.h>\n")
    m.builds("exec", "--", "true")
    (links,) = m.data.glob("exec/cuda-12.4-*")
    done = m.run("-c", "s.cu", f"--safe-toolkit-nvcc={links}")
    assert f"install --prefix {root} " in message(done, "note", "NVS157")


@pytest.mark.parametrize(
    "version, header, advice",
    [
        ("13.2", "cub/cub.cuh", "apt install cuda-cccl-13-2"),
        ("13.3", "cub/cub.cuh", "apt install cccl-13-3"),
        ("12.9", "nccl.h", "install NCCL for CUDA 12.9 from NVIDIA"),
    ],
)
def test_nvidias_package_is_that_of_the_release(m, version, header, advice):
    default_gcc(m, "13.2")
    nvcc = m.old_toolkit(version, [61], root=m.root / "system/usr/local/cuda")
    m.write("k.cu", f"#include <{header}>\n")
    failure = f"k.cu:1:10: fatal error: {header}: No such file or directory"
    nvcc.write_text(
        nvcc.read_text().replace(
            "\nmain(", f"\n'k.cu' in sys.argv and sys.exit({failure!r})\nmain("
        )
    )
    m.mount("--bind", m.write("os-release", "ID=debian\n"), "/etc/os-release")
    done = m.run("-c", "k.cu", "--safe-toolkit-nvcc=/usr/local/cuda")
    assert advice in message(done, "note", "NVS157")


def test_bad_arguments_are_refused(m):
    assert "'--force'" in m.refuses("NVS009", "provision", "--force", status=2)
    m.refuses("NVS005", "provision", "--yes", "--safe-gpu-targets=pascual", status=2)
    assert "cublas" in m.refuses("NVS009", "provision", "--libraries=blas", status=2)
    m.refuses("NVS005", "provision", "--safe-download-mirror=mirror.example", status=2)
