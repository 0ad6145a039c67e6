"""`exec` sees every nvcc call of a command, and leaves everything else as it is."""

import os
import signal
import sys
from pathlib import Path

import pytest

import lab
from machine import NVCC_SAFE, codes, message, reported, wait_until

# CUDA 13 has no sm_35, so this compiles only if nvcc-safe sees it. PTX is quick to make.
STALE = ["-arch=sm_35", "-ptx", "k.cu"]
STALE_LINE = " ".join(STALE)
NO_CALL = "nvcc-safe: No nvcc call was seen.\n"
FAILED_ELSEWHERE = (
    "nvcc-safe: The command failed outside the steps that nvcc-safe saw, so the cause is in its "
    f"own output.\n{NO_CALL}"
)

STARTER = """#define _GNU_SOURCE
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
    char *nvcc = words[1], *line = words[2], *bare[] = {"PATH=/usr/bin:/bin", NULL};
    char *all[] = {"nvcc", "-arch=sm_35", "-ptx", "k.cu", NULL};
    pid_t child;
    int status = 1;
    %s;
    return wait(&status) < 0 || status != 0;
}
"""
WAYS_TO_START = {
    "execv": "execv(nvcc, all)",
    "execve": "execve(nvcc, all, bare)",
    "execvp": 'execvp("nvcc", all)',
    "execvpe": 'execvpe("nvcc", all, bare)',
    "execl": "execl(nvcc, all[0], all[1], all[2], all[3], NULL)",
    "execlp": 'execlp("nvcc", all[0], all[1], all[2], all[3], NULL)',
    "execle": "execle(nvcc, all[0], all[1], all[2], all[3], NULL, bare)",
    "vfork": "if (vfork() == 0) { execve(nvcc, all, bare); _exit(1); }",
    "posix_spawn": "posix_spawn(&child, nvcc, NULL, NULL, all, bare)",
    "posix_spawnp": 'posix_spawnp(&child, "nvcc", NULL, NULL, all, bare)',
    "system": "clearenv(); putenv(bare[0]); return system(line) != 0",
    "popen": 'clearenv(); putenv(bare[0]); return pclose(popen(line, "r")) != 0',
}


@pytest.fixture
def nvcc(m):
    return m.toolkit("13.2", "9.0", pinned=False, any_release=True)


def assert_repaired_once(m, done):
    assert done.report["nvcc_calls"] == 1
    assert reported(done, "warnings") == [("NVS026", 1)]
    assert ".target sm_90" in (m.project / "k.ptx").read_text()


def leftovers(m):
    return os.listdir(m.env["TMPDIR"])


# Each call is seen once.


@pytest.mark.parametrize(
    "line",
    [
        "nvcc {flags}",
        "{nvcc} {flags}",
        "cd {nvcc.parent} && ./nvcc -arch=sm_35 -ptx $OLDPWD/k.cu -o $OLDPWD/k.ptx",
        "env -i PATH=/usr/bin:/bin {nvcc} {flags}",
        "env -i sh -c 'PATH=/usr/bin:/bin {nvcc} {flags}'",
        "LD_PRELOAD=libm.so.6 timeout 100 nvcc {flags}",
        "perl -e 'system(qw(nvcc {flags})) == 0 or die'",
        "{python} -c 'import subprocess as s; s.run(\"nvcc {flags}\".split(), check=True)'",
        "{safe} {flags}",
        "{safe} exec -- {safe} exec -- nvcc {flags}",
    ],
)
def test_a_call_is_seen_however_nvcc_is_found(m, nvcc, line):
    line = line.format(nvcc=nvcc, flags=STALE_LINE, python=sys.executable, safe=NVCC_SAFE)
    done = m.under_exec("sh", "-c", line)
    assert_repaired_once(m, done)
    assert codes(done) == ["NVS026"]
    assert leftovers(m) == []


@pytest.mark.parametrize("way", WAYS_TO_START)
def test_a_call_is_seen_from_each_function_that_starts_a_program(m, nvcc, way):
    m.write("starter.c", STARTER % WAYS_TO_START[way])
    m.succeeds("cc", "starter.c", "-o", "starter")
    assert_repaired_once(m, m.under_exec("./starter", nvcc, f"{nvcc} {STALE_LINE}"))


@pytest.mark.parametrize("compiler", ["cc -static", "musl-gcc", "cc -fsanitize=address"])
def test_a_call_is_seen_from_a_static_musl_or_sanitized_program(m, nvcc, compiler):
    name, *flags = compiler.split()
    m.write("starter.c", STARTER % WAYS_TO_START["execv"])
    m.succeeds(lab.system_program(name), *flags, "starter.c", "-o", "starter")
    done = m.under_exec("./starter", nvcc, "")
    assert_repaired_once(m, done)
    assert "preload" not in done.stderr


