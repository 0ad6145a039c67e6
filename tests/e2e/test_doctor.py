"""The doctor command, on each kind of broken machine. tests/gpu runs it on a real GPU."""

import contextlib
import json
import os
import pty
import re
import shutil

import pytest

import lab
from machine import NVCC_SAFE


@pytest.fixture
def healthy(m):
    m.quick_toolkit()
    m.driver("6.1 8.6", "12.4")


def doctor(m, *arguments):
    done = m.run("doctor", "--json", *arguments)
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (1 if report["broken"] else 0, "")
    report["links"] = {link["name"]: link for link in report["chain"]}
    return report


def messages_of(report, name):
    messages = report["links"][name]["messages"]
    return "\n".join("{severity} {code}: {text}: {fix}".format(**each) for each in messages)


def broken(m, name):
    """Asserts that this link of the chain is the first broken one, and returns its messages."""
    report = doctor(m)
    assert report["broken"] == name, report["chain"]
    return messages_of(report, name)


def test_a_healthy_machine(m, healthy):
    lab.system_program("ccache")
    m.set(build_launcher="ccache")
    report = doctor(m)
    assert {link["state"] for link in report["chain"]} == {"ok"}
    gpus = [(gpu["name"], gpu["arch"], gpu["smoke"]) for gpu in report["gpus"]]
    assert gpus == [("Stand-in 8.6", "sm_86", "passed"), ("Stand-in 6.1", "sm_61", "passed")]
    assert report["driver"]["library"] == str(m.root / "driver/libcuda.so.1")
    assert (report["driver"]["cuda"], report["driver"]["logs_errors"]) == ("12.4", False)
    assert (report["toolkits"][0]["nvcc"], report["temp"]) == (str(m.nvcc), m.env["TMPDIR"])
    assert m.builds("doctor").stdout.startswith("Nothing is broken, and a test kernel ran.\n")


def test_every_json_key_is_documented(m, healthy):
    keys = set(re.findall(r'"(\w+)":', m.builds("doctor", "--json").stdout))
    page = (lab.REPOSITORY / "docs/json.md").read_text()
    assert "max_grid" in keys and keys <= set(re.findall(r"`(\w+)`", page))


def test_it_trusts_no_cached_driver_or_smoke_result_and_the_next_compile_agrees(m, healthy):
    assert m.builds("-c", "k.cu").stderr == ""
    m.env["STANDIN_SMOKE_1"] = "wrong values"
    assert "GPU 1" in broken(m, "smoke")
    assert "NVS050" in m.builds("-c", "k.cu").stderr
    m.env["STANDIN_FAULT"] = "803"
    assert "reboot" in broken(m, "driver")
    assert "NVS021" in m.builds("-c", "k.cu").stderr


def test_a_busy_gpu_is_neither_broken_nor_passed(m, healthy):
    m.env["STANDIN_SMOKE_0"] = "46 busy"
    report = doctor(m)
    assert (report["broken"], report["links"]["smoke"]["state"]) == (None, "skipped")
    assert doctor(m, "--safe-smoke-mode=require")["broken"] == "smoke"


@pytest.mark.parametrize("fault, why", [("hang", "did not answer"), ("crash", "crashed")])
def test_it_survives_a_driver_that_hangs_or_crashes(m, healthy, fault, why):
    m.env["STANDIN_FAULT"] = fault
    m.set(smoke_timeout=1)
    assert why in broken(m, "driver")


def test_no_gpu_is_broken_until_targets_are_declared(m):
    m.quick_toolkit()
    report = doctor(m)
    assert "set gpu.targets" in messages_of(report, report["broken"])
    report = doctor(m, "--safe-gpu-targets=8.6")
    assert (report["broken"], report["links"]["smoke"]["state"]) == (None, "skipped")


@pytest.mark.parametrize("behind", [("libnvidia-ml.so.1",), ()])
def test_a_shadowing_stub(m, healthy, behind):
    stub = m.driver("8.6", libraries=behind) / "libcuda.so.1"
    stub.symlink_to(lab.part("stub/targets/x86_64-linux/lib/stubs/libcuda.so"))
    text = broken(m, "driver")
    assert str(stub) in text and "stubs directory" in text


