"""`exec --trace` writes the build's timeline, and a slow build is told where its time went."""

import json
import os
import re

import pytest

from machine import KERNEL, NVCC_SAFE, message


def spans(m):
    events = json.loads((m.project / "trace.json").read_text())["traceEvents"]
    return [event for event in events if event["ph"] == "X"]


@pytest.mark.slow
def test_each_compile_has_its_subcommands_its_wait_and_its_peak(m):
    m.toolkit("12.9", "8.6")
    m.set(smoke_mode="off", build_threads=2, build_memory="1M", build_log="log")
    # The first compile goes on only once the second has had to wait for it.
    hold = "touch began; until grep -q start.nvcc.*main.cu log; do sleep 0.05; done; sleep 0.5"
    m.script("gcc", f'case "$*" in *-E*" k.cu "*) {hold};; esac\nexec /usr/bin/gcc "$@"')
    odd = 'é "1".cu'
    m.write(odd, KERNEL)
    m.write("host.cpp", "#include <cuda_runtime.h>\nint x = missing;\n")
    include = m.nvcc.parents[1] / "targets" / f"{os.uname().machine}-linux/include"
    both = "nvcc -c k.cu & until [ -e began ]; do sleep 0.05; done; nvcc -c main.cu; wait"
    line = f"{both}; nvcc -c '{odd}'; g++ -I{include} -c host.cpp"
    assert m.run("exec", "--trace=trace.json", "--", "sh", "-c", line).returncode == 1

    steps = {span["name"]: span for span in spans(m) if span["cat"] != "part"}
    statuses = {name: step["args"]["status"] for name, step in steps.items()}
    assert statuses == {"k.cu": 0, "main.cu": 0, odd: 0, "host.cpp": 1}
    assert steps["k.cu"]["pid"] != steps["main.cu"]["pid"]
    assert all(step["args"]["peak_mib"] > 10 for step in steps.values())

    def parts(step):
        return [
            span["name"]
            for span in spans(m)
            if span["cat"] == "part"
            and span["pid"] == step["pid"]
            and step["ts"] <= span["ts"] <= span["ts"] + span["dur"] <= step["ts"] + step["dur"]
        ]

    assert {"cudafe++", "cicc compute_86", "ptxas sm_86"} <= set(parts(steps["k.cu"]))
    assert "waiting for memory" in parts(steps["main.cu"])
    # A viewer drops spans of one row that overlap without nesting.
    ordered = sorted(spans(m), key=lambda span: (span["pid"], span["tid"], span["ts"], span["dur"]))
    for a, b in zip(ordered, ordered[1:], strict=False):
        assert (a["pid"], a["tid"]) != (b["pid"], b["tid"]) or a["ts"] + a["dur"] <= b["ts"]


def test_a_trace_that_cannot_be_written_stops_the_build_before_it_starts(m):
    done = m.run("exec", "--trace=missing/trace.json", "--", "touch", "ran")
    assert done.returncode == 2 and "give --trace a file" in done.stderr
    assert not (m.project / "ran").exists()


@pytest.mark.slow
def test_the_flag_that_a_serial_build_is_given_makes_it_parallel(m):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    m.quick_toolkit()
    m.set(gpu_targets="8.6", gpu_driver="13.2", smoke_mode="off")
    m.spy_on_nvcc('case "$*" in *k.cu*) sleep $PAUSE;; esac')
    m.write(
        "Makefile",
        f"all: 1 2 3 4 5 6 7 8\n%:\n\t{NVCC_SAFE} -c k.cu -o $@.o\nMakefile: ;\nall: ;\n",
    )
    note = message(m.under_exec("make", "-r", "PAUSE=3"), "note", "NVS184")
    flag = re.search(r"pass (\S+) to make", note)[1]
    m.builds("exec", "--trace=trace.json", "--", "make", "-r", "PAUSE=0.3", flag)
    assert len({span["pid"] for span in spans(m)}) > 1
