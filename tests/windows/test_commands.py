"""Child processes, streams, and the commands other than compiling."""

import contextlib
import json
import os
import pty
import shutil
import signal
import subprocess
import time

import pytest

import lab
from machine import Child, codes, message
from windows.pc import BUILD, KERNEL, TOOLS, WINE, on_z


def test_any_words_reach_a_child_unchanged(pc):
    done = pc.execute(on_z(TOOLS / "round-trip.exe"))
    assert (done.returncode, done.stdout) == (0, "5000 words\n")


def test_a_command_that_is_too_long_goes_into_options_files(pc):
    pc.usual()
    words = [rf"-ID:\some where\a long name\number {n}" for n in range(1500)]
    words[700] = '-DGREETING="hello"'
    pc.write("flags.rsp", subprocess.list2cmdline(words))
    pc.builds("-c k.cu @flags.rsp")
    assert pc.object()[-len(words) :] == words


def test_a_ccache_in_front_that_would_not_hash_the_gpus_is_refused(pc):
    pc.usual()
    pc.env["CCACHE_DISABLE"] = "1"
    pc.builds("-c k.cu")
    # A shell under ccache's name stands in for it.
    pc.execute(r"cmd /c copy C:\windows\system32\cmd.exe ccache.exe")
    done = pc.execute(rf'"{pc.directory}\ccache.exe" /c {pc.program} -c k.cu')
    assert codes(done) == ["NVS120"], done


def test_nvccs_streams_and_status_are_passed_through(pc):
    pc.usual()
    pc.write("bad.cu", "#error\n")
    alone, wrapped = pc.nvcc("-c bad.cu"), pc.run("-c bad.cu")
    assert alone.returncode == 2 and "C1189" in alone.stdout
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (2, alone.stdout, alone.stderr)


def test_a_fatal_line_is_repeated_as_an_error(pc):
    pc.usual()
    done = pc.run("-c missing.cu")
    assert done.stdout.startswith("nvcc fatal   : Cannot open")
    assert "Cannot open input file 'missing.cu'" in message(done, "error", "NVS102")


def is_beating(pc):
    before = pc.path("heartbeat").stat().st_size
    time.sleep(1)
    return pc.path("heartbeat").stat().st_size > before


def wait_for_a_beat(pc):
    for _ in range(1200):
        if pc.path("heartbeat").exists():
            return
        time.sleep(0.05)
    pytest.fail("the step never started")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_no_step_outlives_a_cancelled_build(pc, how):
    flags = [f"--safe-toolkit-nvcc={pc.toolkit('12.4')}", r"--safe-temp-dir=D:\t"]
    flags += [r"--safe-cache-dir=D:\cache"]
    # It is started directly, so that only it gets the signal. Wine turns SIGINT into Ctrl-C.
    with Child(
        [*WINE, BUILD / "nvcc-safe.exe", "-hang", *flags],
        env=pc.wine_environment(),
        cwd=pc.path("."),
        stdin=subprocess.DEVNULL,
    ) as build:
        wait_for_a_beat(pc)
        build.send_signal(how)
        assert build.wait(60) != 0
    assert not (is_beating(pc) and is_beating(pc))

    # Only a later call can clean up after a kill.
    assert bool(list(pc.path(r"D:\t").iterdir())) == (how == signal.SIGKILL)
    pc.prompt(pc.studio(1939))
    pc.builds(r"-c k.cu --safe-temp-dir=D:\t")
    assert not list(pc.path(r"D:\t").iterdir())


def test_a_server_that_a_finished_compile_leaves_lives_on(pc):
    pc.usual()
    pc.builds("-hang -leave")
    wait_for_a_beat(pc)
    alive = is_beating(pc) or is_beating(pc)
    pc.write("stop")
    assert alive


