"""build.log gets the events of direct calls, and of the calls under `exec`."""

import stat

import pytest

from machine import NVCC_SAFE


def events(m):
    """Each event without its time and its process."""
    rows = [line.split("\t") for line in (m.project / "calls.log").read_text().splitlines()]
    times = [int(row[0]) for row in rows]
    assert times == sorted(times)
    return [row[2:] for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize("front", [[], [NVCC_SAFE, "exec", "--"]], ids=["direct", "exec"])
def test_a_repaired_call_logs_its_runs_its_retry_and_its_message(m, front):
    m.toolkit("13.2", "8.6")
    m.set(build_log="calls.log")
    m.write("old.cu", "int f() { return cudaThreadExit(); }\n")
    assert "NVS151" in m.succeeds(*front, NVCC_SAFE, "-c", "old.cu").stderr
    rows = events(m)
    if front:
        assert rows.pop(0)[:2] == ["start", "exec"] and rows.pop() == ["end", "exec", "0", "-"]
    start, failed, retry, passed, warning, end = (
        row for row in rows if row[0] not in ("wait", "subcommand")
    )
    assert start == ["start", "nvcc", str(m.project), "old.cu", "-c", "old.cu"]
    assert end == ["end", "nvcc", "0", "-"]
    assert failed[0] == "run" and failed[1] != "0" and passed[:2] == ["run", "0"]
    assert retry[:2] == ["retry", "old-api"] and warning[:2] == ["message", "151"]


def test_the_log_is_private_and_has_no_secret_and_no_broken_line(m):
    m.quick_toolkit()
    m.set(gpu_targets="8.6", smoke_mode="off", build_log="calls.log")
    m.builds("-DTOKEN=hunter2", "-DTEXT=a\nb\tc", "-c", "k.cu")
    assert events(m)[0][4:] == ["-DTOKEN=***", "-DTEXT=a?b?c", "-c", "k.cu"]
    assert stat.S_IMODE((m.project / "calls.log").stat().st_mode) == 0o600


def test_a_log_that_cannot_be_written_is_reported_and_stops_nothing(m):
    m.set(build_log="missing/calls.log")
    assert "missing/calls.log" in m.under_exec("true").stderr
