"""`exec` leaks no secret, removes no file of the user's, and stays out of a program's way."""

import os
import shlex
import signal
import stat
import subprocess
from pathlib import Path

import pytest

import lab
from machine import NVCC_SAFE, codes, cure, reported

CLOCK = "int khz(const cudaDeviceProp &p) { return p.clockRate; }\n"


@pytest.fixture
def removed_api(m):
    """A machine on which c.cu fails, with a cure that repeats exec's command."""
    m.toolkit("13.2", "9.0", pinned=False)
    m.set(toolkit_search=lab.nvcc("12.9").parents[1])
    m.hide_system_places()
    m.install()
    m.write("c.cu", CLOCK)


@pytest.mark.slow
def test_a_cure_repeats_the_command_and_the_options_exactly(m, removed_api):
    report = m.root / "report.json"
    words = ["sh", "-c", 'nvcc -c c.cu -o "$0"', "it's a name.o"]
    done = m.run("exec", f"--report={report}", "--safe-gpu-targets=8.0", "--", *words)
    line = "nvcc-safe exec" + done.stderr.split("nvcc-safe exec")[-1]
    m.succeeds("sh", "-c", line)
    assert "sm_80" in m.images("it's a name.o")


@pytest.mark.slow
@pytest.mark.parametrize("separator", ["\n", ";\t", ";\x1b[2K;"])
def test_a_command_with_a_control_character_is_not_printed(m, removed_api, separator):
    done = m.under_exec("sh", "-c", f"rm -rf build{separator}nvcc -c c.cu", status=2)
    assert "rm -rf" not in done.stderr and cure(done).endswith("-- bash")


def test_a_fix_with_a_control_character_is_withheld(m):
    for name in ("12.4", "13.2"):
        (m.root / f"a\nb{name}").mkdir()
        m.old_toolkit(name, [75, 80], root=m.root / f"a\nb{name}")
    m.env["CUDA_HOME"] = str(m.root / "a\nb12.4")
    m.add_to_path(m.root / "a\nb13.2/bin")
    assert "export" not in m.refuses("NVS018", "-c", "k.cu")


@pytest.mark.parametrize(
    "words",
    [
        "--index-url=https://me:hunter2@example.invalid/simple",
        "-i https://hunter2@example.invalid",
        "https://example.invalid/x.whl?signature=hunter2",
        "--password hunter2",
        "HF_TOKEN=hunter2",
        "-DAPI_KEY=hunter2",
        "-u me:hunter2",
        "-ume:hunter2",
        "https_proxy=me:hunter2@example.invalid:3128",
        "https://example.invalid/t/hunter2/channel",
        "login -p hunter2",
        "sshpass -p hunter2",
        "'export DB_PASS=\"a hunter2\"; make'",
        "-H 'Authorization: Bearer hunter2'",
    ],
)
def test_a_secret_in_the_command_is_not_copied(m, words):
    done = m.under_exec("true", *shlex.split(words))
    assert "hunter2" not in str(done.report) and "***" in str(done.report["command"])
    assert stat.S_IMODE((m.root / "report.json").stat().st_mode) == 0o600


def test_an_ordinary_command_is_reported_whole(m):
    words = ["true", "-j8", "CUDA_PATH=/opt/cuda", "git+https://example.invalid/a.git", "keyboard"]
    words += ["--user", ".", "-u", "setup.py"]
    assert m.under_exec(*words).report["command"] == words


def test_a_secret_in_a_command_that_is_not_found_is_not_printed(m):
    done = m.under_exec("INDEX=https://me:hunter2@example.invalid", "pip", status=127)
    assert "hunter2" not in done.stderr


def test_a_report_to_a_stream_is_added_to_what_is_there(m):
    m.write("log", "old\n")
    m.succeeds("sh", "-c", f"{NVCC_SAFE} exec --report=/dev/stdout -- echo new >>log")
    assert (m.project / "log").read_text().startswith("old\nnew\n{")
    line = f"mkfifo f; cat f & {NVCC_SAFE} exec --report=f -- sleep 0.2 && wait"
    assert '"status"' in m.succeeds("timeout", "60", "sh", "-c", line).stdout


@pytest.mark.slow
def test_a_command_with_a_secret_is_not_repeated_in_a_cure(m, removed_api):
    words = ["sh", "-c", "nvcc -c c.cu", "https://me:hunter2@example.invalid"]
    printed = m.run("exec", "--only-my-gpu", "--", *words).stderr
    assert "hunter2" not in printed and "--safe-gpu-only=on -- bash" in printed


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-Wl,-olib.so", "-Wl,-T,named.ld"])
def test_a_refused_link_removes_only_what_it_wrote(m, flags):
    m.toolkit("13.2", "9.0", pinned=False)
    home = lab.nvcc("12.4").parents[1]
    m.write("named.ld", "OUTPUT(lib.so)\n")
    m.write("a.out", "mine")
    m.builds("-Xcompiler=-fPIC", "-c", "k.cu")
    m.run("exec", "--", "g++", "-shared", "k.o", f"-L{home}/lib", "-lcudart", flags)
    assert (m.project / "a.out").read_text() == "mine"
    assert not (m.project / "lib.so").exists() or "named" in flags


@pytest.mark.slow
def test_a_failed_link_that_the_build_expects_does_not_fail_exec(m):
    m.toolkit("13.2", "9.0")
    m.write(
        "p.c", "int cudaGetDeviceProperties_v2();\nint main() { cudaGetDeviceProperties_v2(); }"
    )
    link = f"gcc p.c -L{m.nvcc.parents[1]}/lib -lcudart"
    assert reported(m.under_exec("sh", "-c", f"{link} || true"), "outputs") == []