def test_of_calls_that_start_together_one_asks_the_driver(pc):
    pc.usual()
    pc.env["STANDIN_LOG"] = r"D:\log"
    words = pc.launcher(f"{pc.program} explain")
    options = dict(env=pc.wine_environment(), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    calls = [subprocess.Popen(words, **options) for _ in range(4)]
    assert [call.wait(120) for call in calls] == [0] * 4
    assert pc.path(r"D:\log").read_text().split() == ["cuInit"]


def test_a_console_shows_colours_and_any_letters(pc):
    pc.usual()
    ours, theirs = pty.openpty()
    words = pc.launcher(f"{pc.program} doctor --safe-toolkit-nvcc=D:\\Иван")
    streams = dict(stdin=theirs, stdout=theirs, stderr=theirs)
    shown = b""
    with Child(words, env=pc.wine_environment(), **streams):
        os.close(theirs)
        with contextlib.suppress(OSError):  # a closed terminal raises this
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert "Иван" in shown.decode() and b"[31m" in shown


def test_a_driver_that_hangs_is_given_up_on(pc):
    pc.usual()
    pc.env["STANDIN_FAULT"] = "hang"
    assert "did not answer" in pc.builds("-c k.cu --safe-smoke-timeout=1").stderr


def test_only_the_systems_driver_is_loaded(pc):
    pc.usual()
    for directory in (pc.path("."), pc.path(pc.env["CUDA_PATH"]) / "bin"):
        shutil.copy(TOOLS / "nvcuda.dll", directory)
    system = pc.prefix / "drive_c/windows/system32/nvcuda.dll"
    system.unlink()
    try:
        assert codes(pc.builds("-c k.cu")) == ["NVS020"]
    finally:
        shutil.copy(TOOLS / "nvcuda.dll", system)


def test_doctor(pc):
    pc.toolkit("11.8")
    pc.studio(1929)
    pc.studio(1944, floor=(12, 4))
    screen = pc.builds("doctor").stdout
    assert "Nothing is broken, and a test kernel ran." in screen and "\033" not in screen
    report = json.loads(pc.builds("doctor --json").stdout)
    assert [(c["family"], c["version"], c["chosen"]) for c in report["compilers"]] == [
        ("msvc", "19.44", False),
        ("msvc", "19.29", True),
    ]


def test_init_and_env(pc):
    root = pc.usual()
    pc.builds("init pinned")
    assert "cl.exe" in pc.path("nvcc-safe.ini").read_text()
    assert pc.builds("-c k.cu").stderr == ""
    assert json.loads(pc.builds("env --json").stdout)["CUDA_PATH"] == root


def test_explain_prints_a_line_for_the_prompt(pc):
    pc.usual()
    line = pc.builds(r'explain -c k.cu -I"D:\a b\\" -DS=\"x\"').stdout.splitlines()[0]
    assert pc.execute(line).returncode == 0
    assert pc.object()[-2:] == ["-ID:\\a b\\", '-DS="x"']


@pytest.mark.parametrize("version", ["12.4", "13.2"], ids=["lz4", "zstd"])
def test_check_reads_real_device_code(pc, m, version):
    m.write("k.cu", KERNEL)
    flags = ("-gencode=arch=compute_80,code=sm_80", "-Xfatbin=-compress-all")
    m.succeeds(lab.nvcc(version), "-fatbin", *flags, "k.cu", "-o", pc.path("核.fatbin"))
    assert pc.builds("check 核.fatbin").returncode == 0
    done = pc.run("check --json --safe-gpu-targets=9.0 核.fatbin")
    assert done.returncode == 1 and "核.fatbin" in json.dumps(
        json.loads(done.stdout), ensure_ascii=False
    )


def test_a_linked_program_is_found_under_the_linkers_name_for_it(pc):
    pc.usual()
    assert pc.builds("k.cu -o app --safe-build-run=on").stderr == ""
    pc.env["STANDIN_SMOKE"] = "wrong values"
    assert "app.exe exited with status 1" in pc.builds("k.cu -o app --safe-build-run=on").stderr


def test_run_finds_a_dll_in_the_toolkit(pc):
    pc.studio(1939)
    pc.env["CUDA_PATH"] = root = pc.toolkit("12.4", on_path=False)
    pc.write("main.c", "int cuInit(unsigned); int main(void) { return cuInit(0); }")
    dll = pc.write(rf"{root}\bin\cudart64_12.dll", (TOOLS / "nvcuda.dll").read_bytes())
    program = pc.path("main.exe")
    subprocess.run(["x86_64-w64-mingw32-gcc", pc.path("main.c"), dll, "-o", program], check=True)
    program.write_bytes(program.read_bytes().replace(b"nvcuda.dll\0", b"cudart.dll\0"))
    dll.rename(dll.with_name("cudart.dll"))
    assert pc.execute(r"D:\project\main.exe").returncode != 0
    pc.builds(r"run .\main")


def test_exec_sees_a_call_that_finds_nvcc_on_path(pc):
    pc.usual()
    pc.write(
        "build.bat", "@nvcc -arch=sm_20 -c k.cu 2>nul\r\n@nvcc -arch=sm_20 -c k.cu\r\n@exit 7\r\n"
    )
    done = pc.run("exec -- cmd /c build.bat")
    assert done.returncode == 7 and "2 nvcc calls were seen" in done.stderr, done.stderr
    assert "(2 times)" in message(done, "warning", "NVS026")
    assert "-arch=sm_20" not in pc.object()


def test_exec_reports_a_missing_command(pc):
    pc.usual()
    done = pc.run("exec -- no-such-tool")
    assert (done.returncode, codes(done)) == (127, ["NVS140"])


def test_provision_installs_wheels_with_pip(pc):
    pc.prompt(pc.studio(1939))
    assert "no uv, pip, pip3 or curl" in message(pc.run("provision --yes"), "error", "NVS043")

    pc.toolkit("13.2", root=r"D:\project\download\nvidia\cu13", on_path=False)
    pc.write(r"D:\Python\Scripts\pip.exe", (TOOLS / "pip.exe").read_bytes())
    pc.env["Path"] += r";D:\Python\Scripts"
    pc.env["NVCC_SAFE_GPU_DRIVER"] = "13.2"
    assert "cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.2.*" in pc.builds("provision --yes").stdout
    assert r"\store\cuda-13.2\nvidia\cu13" in pc.explain("-c k.cu")["choices"]["toolkit"]["value"]
    pc.builds("-c k.cu")
    assert "Nothing to install" in pc.builds("provision --yes").stdout
