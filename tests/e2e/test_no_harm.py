"""nvcc-safe treats streams, status, the terminal, the jobserver and signals as plain nvcc does."""

import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

from machine import NVCC_SAFE, wait_until, without_our_messages

WARNS = "__global__ void k() { int unused; }\n"


def same_as_plain(m, *arguments):
    plain, ours = m.execute(m.nvcc, *arguments), m.run(*arguments)
    assert (ours.returncode, ours.stdout) == (plain.returncode, plain.stdout)
    assert without_our_messages(ours.stderr) == plain.stderr
    return ours


def is_alive(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


@pytest.mark.parametrize(
    "arguments",
    ["", "--version", "--help", "--list-gpu-code", "-vV", "--no-such-option k.cu", "gone.xyz",
     "-c k.cu -o", "-optf gone k.cu", "-c gone.cpp", "-std=c++99 -c k.cu", "-arch=sm_1 -c k.cu"],
)  # fmt: skip
def test_queries_and_calls_meant_to_fail(m, arguments):
    m.toolkit("12.4", "8.6", any_release=True)
    assert "nvcc-safe" not in same_as_plain(m, *arguments.split()).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", ["-M k.cu", "-E -arch=sm_86 k.cu", "-c warns.cu", "-c host.c"]
)
def test_output_and_diagnostics(m, arguments):
    m.toolkit("12.4", "8.6", any_release=True)
    m.write("warns.cu", WARNS)
    m.write("host.c", "#warning from the host\nint *p = (void *)0;\n")
    same_as_plain(m, *arguments.split())


@pytest.mark.slow
@pytest.mark.parametrize("home", ["unset", "missing", "read-only"])
def test_with_no_gpu_and_no_usable_home(m, home):
    m.toolkit("13.2")
    m.own_cache()
    m.set(gpu_fallback="7.5")
    m.write("warns.cu", WARNS)
    if home == "read-only":
        m.mount("-t", "tmpfs", "-o", "ro", "none", m.env["HOME"])
    elif home == "missing":
        m.env["HOME"] = str(m.root / "nobody")
    else:
        del m.env["HOME"]
    assert "unused" in same_as_plain(m, "-c", "warns.cu").stderr
    assert not (m.root / "nobody").exists()


def test_a_bad_flag_variable_fails_the_call_but_leaves_the_cache_valid(m):
    m.toolkit("12.4", "8.6")
    m.own_cache()
    m.env["NVCC_APPEND_FLAGS"] = "-arch=sm_1"
    assert same_as_plain(m, "--version").returncode != 0
    assert m.choice("toolkit", "--version").startswith("CUDA 12.4")


def test_an_options_file_that_is_a_pipe_is_left_for_nvcc(m):
    m.toolkit("12.4", "8.6", any_release=True)
    done = m.builds("--dryrun", "-optf", "/dev/stdin", input="-arch=sm_80 -c k.cu")
    assert "sm_80" in done.stderr and "sm_86" not in done.stderr


@pytest.fixture
def job(m):
    """Returns a function that makes the user's compile run a shell script in place of nvcc."""

    def install(body):
        m.quick_toolkit()
        m.set(gpu_targets="8.6")
        m.spy_on_nvcc(f'case " $* " in *" k.cu "*) {body};; esac')

    return install


def test_arguments_arrive_byte_for_byte_and_argv0_is_the_real_path(m, job):
    job('printf "[%s]" "$0" "$@"; exit')
    (m.root / "link").symlink_to(m.root / "spy/nvcc")
    m.set(toolkit_nvcc=m.root / "link")
    words = ["-arch=sm_86", "k.cu", "", "a b", "$(x) `y` \"'\\", "*", "--unknown=\n"]
    done = m.builds(*words[:3], "--safe-smoke-mode=off", *words[3:])
    assert done.stdout == "".join(f"[{word}]" for word in [m.root / "spy/nvcc", *words])


@pytest.mark.parametrize("flags", [[], ["-arch=sm_86"]])
def test_stdin_streams_and_status(m, job, flags):
    job("cat; echo oops >&2; exit 42")
    done = m.run(*flags, "k.cu", input="text")
    assert (done.returncode, done.stdout, done.stderr) == (42, "text", "oops\n")


def test_lines_keep_their_order_when_the_streams_are_one(m, job):
    job("echo 1; echo 2 >&2; echo 3; exit")
    assert m.builds("k.cu", stderr=subprocess.STDOUT).stdout == "1\n2\n3\n"