@pytest.mark.parametrize("value, why", [("7", "'7' names no GPU"), ("", "unset CUDA_VISIBLE")])
def test_visible_devices_that_leaves_no_gpu(m, healthy, value, why):
    m.env["CUDA_VISIBLE_DEVICES"] = value
    assert why in broken(m, "gpus")


def test_visible_devices_that_leaves_one_is_a_warning_and_stays_text(m, healthy):
    m.env["CUDA_VISIBLE_DEVICES"] = '0,\033[2J"%s\n'
    report = doctor(m)
    assert (report["broken"], report["links"]["gpus"]["state"]) == (None, "warning")
    assert report["driver"]["visible_devices"] == m.env["CUDA_VISIBLE_DEVICES"]
    assert "\033" not in m.builds("doctor").stdout


def test_a_toolkit_that_is_missing_has_no_version_or_lacks_the_gpu(m, healthy):
    m.driver("3.0", "11.4")
    assert "10.2" in broken(m, "targets")
    m.set(toolkit_nvcc=m.root / "nowhere")
    assert "NVS011" in broken(m, "toolkit")
    m.set(toolkit_nvcc=m.script(str(m.root / "mute/nvcc"), "exit 1"))
    assert "does not report its version" in broken(m, "toolkit")


def test_the_matrix_marks_tried_pairs_and_remembers_them(m, healthy):
    m.set(toolkit_nvcc=m.old_toolkit("11.4", [61, 86], gcc_max=9))
    eight, nine = str(m.old_gcc("g++-8", "8.3")), str(m.old_gcc("g++-9", "9.5"))

    def cells(*arguments):
        pairs = doctor(m, *arguments)["toolkits"][0]["compilers"]
        return {pair["path"]: (pair["fits"], pair["tried"]) for pair in pairs}

    table = cells()
    assert (table[nine], table[eight]) == ((True, True), (True, False))
    assert [each["path"] for each in doctor(m)["compilers"] if each["chosen"]] == [nine]
    assert table[str(lab.gxx(12))] == (False, True)
    assert not m.logged(f"{eight}.*smoke.cu")
    # Hide this machine's real toolkits, which --try-all would take a long time to try.
    m.hide_system_places()
    assert cells("--try-all")[eight] == cells()[eight] == (True, True)


def toolkit_without(m, *parts):
    """Makes a copy of CUDA 12.4 out of links, leaving out the given paths."""
    real, root = lab.part("cuda-12.4"), m.root / "partial"
    target = real / "targets/x86_64-linux"
    (root / "bin").mkdir(parents=True)
    (root / "nvvm/bin").mkdir(parents=True)
    shutil.copy(real / "bin/nvcc", root / "bin")
    programs = ("nvcc.profile", "ptxas", "fatbinary", "cudafe++", "nvlink", "crt")
    links = {f"bin/{name}": real / "bin" / name for name in programs}
    links |= {name: real / name for name in ("nvvm/bin/cicc", "nvvm/libdevice")}
    links |= {name: target / name for name in ("include", "lib")}
    for name in set(links) - set(parts):
        (root / name).symlink_to(links[name])
    m.set(toolkit_nvcc=root, gpu_targets="8.6", host_compiler="g++")
    m.hide_system_places()  # the compiler would find CUDA files that are linked into /usr/local
    return root


def test_incomplete_toolkits_are_marked_though_not_chosen(m, healthy):
    m.set(toolkit_search=toolkit_without(m, "include", "lib", "bin/ptxas"), toolkit_nvcc=m.nvcc)
    report = doctor(m)
    (partial,) = [each for each in report["toolkits"] if "partial" in each["nvcc"]]
    assert partial["defects"] == ["it has no headers", "it has no ptxas", "it has no cudart"]
    assert {pair["fits"] for pair in partial["compilers"]} == {None}
    assert report["broken"] is None


