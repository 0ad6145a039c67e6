"""Cached facts are used while they still hold, and never after they have gone stale."""

import os

import pytest

import lab
from machine import NVCC_SAFE


@pytest.fixture
def cache(m):
    cache = m.quick_toolkit()
    m.driver("8.6")
    return cache


def probes_by(m, *words):
    """Compiles, and returns the other calls that this makes to nvcc, the driver and the GPU."""
    m.log.unlink(missing_ok=True)
    m.succeeds(*words, NVCC_SAFE, "-c", "k.cu")
    return [line for line in m.logged("") if not line.endswith("-c k.cu")]


def kinds(probes):
    marks = {"toolkit": "--version", "driver": "cuInit", "trial": "smoke.cu", "smoke": "smoke 0"}
    return {kind for kind, mark in marks.items() if any(mark in line for line in probes)}


def test_a_warm_call_runs_no_probe(m, cache):
    assert kinds(probes_by(m)) == {"toolkit", "driver", "trial", "smoke"}
    assert probes_by(m) == []


def test_a_new_gpu_or_driver_is_noticed(m, cache):
    probes_by(m)
    m.driver("6.1")
    assert {"driver", "smoke"} <= kinds(probes_by(m))
    assert "sm_61" in (m.project / "k.o").read_text()
    m.driver("6.1", cuda="10.2")
    assert "NVS013" in m.builds("-c", "k.cu").stderr


def test_a_change_of_visible_devices_is_noticed(m, cache):
    m.driver("6.1 8.6")
    for value, sm in [("0", "86"), ("1", "61"), ("0", "86")]:
        m.env["CUDA_VISIBLE_DEVICES"] = value
        assert m.choice("targets") == f"sm_{sm}, compute_{sm}"


def test_a_toolkit_replaced_in_place_is_noticed_though_size_and_date_are_kept(m, cache):
    probes_by(m)
    before = m.nvcc.stat()
    m.old_toolkit("11.0", [52, 80], root=m.nvcc.parent.parent)
    os.utime(m.nvcc, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert kinds(probes_by(m)) == {"toolkit", "trial", "smoke"}
    assert m.choice("targets") == "sm_80, compute_80"


def test_a_compiler_that_changes_appears_or_goes_is_noticed(m, cache):
    m.set(toolkit_nvcc=m.old_toolkit("10.2", [30, 75], gcc_max=8))
    m.old_gcc("g++-7", "7.5")
    assert "GCC 7.5" in m.choice("host_compiler")
    newer = m.old_gcc("g++-8", "8.4")
    assert "GCC 8.4" in m.choice("host_compiler")
    newer.write_text(newer.read_text().replace("__GNUC__ 8", "__GNUC__ 9"))
    assert "GCC 7.5" in m.choice("host_compiler")
    for name in ("gcc", "g++"):
        m.old_gcc(name, "6.5")
    assert "GCC 6.5" in m.choice("host_compiler")


def test_a_compiler_updated_behind_a_script_is_noticed(m, cache):
    parts = m.root / "parts"
    cc1plus = m.script(
        str(parts / "cc1plus"), f'exec $({lab.gxx(12)} -print-prog-name=cc1plus) "$@"'
    )
    m.set(host_compiler=m.script("wrapper", f'exec {lab.gxx(12)} -B{parts} "$@"'))
    probes_by(m)
    cc1plus.write_text(cc1plus.read_text() + "# updated\n")
    assert kinds(probes_by(m)) == {"trial", "smoke"}


def test_a_change_of_path_or_settings_is_noticed(m, cache):
    del m.env["NVCC_SAFE_TOOLKIT_NVCC"]
    m.add_to_path(m.nvcc.parent)
    assert "11.4" in m.choice("toolkit")
    m.old_toolkit("11.0", [52, 80], root=m.bin.parent)
    assert "11.0" in m.choice("toolkit")
    m.write("nvcc-safe.ini", "[gpu]\ntargets = 5.2\n")
    assert m.choice("targets") == "sm_52, compute_52"


def test_a_trial_that_passed_holds_under_another_path_but_not_another_assembler(m, cache):
    assert "trial" in kinds(probes_by(m))
    m.script("unrelated", "")
    assert "trial" not in kinds(probes_by(m))
    m.script("as", 'exec /usr/bin/as "$@"')
    assert "trial" in kinds(probes_by(m))


def test_machines_that_share_a_home_keep_their_own_facts(m, cache):
    def on(host, gpu):
        m.env["STANDIN_GPUS"] = gpu
        rename = f"import os, socket, sys; socket.sethostname('{host}')"
        start = "os.execv(sys.argv[1], sys.argv[1:])"
        probes = probes_by(m, "unshare", "-u", "python3", "-c", f"{rename}; {start}")
        assert f"sm_{gpu.replace('.', '')}" in (m.project / "k.o").read_text()
        return probes

    m.hide_system_places()
    assert on("login", "6.1") and on("node", "8.6")
    assert on("login", "6.1") == on("node", "8.6") == []


@pytest.mark.parametrize("damage", ["empty", "half", "garbage", "swapped", "directory"])
def test_a_damaged_cache_only_costs_time(m, cache, damage):
    probes_by(m)
    wanted = (m.project / "k.o").read_text()
    files = sorted(cache.iterdir())
    contents = [file.read_bytes() for file in files]
    for number, file in enumerate(files):
        data = contents[number]
        ways = {
            "half": data[: len(data) // 2],
            "garbage": data[::-1],
            "swapped": contents[number - 1],
        }
        file.write_bytes(ways.get(damage, b""))
        if damage == "directory":
            file.unlink()
            file.mkdir()
    assert kinds(probes_by(m)) == {"toolkit", "driver", "trial", "smoke"}
    assert (m.project / "k.o").read_text() == wanted


@pytest.mark.parametrize("options", ["ro", "size=4k"])
def test_an_unwritable_cache_only_costs_time(m, cache, options):
    (m.root / "cache").mkdir()
    m.set(cache_dir=m.root / "cache")
    m.mount("-t", "tmpfs", "-o", options, "none", m.root / "cache")
    assert m.builds("-c", "k.cu").stderr == ""
    assert "sm_86" in (m.project / "k.o").read_text()


def test_a_directory_that_others_can_write_is_not_trusted(m, cache):
    m.set(cache_dir=cache.parent)
    probes_by(m)
    cache.chmod(0o777)
    assert m.choice("cache") == "none"


def test_only_cache_entries_a_month_old_are_deleted(m, cache):
    probes_by(m)
    old = [file for file in cache.iterdir() if not file.name.startswith("lock.")]
    theirs = m.write(cache / "notes.txt", "")
    for file in [*old, theirs]:
        os.utime(file, (0, 0))
    m.env["CUDA_VISIBLE_DEVICES"] = "0"
    probes_by(m)
    assert [file for file in cache.iterdir() if file.stat().st_mtime == 0] == [theirs]
