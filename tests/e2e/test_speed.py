"""What keeps a call fast, and when it borrows idle cores. scripts/bench.py measures the gain."""

import os
import re

import pytest

import lab
from machine import KERNEL, NVCC_SAFE, wait_until

GIB = 1 << 30


def test_a_warm_compile_starts_only_nvcc_and_opens_no_driver(m):
    m.quick_toolkit()
    m.driver("8.6")
    m.builds("-c", "k.cu")
    m.env["ASAN_OPTIONS"] = "detect_leaks=0"  # leak detection cannot work under a tracer
    m.succeeds(lab.system_program("strace"), "-o", "trace", NVCC_SAFE, "-c", "k.cu")
    trace = (m.project / "trace").read_text()
    assert len(re.findall(r"^(?:v?fork|clone3?)\(", trace, re.M)) == 1
    assert not re.search(r"^open.*(libcuda|libnvidia|/dev/nvidia\w+\")", trace, re.M)


def test_the_smoke_kernel_runs_while_nvcc_does(m):
    m.quick_toolkit()
    m.driver("8.6")
    # The smoke kernel and the compile each wait for the other, so they must overlap.
    wait = 'for _ in $(seq 600); do grep -q "{}" "$STANDIN_LOG" && break; sleep 0.1; done'
    link = f'*/smoke) {wait.format("k.cu")}; grep -q k.cu "$STANDIN_LOG" || exit 1;;'
    own = f'*k.cu) {wait.format("^smoke")}; grep -q ^smoke "$STANDIN_LOG" || exit 1;;'
    m.spy_on_nvcc(f'case "$*" in {link} {own} esac')
    assert m.builds("-c", "k.cu").stderr == ""
    assert "passed" in m.choice("smoke_kernel")


@pytest.fixture
def system(m, tmp_path_factory):
    """Fakes the load and memory that the kernel reports. The number of cores is the real one."""
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    m.toolkit("12.4", "8.6")
    m.set(smoke_mode="off", build_log=m.root / "events")
    # The ledger is in the cache, where other tests' compiles would claim the cores.
    m.env["XDG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "cache-of-one-test-at-a-time")
    for name in ("loadavg", "meminfo"):
        m.mount("--bind", m.write(m.root / name, ""), f"/proc/{name}")
    group = m.root / "cgroup"
    group.mkdir()
    m.mount("--bind", group, "/sys/fs/cgroup")

    def tell(running=1, free=64 * GIB, quota=2, limit=None, used=0, cached=0):
        (m.root / "loadavg").write_text(f"9.00 9.00 9.00 {running}/500 1234\n")
        (m.root / "meminfo").write_text(f"MemFree: 1 kB\nMemAvailable: {free >> 10} kB\n")
        files = {
            "cpu.max": f"{quota * 100000} 100000",
            "memory.max": limit or "max",
            "memory.current": used,
            "memory.stat": f"anon 1\ninactive_file {cached}",
            "cpu/cpu.cfs_quota_us": quota * 100000,
            "cpu/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": limit or (1 << 63) - 4096,
            "memory/memory.usage_in_bytes": used,
            "memory/memory.stat": f"rss 1\ntotal_inactive_file {cached}",
        }
        for name, value in files.items():
            m.write(group / name, f"{value}\n")

    tell()
    return tell


def threads(m, from_subcommand=0):
    """The most subcommands that the last call ran at once."""
    log = (m.root / "events").read_text().rpartition("\tstart\tnvcc")[2]
    found = re.findall(r"^(\d+)\t\d+\tsubcommand\t[^\t]*\t(\d+)", log, re.M)
    spans = [(int(end) - int(taken), int(end)) for end, taken in found[from_subcommand:]]
    middles = [(start + end) / 2 for start, end in spans if end - start > 20]
    return max((sum(start < at < end for start, end in spans) for at in middles), default=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("state", "wanted"),
    [
        ({}, 2),
        ({"running": 9999}, 1),
        ({"quota": 1}, 1),
        ({"free": GIB}, 1),
        ({"limit": 8 * GIB, "used": 7 * GIB}, 1),
        ({"limit": 8 * GIB, "used": 7 * GIB, "cached": 6 * GIB}, 2),
    ],
)
def test_threads_stay_within_idle_cores_and_memory(m, system, state, wanted):
    m.explain()  # runs the trial
    system(**state)
    m.builds("-c", "k.cu")
    assert threads(m) == wanted


def held_compile(m, name):
    """Starts a compile whose two runs of the preprocessor wait until the file `go` exists."""
    hold = f"echo {name} >>$STANDIN_LOG; until [ -e go ]; do sleep 0.05; done"
    m.script("gcc", f'case "$*" in *-E*held.cu*) {hold};; esac\nexec /usr/bin/gcc "$@"')
    m.write("held.cu", KERNEL)
    return m.start(NVCC_SAFE, "-c", "held.cu", "-o", f"{name}.o")


@pytest.mark.slow
def test_calls_that_run_together_do_not_borrow_the_same_core(m, system):
    with held_compile(m, "first") as first:
        wait_until(lambda: len(m.logged("first")) == 2)
        m.builds("-c", "k.cu")
        assert threads(m) == 1
        m.write("go", "")
        assert first.wait(60) == 0


@pytest.mark.slow
def test_a_compile_takes_a_core_that_falls_idle_and_gives_it_up_when_memory_runs_out(m, system):
    system(running=9999)
    with held_compile(m, "only") as call:
        wait_until(lambda: m.logged("only"))
        system()
        wait_until(lambda: len(m.logged("only")) == 2)
        system(free=GIB // 64)
        wait_until(lambda: "subcommand\tpreprocessor" in (m.root / "events").read_text())
        system()
        m.write("go", "")
        assert call.wait(60) == 0
    assert len(m.logged("only")) == 3 and m.images("only.o") == {"sm_86", "compute_86"}
    assert threads(m, from_subcommand=3) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mark", "rival", "wanted"), [("+", "", 2), ("+", "rival", 1), ("", "", 1)]
)
def test_threads_take_makes_tokens_and_give_them_back(m, system, mark, rival, wanted):
    m.write(
        "Makefile",
        f"all: {rival} k.o\nrival:\n\tuntil [ -e k.o ]; do sleep 0.1; done\n"
        f"k.o:\n\t{mark}{NVCC_SAFE} -c k.cu\n",
    )
    assert m.succeeds("make", "-j2").stderr == ""  # make counts its tokens at the end
    assert threads(m) == wanted


@pytest.mark.slow
def test_the_fifo_of_a_newer_make(m, system):
    os.mkfifo(m.root / "jobs")
    m.env["MAKEFLAGS"] = f" -j2 --jobserver-auth=fifo:{m.root}/jobs"
    with open(m.root / "jobs", "r+b", buffering=0) as jobs:
        m.builds("-c", "k.cu")
        assert threads(m) == 1
        jobs.write(b"x")
        m.builds("-c", "k.cu")
        os.set_blocking(jobs.fileno(), False)
        assert (threads(m), jobs.read(9)) == (2, b"x")