@pytest.mark.parametrize("name", ["nvcc_wrapper", "nvcc"])
def test_a_wrapper_script_runs_once_and_its_flags_are_repaired(m, nvcc, name):
    script = m.script(str(m.root / name), f'echo ran >>"$STANDIN_LOG"\n{nvcc} -arch=sm_35 "$@"')
    assert_repaired_once(m, m.under_exec(script, "-ptx", "k.cu"))
    assert m.logged("ran") == ["ran"]


@pytest.mark.slow
@pytest.mark.parametrize("route", ["ccache nvcc", "ccache {nvcc}", "links/nvcc"])
def test_ccache_hits_but_never_returns_an_object_for_other_targets(m, nvcc, route):
    (m.project / "links").mkdir()
    (m.project / "links/nvcc").symlink_to(lab.system_program("ccache"))
    m.env["CCACHE_DIR"] = str(m.root / "ccache")
    m.env["CCACHE_SLOPPINESS"] = "include_file_ctime,include_file_mtime"
    for targets, sm in (("9.0", "90"), ("8.6", "86"), ("9.0", "90")):
        m.set(gpu_targets=targets)
        done = m.under_exec(*route.format(nvcc=nvcc).split(), "-c", "k.cu", "-o", "k.o")
        assert (done.report["nvcc_calls"], m.images("k.o")) == (1, {f"sm_{sm}", f"compute_{sm}"})
    assert "direct_cache_hit\t1\n" in m.succeeds("ccache", "--print-stats").stdout


# Everything else is untouched.


def test_the_streams_arguments_and_status_are_the_commands(m):
    script = 'cat; printf "[%s]" "$0" "$@"; echo e >&2; exit 7'
    words = ("sh", "-c", script, "zero", "a b", "", "--safe-x", "$HOME", "--report=x")
    done = m.under_exec(*words, input="in\n", status=7)
    assert (done.stdout, done.stderr) == (
        "in\n[zero][a b][][--safe-x][$HOME][--report=x]",
        f"e\n{FAILED_ELSEWHERE}",
    )
    assert (done.report["command"], done.report["status"]) == (list(words), 7)


def test_only_the_documented_variables_change(m, nvcc):
    m.env.update(CUDA_HOME=str(lab.nvcc("12.4").parents[1]), ASAN_OPTIONS="detect_leaks=0")
    inside = dict(line.split("=", 1) for line in m.under_exec("env").stdout.splitlines())
    changed = {name for name in {*inside, *m.env} if inside.get(name) != m.env.get(name)}
    assert changed == {"LD_PRELOAD", "ASAN_OPTIONS", "UNDER_NVCC_SAFE"}
    assert inside["ASAN_OPTIONS"].endswith(":detect_leaks=0")


def test_the_umask_ignored_signals_and_open_files_are_inherited(m):
    show = "umask; grep -E '^Sig(Ign|Blk)' /proc/self/status; ls /proc/self/fd; cat <&7"
    outer = 'umask 027; trap "" HUP PIPE; exec 7<k.cu; exec "$@"'
    plain = m.succeeds("sh", "-c", outer, "sh", "sh", "-c", show)
    ours = m.succeeds("sh", "-c", outer, "sh", NVCC_SAFE, "exec", "--", "sh", "-c", show)
    assert ours.stdout == plain.stdout


def test_the_jobserver_of_an_outer_make_reaches_the_command(m):
    # Each job waits for the other, so this ends only if both run at once.
    m.write(
        "inner.mk",
        "all: a b\na b:\n\ttouch $@.on; until [ -e a.on -a -e b.on ]; do sleep .1; done\n",
    )
    m.write("Makefile", f"all:\n\t+{NVCC_SAFE} exec -- timeout 60 $(MAKE) -f inner.mk\n")
    assert "jobserver" not in m.succeeds("make", "-j2").stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGSEGV])
def test_a_signal_that_ends_the_command_ends_exec(m, number):
    done = m.under_exec("sh", "-c", f"ulimit -c 0; kill -{number} $$", status=-number)
    assert (done.report["status"], leftovers(m)) == (128 + number, [])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1])
def test_a_signal_to_exec_reaches_the_command_which_may_handle_it(m, number):
    script = f"trap 'exit 5' {number}; touch started; while :; do sleep .05; done"
    with m.start(NVCC_SAFE, "exec", "--", "sh", "-c", script) as child:
        wait_until((m.project / "started").exists)
        child.send_signal(number)
        assert (child.wait(60), child.stderr.read()) == (5, FAILED_ELSEWHERE)
    assert leftovers(m) == []