@pytest.mark.slow
@pytest.mark.parametrize("part, why", [("include", "no headers"), ("lib", "no cudart")])
def test_an_incomplete_toolkit_is_broken_as_a_compile_is(m, part, why):
    toolkit_without(m, part)
    assert why in broken(m, "toolkit")
    assert m.run("main.cu").returncode != 0


@pytest.mark.slow
def test_cicc_and_ptxas_that_disagree(m):
    root = toolkit_without(m, "nvvm/bin/cicc")
    (root / "nvvm/bin/cicc").symlink_to(lab.part("cuda-12.9/nvvm/bin/cicc"))
    assert "cicc writes PTX 8.8, and its ptxas reads only 8.4" in broken(m, "toolkit")


def test_a_library_path_that_will_not_find_cudart_and_its_fix(m, healthy):
    libraries = m.root / "it's $lib"
    libraries.mkdir()
    m.write("rt.c", "int cudaMalloc(void) { return 0; }")
    m.succeeds("gcc", "-shared", "rt.c", "-o", libraries / "libcudart.so.4")
    (m.root / "lib").symlink_to(libraries)
    m.spy_on_nvcc(f"echo '#$ LIBRARIES=-L{m.root}/lib'")
    assert "libcudart.so.4" in broken(m, "runtime")

    fix = doctor(m)["links"]["runtime"]["messages"][0]["fix"].removeprefix("run: ")
    m.env["LD_LIBRARY_PATH"] = m.succeeds("sh", "-c", f'{fix}; printf %s "$LD_LIBRARY_PATH"').stdout
    report = doctor(m)
    assert (report["broken"], report["shared_runtime"]) == (None, f"{libraries}/libcudart.so.4")


@pytest.mark.parametrize("variables, has_colour", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(m, healthy, variables, has_colour):
    m.env.update(variables)
    ours, theirs = pty.openpty()
    with m.start(NVCC_SAFE, "doctor", stdout=theirs):
        os.close(theirs)
        screen = b""
        with contextlib.suppress(OSError):  # a closed terminal raises this
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert b"kernel ran" in screen
    assert (b"\033[" in screen) == has_colour


def test_a_saved_profile_builds_for_this_machine_on_another(m, healthy):
    m.builds("doctor", "--save-profile", umask=0o022)
    assert (m.project / "nvcc-safe.ini").stat().st_mode & 0o777 == 0o644
    m.driver("")
    assert m.choice("gpus") == "sm_61, sm_86" and m.choice("driver") == "CUDA 12.4"
    assert "no GPU" in m.refuses("NVS084", "doctor", "--save-profile=other.ini")
    assert not (m.project / "other.ini").exists()


def test_saving_overwrites_only_when_forced(m, healthy):
    mine = m.write("my profile", "; mine\n" * 100)
    (m.project / "link").symlink_to("elsewhere")
    for name in (mine.name, "link", "no/such/directory"):
        m.refuses("NVS084", "doctor", f"--save-profile={name}")
    assert mine.read_text() == "; mine\n" * 100 and not (m.project / "elsewhere").exists()
    m.builds("doctor", f"--save-profile={mine}", "--force")
    assert mine.read_text().endswith("driver = 12.4\n")


def test_bad_input(m):
    for words in (["k.cu"], ["--force"], ["--save-profile="], ["--save-profile", "--json"]):
        m.refuses("NVS009", "doctor", *words, status=2)
    m.refuses("NVS005", "doctor", "--safe-gpu-targets=banana", status=2)


def test_wsls_driver_is_off_the_loaders_path(m):
    m.quick_toolkit()
    directory = m.driver("8.6", "12.4")
    del m.env["LD_LIBRARY_PATH"]
    shutil.copytree(directory, m.root / "lib/wsl/lib")
    m.mount("-t", "overlay", "-o", f"lowerdir={m.root}/lib:/usr/lib", "none", "/usr/lib")
    said = broken(m, "driver")
    assert "the loader does not find /usr/lib/wsl/lib/libcuda.so.1" in said
    assert "update" not in m.run("doctor").stdout
    m.succeeds("sh", "-c", f"{said[said.index('export ') :]} && {NVCC_SAFE} doctor")