@pytest.mark.parametrize("home", ["home", "none"])
def test_no_other_user_can_put_a_library_at_the_preloaded_path(m, home):
    (m.root / "tmp").chmod(0o1777)
    if home == "none":
        del m.env["XDG_CACHE_HOME"], m.env["HOME"]
    library = Path(m.under_exec("sh", "-c", "echo $LD_PRELOAD").stdout.strip())
    nearest = next(path for path in library.parents if path.exists()).stat()
    assert (nearest.st_uid, nearest.st_mode & 0o022) == (os.getuid(), 0)


@pytest.mark.parametrize("lister", ["ldd", "env LD_TRACE_LOADED_OBJECTS=1", "$loader --list"])
def test_the_loader_lists_only_the_programs_libraries(m, lister):
    line = f"loader=$(ldd /bin/true | grep -o '/.*/ld-[^ ]*'); {lister} /bin/true"
    listed = m.under_exec("sh", "-c", line).stdout
    assert "libc.so" in listed and "nvcc-safe" not in listed


def test_a_program_with_an_older_glibc_starts_and_its_calls_are_seen(m):
    m.quick_toolkit()
    m.set(gpu_targets="8.6")
    old = lab.part("manylinux/gcc/x86_64-conda-linux-gnu/sysroot") / "lib64"
    m.write("run.c", "#include <unistd.h>\nint main(int n, char **w) { execv(w[1], w + 1); }\n")
    flags = f"-Wl,--dynamic-linker={old}/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,{old}"
    m.succeeds(lab.part("manylinux/gcc/bin/x86_64-conda-linux-gnu-gcc"), "run.c", flags)
    done = m.under_exec("./a.out", lab.nvcc("13.2"), "--version")
    assert done.report["nvcc_calls"] == 1 and "GLIBC" not in done.stderr


def test_mold_may_start_a_whole_build(m):
    m.toolkit("13.2", "9.0")
    line = f"nvcc --version && {lab.system_program('mold')} -run nvcc -arch=sm_35 -ptx k.cu"
    assert reported(m.under_exec("sh", "-c", line), "warnings") == [("NVS026", 1)]


def test_a_suspended_shell_gives_the_terminal_back_and_can_be_resumed(m):
    environment = {**m.env, "PS1": "$LEVEL> ", "LEVEL": "outer", "TERM": "dumb"}
    pexpect = lab.python_module("pexpect")
    shell = pexpect.spawn("bash", ["--norc"], cwd=m.project, env=environment, timeout=60)
    for line, answer in [
        (f"LEVEL=inner {NVCC_SAFE} exec -- bash --norc", "inner> "),
        ("suspend", "outer> "),
        ("fg", "inner> "),
        ("echo $((6*7))", "42"),
        ("exit", "outer> "),
    ]:
        shell.sendline(line)
        shell.expect_exact(answer)
    shell.close(force=True)


def test_a_lock_whose_holder_is_suspended_does_not_hold_up_another_build(m):
    cache = m.quick_toolkit()
    m.set(gpu_targets="8.6", smoke_mode="off")
    m.under_exec(NVCC_SAFE, "-c", "k.cu")
    holds = "import fcntl, os, sys\nfiles = [open(name) for name in sys.argv[1:]]\n"
    holds += "for file in files: fcntl.flock(file, fcntl.LOCK_EX)\nos.kill(os.getpid(), 19)\n"
    with subprocess.Popen(["/usr/bin/python3", "-c", holds, *cache.glob("lock.*")]) as holder:
        try:
            os.waitpid(holder.pid, os.WUNTRACED)
            # The limit is far above the usual time, and below the 30 s for which a lock is awaited.
            m.succeeds("timeout", "25", NVCC_SAFE, "exec", "--", NVCC_SAFE, "-c", "k.cu")
        finally:
            holder.send_signal(signal.SIGKILL)


@pytest.mark.slow
def test_compiles_that_write_to_pipes_do_not_wait_for_each_other(m):
    m.toolkit("12.4", "9.0")
    m.set(build_memory="1G")
    line = "mkfifo a b; nvcc -ptx k.cu -o a & sleep 0.3; nvcc -ptx k.cu -o b & cat b a; wait"
    assert m.under_exec("timeout", "100", "sh", "-c", line).stdout.count(".entry") == 2


@pytest.mark.parametrize("error, expected", [("", ["NVS092"]), ("k.cu(1): error: a typo", [])])
def test_a_memory_kill_in_the_cgroup_does_not_hide_an_error(m, error, expected):
    m.quick_toolkit()
    m.set(gpu_targets="8.6", smoke_mode="off")
    m.mount("--bind", m.root / "home", "/sys/fs/cgroup")
    (m.root / "home/memory").mkdir()
    counters = [m.root / "home/memory.events", m.root / "home/memory/memory.oom_control"]
    count = "echo 'oom 0\noom_kill %d' | tee " + " ".join(map(str, counters)) + " >/dev/null"
    m.succeeds("sh", "-c", count % 0)
    m.spy_on_nvcc(f'case "$*" in *" k.cu"*) sleep 1; {count % 1}; echo "{error}" >&2; exit 1; esac')
    done = m.run("-c", "k.cu")
    assert (done.returncode, codes(done)) == (1, expected)
