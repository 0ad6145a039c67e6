"""Under exec, a compile waits until there is memory for it.

Most tests put a script in front of nvcc, which logs when each compile starts and ends. A compile
that must overlap with another waits for that one's line, so that few tests depend on timing.
"""

import os
import signal
from itertools import accumulate

import pytest

import lab
from machine import NVCC_SAFE, codes, reported, wait_until

TWO_TARGETS = "-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_86,code=sm_86"
SPY = r"""
logs() { grep -c "^$1" "$STANDIN_LOG"; }
awaits() {
    for _ in $(seq 600); do [ "$(logs "$1")" -ge "${2:-1}" ] && return; sleep 0.05; done
    exit 3
}
holds() { exec /usr/bin/python3 -Sc "import time; x = b'x' * ($1 << 20); time.sleep(60)"; }
name=$(echo "$*" | sed -n 's/.*-o \([a-z]\)\.o.*/\1/p')
if [ "$name" ]; then
    echo "start $name $*" >>"$STANDIN_LOG"
    %s
    echo "end $name" >>"$STANDIN_LOG"
fi
"""


@pytest.fixture
def compiles(m):
    """compiles(BODY) runs this shell code inside each compile of a.o, b.o and so on."""
    m.quick_toolkit()
    m.set(gpu_targets="8.6", gpu_driver="13.2", smoke_mode="off", build_threads=1)
    m.write("Makefile", f"%.o:\n\t$(BEFORE_$*) {NVCC_SAFE} $(FLAGS) -c k.cu -o $@\n")
    return lambda body: m.spy_on_nvcc(SPY % body)


def make(names, *words):
    return ["make", "-rsBj", *(f"{name}.o" for name in names), *words]


def after(line):
    """A make recipe's prefix, which holds its call back until the log has this line."""
    return f'until grep -qs "^{line}" "$$STANDIN_LOG"; do sleep 0.05; done;'


def running(m):
    """How many compiles were running after each start and end."""
    return list(accumulate(1 if "start" in line else -1 for line in m.logged("^(start|end)")))


def fake_available_memory(m, megabytes):
    m.mount("--bind", m.write("meminfo", f"MemAvailable: {megabytes << 10} kB\n"), "/proc/meminfo")


@pytest.mark.parametrize("cache", ["auto", "off"])
def test_compiles_start_at_once_while_memory_is_free_however_large_one_was(m, compiles, cache):
    fake_available_memory(m, 1500)
    m.set(cache_dir=cache)
    large = """/usr/bin/python3 -Sc 'x = b"x" * (600 << 20)'"""
    compiles(f"if [ $name = a ]; then {large}; else awaits start 5; fi")
    m.under_exec(*make("abcde", *(f"BEFORE_{name}={after('end a')}" for name in "bcde")))
    assert max(running(m)) == 4


def test_with_no_memory_to_spare_compiles_run_one_at_a_time(m, compiles):
    fake_available_memory(m, 1)
    compiles("sleep 0.3")
    m.under_exec(*make("abc"))
    assert running(m) == [1, 0] * 3


@pytest.mark.parametrize("prefix", [[NVCC_SAFE, "exec", "--safe-build-memory=off", "--"], []])
def test_nothing_waits_when_it_is_off_or_outside_exec(m, compiles, prefix):
    fake_available_memory(m, 1)
    compiles("awaits start 3")
    m.succeeds(*prefix, *make("abc"))


def test_the_builds_own_threads_count(m, compiles):
    fake_available_memory(m, 800)  # for two threads that have only just started
    compiles('case "$*" in *"-t 2"*) sleep 1;; *) awaits start 2;; esac')
    m.under_exec(*make("ab", f"FLAGS={TWO_TARGETS}"))
    m.log.unlink()
    m.under_exec(*make("cd", f"FLAGS={TWO_TARGETS} -t 2"))
    assert running(m) == [1, 0] * 2


@pytest.mark.slow
def test_hundreds_of_waiting_calls_stay_in_the_queue(m, compiles):
    fake_available_memory(m, 1)
    compiles("sleep 12")  # twice as long as a call waits before it checks on the queue's head
    m.write("Makefile", f"a%:\n\t{NVCC_SAFE} -c k.cu -o a.o\n")
    targets = [f"a{number}" for number in range(250)]
    with m.start(
        NVCC_SAFE, "exec", "--", "make", "-rsj", *targets, start_new_session=True
    ) as build:
        wait_until(lambda: m.logged("^end"))
        os.killpg(build.pid, signal.SIGTERM)
    assert running(m)[:2] == [1, 0]