def test_a_shell_has_job_control_and_shows_messages_at_once(m, nvcc):
    words = ["exec", "--", "bash", "--norc"]
    environment = {**m.env, "PS1": "ready> ", "TERM": "dumb"}
    pexpect = lab.python_module("pexpect")
    shell = pexpect.spawn(str(NVCC_SAFE), words, cwd=m.project, env=environment, timeout=120)
    shell.expect("ready> ")
    shell.sendline(f"nvcc {STALE_LINE}")
    shell.expect("warning NVS026")
    shell.sendline("sh -c 'echo go$((1+1)); exec sleep 100'")
    shell.expect("go2")
    shell.sendcontrol("z")
    shell.expect("Stopped")
    shell.sendcontrol("c")
    shell.expect("ready> ")
    shell.sendline("kill -9 %1; wait; exit 3; exit 3")
    shell.expect("1 nvcc call was seen")
    shell.expect(pexpect.EOF)
    assert shell.wait() == 3


def test_a_background_process_outlives_the_build_and_can_still_start_programs(m):
    # It waits with a builtin, because a program that starts just as exec ends may get a warning.
    os.mkfifo(m.project / "ended")
    waits = "read line <ended; env >environment; touch finished"
    m.under_exec("sh", "-c", f"({waits}) >/dev/null 2>errors &")
    (m.project / "ended").write_text("\n")
    wait_until((m.project / "finished").exists)
    assert "LD_PRELOAD" not in (m.project / "environment").read_text()
    assert (m.project / "errors").read_text() == ""


# Bad input, and a machine that makes things difficult.


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("no-such-tool", 127, "no-such-tool: command not found"),
        ("./missing", 127, "./missing: command not found"),
        ("make -j4", 127, "as a word of its own"),
        ("./k.cu", 126, "Permission denied"),
        ("/tmp", 126, "cannot run /tmp"),
        ("./orphan", 126, "interpreter"),
    ],
)
def test_a_command_that_cannot_start_gets_the_shells_status(m, command, status, cause):
    m.write("orphan", "#!/no/such/shell\n").chmod(0o755)
    assert cause in message(m.under_exec(command, status=status), "error", "NVS140")


def test_a_script_with_no_first_line_runs_as_it_does_in_a_shell(m):
    m.write("build.sh", 'echo "built $1"\n').chmod(0o755)
    assert m.under_exec("./build.sh", "it").stdout == "built it\n"


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("NVS009", []),
        ("NVS009", ["--reprot=x", "--", "touch", "ran"]),
        ("NVS005", ["--safe-gpu-targets=fast", "--", "touch", "ran"]),
        ("NVS091", ["--report=missing/report.json", "--", "touch", "ran"]),
    ],
)
def test_bad_arguments_are_refused_before_the_command_runs(m, code, arguments):
    m.refuses(code, "exec", *arguments, status=2)
    assert not (m.project / "ran").exists()


def test_the_command_runs_on_a_machine_with_no_toolkit(m):
    m.hide_system_places()
    done = m.under_exec("echo", "ran")
    assert (done.stdout, codes(done)) == ("ran\n", ["NVS010"])


@pytest.mark.parametrize("temp", ["noexec", "with space", "with:colon"])
def test_a_temporary_directory_that_cannot_hold_the_library_is_passed_over(m, nvcc, temp):
    m.env["TMPDIR"] = str(m.root / temp)
    (m.root / temp).mkdir()
    if temp == "noexec":
        m.mount("-t", "tmpfs", "-o", "noexec", "tmpfs", m.root / temp)
    assert_repaired_once(m, m.under_exec(nvcc, *STALE))


def test_concurrent_builds_keep_their_settings_and_summaries_apart(m, nvcc):
    both_started = "touch $0.on; until [ -e 80.on -a -e 90.on ]; do sleep .05; done"
    script = f"{both_started}; env -i PATH=$PATH nvcc {STALE_LINE} -o $0.ptx"
    children = {
        sm: m.start(NVCC_SAFE, "exec", f"--safe-gpu-targets={sm}", "--", "sh", "-c", script, sm)
        for sm in ("80", "90")
    }
    for sm, child in children.items():
        with child:
            assert "1 nvcc call was seen" in child.communicate(timeout=300)[1]
        assert f".target sm_{sm}" in (m.project / f"{sm}.ptx").read_text()