def test_the_environment_changes_only_in_temp(m, job):
    job("env; exit")
    m.env["ODD"] = "a=b c"
    seen = dict(line.split("=", 1) for line in m.builds("k.cu").stdout.splitlines())
    changed = {name for name in m.env if seen[name] != m.env[name]} | (seen.keys() - m.env.keys())
    assert changed - {"PWD", "SHLVL", "_", "OLDPWD"} == {"TMPDIR", "TMP", "TEMP"}


@pytest.mark.slow
def test_colours_reach_a_terminal(m):
    def on_terminal(*words):
        ours, theirs = pty.openpty()
        m.execute(*words, stderr=theirs)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            return terminal.read(65536)

    nvcc = m.toolkit("12.4", "8.6", any_release=True)
    m.env["TERM"] = "xterm"
    m.write("host.cpp", "#warning in colour\n")
    plain = on_terminal(nvcc, "-c", "host.cpp")
    assert b"\033[" in plain
    assert on_terminal(NVCC_SAFE, "-c", "host.cpp") == plain


def test_makes_jobserver_reaches_nvcc_and_no_descriptor_of_ours_does(m, job):
    job("ls /proc/$$/fd; echo $MAKEFLAGS; exit")
    m.write("Makefile", "all:\n\t+@$(NVCC) k.cu\n")
    plain = m.succeeds("make", "-s", "-j2", f"NVCC={m.root}/spy/nvcc").stdout
    ours = m.succeeds("make", "-s", "-j2", f"NVCC={NVCC_SAFE}").stdout
    assert "--jobserver" in ours
    assert ours.split("NVCC=")[0] == plain.split("NVCC=")[0]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_nvcc_and_the_temp_goes(m, job, number):
    job('touch "$TMPDIR/tmpxft_left"; echo "pid $$" >>"$STANDIN_LOG"; exec sleep 600')
    with m.start(NVCC_SAFE, "k.cu") as child:
        wait_until(lambda: m.logged("^pid"))
        child.send_signal(number)
        assert child.wait(120) == -number
    assert len(m.logged("^pid")) == 1
    assert not is_alive(m.logged("^pid")[0].split()[1])
    assert os.listdir(m.env["TMPDIR"]) == []


def test_killing_us_outright_kills_nvcc(m, job):
    job('echo "pid $$" >>"$STANDIN_LOG"; exec sleep 600')
    with m.start(NVCC_SAFE, "k.cu") as child:
        wait_until(lambda: m.logged("^pid"))
        child.kill()
    wait_until(lambda: not is_alive(m.logged("^pid")[0].split()[1]))


def test_a_signal_during_a_trial_stops_it_and_is_not_taken_for_a_result(m):
    m.quick_toolkit()
    hang = m.write("hang", "")
    sleep = 'sleep 600 & echo "pid $!" >>"$STANDIN_LOG"; wait'
    m.spy_on_nvcc(f'case "$*" in *smoke.cu*) [ -e {hang} ] && {{ {sleep}; }};; esac')
    with m.start(NVCC_SAFE, "-c", "k.cu") as child:
        wait_until(lambda: m.logged("^pid"))
        child.terminate()
        assert child.wait(120) == -signal.SIGTERM
    wait_until(lambda: not is_alive(m.logged("^pid")[0].split()[1]))
    assert os.listdir(m.env["TMPDIR"]) == []
    hang.unlink()
    assert m.explain()["choices"]["host_compiler"]["reason"] == "it passes the trial compile"


def test_death_by_a_signal_is_passed_on(m, job):
    job("kill -SEGV $$")
    assert m.run("k.cu").returncode == -signal.SIGSEGV


def test_an_ignored_signal_stays_ignored(m, job):
    job("kill -HUP $PPID $$; echo alive; exit")
    assert m.succeeds("nohup", NVCC_SAFE, "k.cu").stdout == "alive\n"


def test_closed_streams(m, job):
    job("touch built; exit")
    m.succeeds("sh", "-c", '"$0" k.cu <&- >&- 2>&-', NVCC_SAFE)
    assert (m.project / "built").exists()


def test_a_daemon_that_nvcc_leaves_behind_does_not_hold_us(m, job):
    job('sleep 600 >/dev/null & echo "pid $!" >>"$STANDIN_LOG"; exit')
    m.builds("k.cu")
    daemon = int(m.logged("^pid")[0].split()[1])
    assert is_alive(daemon)
    os.kill(daemon, signal.SIGKILL)


def test_an_nvcc_that_answers_no_probe_is_run_as_written(m):
    m.script("nvcc", 'echo "got $*"')
    assert m.builds("-c", "k.cu").stdout == "got -c k.cu\n"


def test_an_nvcc_that_cannot_start(m):
    m.set(toolkit_nvcc=m.write("nvcc", "no program"))
    (m.project / "nvcc").chmod(0o755)
    assert "Exec format error" in m.refuses("NVS016", "-c", "k.cu")