def test_a_killed_call_frees_its_share(m, compiles):
    m.set(build_memory="300M")
    compiles('[ $name = b ] || { sleep 1; echo killed >>"$STANDIN_LOG"; kill -9 $PPID; }')
    m.under_exec(*make("ab", "-k", f"BEFORE_b={after('start a')}"), status=2)
    assert [line[:7] for line in m.logged("^(killed|start)")] == ["start a", "killed", "start b"]
    assert (m.project / "b.o").exists()


def test_a_suspended_compile_does_not_block_the_others(m, compiles):
    m.set(build_memory="300M")
    compiles("[ $name = b ] || { echo $PPID >suspended; kill -STOP $PPID; }")
    with m.start(NVCC_SAFE, "exec", "--", *make("ab", f"BEFORE_b={after('end a')}")) as build:
        try:
            wait_until(lambda: m.logged("^end b"))
        finally:
            os.kill(int((m.project / "suspended").read_text()), signal.SIGCONT)
        assert build.wait(60) == 0


def test_a_waiting_call_can_be_interrupted(m, compiles):
    lab.system_program("make")
    m.set(build_memory="300M")
    compiles("awaits interrupted")
    waiting = f"timeout 1 {NVCC_SAFE} -c k.cu -o b.o; echo interrupted $? >>$STANDIN_LOG"
    first = "make -s a.o & until grep -qs ^start $STANDIN_LOG; do sleep 0.05; done"
    m.under_exec("sh", "-c", f"{first}; {waiting}; wait")
    assert m.logged("^interrupted") == ["interrupted 124"] and not m.logged("^start b")


def test_a_compile_that_was_killed_runs_again_alone_with_one_thread(m, compiles):
    fake_available_memory(m, 100_000)
    killed = 'awaits "start b"; echo "end a" >>"$STANDIN_LOG"; exit 137'
    compiles(
        f'case "$name $*" in a*"-t 2"*) {killed};; a*) sleep 1;; b*) awaits "end a"; sleep 1;; esac'
    )
    last = 'BEFORE_c=until [ "$$(grep -cs "^start a" "$$STANDIN_LOG")" = 2 ]; do sleep 0.05; done;'
    done = m.under_exec(*make("abc", f"FLAGS={TWO_TARGETS} -t 2", last))
    assert running(m) == [1, 2, 1, 0, 1, 0, 1, 0]
    assert ["-t 2" in line for line in m.logged("^start a")] == [True, False]
    assert reported(done, "warnings") == [("NVS183", 1)]


def test_a_compile_that_is_killed_even_alone_fails_with_the_cause(m, compiles):
    compiles("exit 137")
    done = m.under_exec(*make("a"), status=2)
    assert len(m.logged("^start a")) == 2 and "NVS092" in codes(done)


def test_an_ordinary_error_is_not_run_again(m, compiles):
    compiles("echo 'k.cu(1): error: expected a declaration' >&2; exit 2")
    m.under_exec(*make("a"), status=2)
    assert len(m.logged("^start a")) == 1


def test_the_youngest_compile_gives_way_and_then_waits_for_what_it_needs(m, compiles):
    m.set(build_memory="1500M")
    c_has_gone = "until [ -s c.id ] && ! kill -0 $(cat c.id) 2>/dev/null; do sleep 0.05; done"
    compiles(
        f"""case $name$(logs "start c") in
            b*) awaits "start c"; holds 900 & {c_has_gone}; sleep 1; kill $!;;
            c1) echo $$ >c.id; (holds 900) || {{ echo Killed >&2; exit 137; }};;
        esac"""
    )
    order = [f"BEFORE_b={after('end a')} sleep 1;", f"BEFORE_c={after('start b')}"]
    done = m.under_exec(*make("abc", *order))
    starts_and_ends = [line[:7].strip() for line in m.logged("^(start|end) [bc]")]
    assert starts_and_ends == ["start b", "start c", "end b", "start c", "end c"]
    assert "Killed" not in done.stderr and reported(done, "warnings") == [("NVS183", 1)]


@pytest.mark.slow
def test_real_compiles_fit_in_a_container_that_has_memory_for_only_a_few(m):
    limited = [lab.REPOSITORY / "tests/bench/with-memory-limit", 500]
    if m.execute(*limited, "true").returncode:
        pytest.skip("needs a memory cgroup of its own")
    m.toolkit("12.9", "8.6")
    m.own_cache()  # the trials must fit too
    m.write("Makefile", "%.o:\n\tnvcc -arch=sm_86 -c k.cu -o $@\n")
    # Plain make is not run. The system would count its kills, and the tests that run beside this
    # one would take those for the cause of their own failed compiles.
    one = m.succeeds(lab.system_program("time"), "-f", "%M", *make("a"))
    assert int(one.stderr) >> 10 > 500 / 4
    done = m.succeeds(*limited, NVCC_SAFE, "exec", "--", *make("abcdefgh"))
    assert done.stdout == "oom_kill 0\n" and m.images("h.o") == {"sm_86", "compute_86"}