def test_the_next_exec_sweeps_what_a_killed_one_left(m):
    script = "echo $$ >pid.part; mv pid.part pid; exec sleep 100"
    with m.start(NVCC_SAFE, "exec", "--", "sh", "-c", script, start_new_session=True) as child:
        wait_until((m.project / "pid").exists)
        os.killpg(child.pid, signal.SIGKILL)
    assert leftovers(m)
    m.under_exec("true")
    assert leftovers(m) == []


# Settings.


def test_the_profile_holds_in_other_directories_and_in_a_cleared_environment(m):
    nvcc = m.toolkit("13.2", pinned=False)
    m.write("nvcc-safe.ini", "[gpu]\ntargets = 8.6\n")
    m.write("inner/nvcc-safe.ini", "[gpu]\ntargets = 8.9\n")
    (m.root / "tmp/nvcc-safe.ini").write_text("[gpu]\ntargets = 7.5\n")
    for directory, sm in (("/", 86), (m.root / "tmp", 86), ("inner", 89)):
        call = (nvcc, "-ptx", m.project / "k.cu", "-o", m.project / "k.ptx")
        m.under_exec("env", "-i", "-C", directory, *call)
        assert f".target sm_{sm}" in (m.project / "k.ptx").read_text()


def test_a_relative_path_in_a_setting_is_relative_to_where_exec_started(m):
    m.toolkit("13.2", pinned=False)
    m.write("node.ini", "[gpu]\ntargets = 8.6\n")
    m.env.update(NVCC_SAFE_PROFILE="node.ini", NVCC_SAFE_CACHE_DIR="./facts")
    (m.project / "out").mkdir()
    m.under_exec("sh", "-c", "cd out && nvcc -ptx ../k.cu")
    assert os.listdir(m.project / "out") == ["k.ptx"]
    assert ".target sm_86" in (m.project / "out/k.ptx").read_text()


# The summary.


def test_a_hidden_warning_is_shown_once_with_its_count(m, nvcc):
    script = f"for n in 1 2 3; do nvcc {STALE_LINE} -o $n.ptx & done >/dev/null 2>&1; wait"
    done = m.under_exec("sh", "-c", script)
    assert "(3 times)" in message(done, "warning", "NVS026")
    assert done.stderr.startswith("nvcc-safe: 3 nvcc calls were seen.\n")
    assert reported(done, "warnings") == [("NVS026", 3)]


def test_a_build_with_nothing_to_report_gets_one_line(m, nvcc):
    m.set(build_silence="NVS026")
    done = m.under_exec("nvcc", *STALE)
    assert done.stderr == "nvcc-safe: 1 nvcc call was seen.\n"


def test_the_summary_repeats_an_ordinary_compile_error(m, nvcc):
    m.write("typo.cu", "__global__ void k() { nope; }\n")
    done = m.under_exec("sh", "-c", "nvcc -ptx typo.cu || exit 2", status=2)
    assert 'has no known cause:\n  typo.cu(1): error: identifier "nope"' in done.stderr


@pytest.mark.slow
def test_a_failed_build_runs_once_and_gets_causes_then_warnings_then_outputs(m, nvcc):
    m.write("bad.cu", "__global__ void k() {\n#if __CUDA_ARCH__ > 800\nnope;\n#endif\n}\n")
    script = f"""echo ran >>"$STANDIN_LOG"; exec >/dev/null 2>&1
        nvcc -ptx bad.cu; nvcc -arch=sm_120 main.cu; nvcc {STALE_LINE}; exit 2"""
    done = m.under_exec("sh", "-c", script, status=2)
    assert "nvcc-safe: 3 nvcc calls were seen, and 1 failed.\n" in done.stderr
    assert codes(done) == ["NVS097", "NVS028", "NVS026", "NVS061"]
    assert (reported(done, "outputs"), reported(done, "causes")) == (
        [("NVS061", 1)],
        [("NVS097", 1)],
    )
    assert m.logged("ran") == ["ran"]


def test_a_refusal_is_reported_even_if_the_build_goes_on_without_cuda(m, nvcc):
    m.set(gpu_targets="6.1")
    done = m.under_exec("sh", "-c", "nvcc -c k.cu 2>/dev/null || echo CPU only")
    assert done.stdout == "CPU only\n"
    message(done, "error", "NVS012")


def test_every_member_of_the_report_is_documented(m, nvcc):
    report = m.under_exec("nvcc", *STALE).report
    page = Path(lab.REPOSITORY, "docs/json.md").read_text()
    members = {*report, *report["warnings"][0]}
    assert [name for name in members if f"`{name}`" not in page.replace("[]`", "`")] == []
    assert report["toolkit"] is None
