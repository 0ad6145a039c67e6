"""The real ccache and sccache get hits, and never return a stale object.

"Inside" means that nvcc-safe runs the cache, and "outside" that the cache runs nvcc-safe.
"""

import json
import os
import re

import pytest

import lab
from machine import KERNEL, message, reported
from recipes import follow

PAGE = "integration.md"
# `nvcc -E` preprocesses for the first target only, so its output does not name this header.
SOURCE = """#if __CUDA_ARCH__ >= 900
#include <late.h>
#endif
"""


def write_old(m, name, text):
    """Writes a file with an old date, because ccache does not trust one from this second."""
    os.utime(m.write(name, text), (0, 1e9))


@pytest.fixture
def ccache(m):
    """Sets up ccache, and returns a function that gives the number of hits so far."""
    m.install()
    m.env.update(CCACHE_DIR=str(m.root / "ccache"), CCACHE_SLOPPINESS="include_file_ctime")
    write_old(m, "k.cu", KERNEL)

    def hits():
        lines = m.succeeds("ccache", "--print-stats").stdout.splitlines()
        return sum(int(line.split()[1]) for line in lines if "cache_hit" in line)

    return hits


@pytest.fixture
def sccache(m):
    """Starts a private sccache server, and returns a function that gives its number of hits."""
    m.install()
    (m.bin / "sccache").symlink_to(lab.part("sccache/bin/sccache"))
    m.env.update(SCCACHE_SERVER_UDS=str(m.root / "socket"), SCCACHE_IDLE_TIMEOUT="120")
    m.env["SCCACHE_DIR"] = str(m.root / "sccache")

    def hits():
        stats = json.loads(m.succeeds("sccache", "--show-stats", "--stats-format=json").stdout)
        return sum(stats["stats"]["cache_hits"]["counts"].values())

    yield hits
    m.execute("sccache", "--stop-server")


def sees_an_edit_for_the_second_target(m, *words):
    """Caches a build for two targets, and tells whether a new error for the second is seen."""
    write_old(m, "k.cu", SOURCE)
    words += ("-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=sm_90")
    words += ("-isystem", "system", "-c", "k.cu", "-o", "k.o")
    write_old(m, "system/late.h", "int thing();\n")
    m.succeeds(*words)
    write_old(m, "system/late.h", "no such thing;\n")
    return "late.h(1): error" in m.execute(*words).stderr


@pytest.mark.slow
def test_ccache_inside_with_spellings_that_it_does_not_know(m, ccache):
    m.toolkit("12.4", "8.0")
    m.set(build_launcher="ccache")
    write_old(m, "k.cu", "int VALUE;\n")
    kept = m.write("k.o", "another's")
    for name in ("first", "second", "first"):
        m.builds("-c", "k.cu", f"-DVALUE={name}", "--output-file=out.o")
        assert name in m.succeeds("nm", "out.o").stdout
    assert (ccache(), kept.read_text()) == (1, "another's")
    for name in ("first", "second"):
        write_old(m, "flags", f"-DVALUE={name}")
        m.builds("-c", "k.cu", "--options-file=flags")
        assert name in m.succeeds("nm", "k.o").stdout


@pytest.mark.slow
def test_ccache_inside(m, ccache):
    m.toolkit("12.4", "8.0")
    follow(m, "build-tools.md", "ccache")
    for _ in range(2):
        assert m.builds("-c", "k.cu").stderr == ""
    assert ccache() == 1 and not list(m.project.glob("*.d"))

    m.set(gpu_targets="9.0")
    m.builds("-c", "k.cu")
    assert m.images("k.o") == {"sm_90", "compute_90"}
    m.env["NVCC_APPEND_FLAGS"] = "-gencode arch=compute_70,code=sm_70"
    m.env["NVCC_PREPEND_FLAGS"] = "-arch=native"
    as_pytorch = ("--generate-dependencies-with-compile", "--dependency-output", "k.o.d")
    for _ in range(2):
        m.builds(*as_pytorch, "-c", "k.cu")
        assert "sm_70" in m.images("k.o") and "k.cu" in (m.project / "k.o.d").read_text()
        (m.project / "k.o.d").unlink()
    assert ccache() == 2


@pytest.mark.slow
def test_the_edit_that_ccache_misses_with_plain_nvcc(m, ccache):
    nvcc = m.toolkit("12.4", "8.0 9.0")
    assert not sees_an_edit_for_the_second_target(m, "ccache", nvcc)
    m.set(build_launcher="ccache")
    assert sees_an_edit_for_the_second_target(m, "nvcc-safe")
    assert sees_an_edit_for_the_second_target(m, "nvcc-safe", "-MMD")


@pytest.mark.slow
def test_ccache_outside(m, ccache):
    m.toolkit("12.4", "8.0")
    call = ("ccache", "nvcc-safe", "-MD", "-c", "k.cu")
    m.succeeds(*call)
    m.set(gpu_targets="9.0")
    for _ in range(2):
        m.succeeds(*call)
    assert ccache() == 1 and "sm_90" in m.images("k.o")

    m.env["CCACHE_DEPEND"] = "1"
    line = message(m.execute(*call), "error", "NVS120").split("run: ")[1]
    m.succeeds("sh", "-c", line)
    m.succeeds(*call)
    follow(m, PAGE, "ccache in front of nvcc-safe")
    m.succeeds(*call)
    assert ccache() == 2
    m.set(gpu_targets="8.6")
    m.succeeds(*call)
    assert "sm_86" in m.images("k.o")
    write_old(m, "c.c", "int x;\n")
    for _ in range(2):
        m.succeeds("ccache", "gcc", "-c", "c.c")
    assert ccache() == 3


@pytest.mark.slow
def test_sccache_inside_and_outside(m, sccache):
    m.toolkit("12.4", "8.0")
    follow(m, "build-tools.md", "sccache")
    m.builds("-c", "k.cu", "-o", "k.o")
    # The call that started the server has removed its temporary directory by now.
    m.builds("-c", "k.cu", "-o", "k.o")
    assert sccache() > 0
    assert sees_an_edit_for_the_second_target(m, "nvcc-safe")

    m.write("nvcc-safe.ini", "")
    for target in ("86", "89"):
        m.set(gpu_targets=target)
        follow(m, PAGE, "sccache in front of nvcc-safe")
        assert m.images("vector_add.o") == {f"sm_{target}", f"compute_{target}"}


@pytest.mark.slow
@pytest.mark.parametrize("cache", ["ccache", "sccache"])
def test_a_build_under_exec_gains_a_cache_even_if_it_clears_its_environment(m, request, cache):
    hits = request.getfixturevalue(cache)
    nvcc = m.toolkit("12.4", "8.0")
    del m.env["LC_ALL"]  # ccache hashes it
    m.write("Makefile", f"k.o: k.cu\n\t$(BEFORE) {nvcc} -c k.cu -o k.o\n")
    m.builds("exec", f"--safe-build-launcher={cache}", "--", "make")
    m.write("nvcc-safe.ini", f"[build]\nlauncher = {cache}\n")
    for before in ("", "env -i"):
        earlier = hits()
        m.under_exec("make", "-B", f"BEFORE={before}")
        assert hits() > earlier


def test_what_a_cache_is_given(m):
    lab.system_program("ccache")
    lab.gxx(12)
    m.quick_toolkit()
    m.set(gpu_targets="8.6", build_launcher="ccache")
    words = " ".join(m.explain("-ccbin=g++-12", "-c", "k.cu")["command"])
    assert words.startswith("/usr/bin/ccache ") and " -ccbin /usr/bin/g++-12 " in words
    for call in ("k.cu", "-c k.cu main.cu", "-c k.cu -odir .", "-c k.cu -keep", "-E k.cu"):
        command = m.explain(*call.split())["command"]
        assert command[0] == str(m.nvcc) and "-MD" not in command
    for call in ("k.cu -MD -MF /dev/null", "k.cu -o /dev/stdout", "-x cu /dev/fd/3 -o k.o"):
        assert m.explain("-c", *call.split())["command"][0] == str(m.nvcc)
    m.set(toolkit_nvcc=m.old_toolkit("10.1", [86]))
    assert "ccache" not in m.explain("-c", "k.cu")["command"][0]


def test_the_fingerprint_changes_with_each_hidden_input_and_nothing_else(m):
    lab.gxx(11)
    m.quick_toolkit()
    m.driver("8.6")
    first = m.builds("--safe-fingerprint")
    m.nvcc.touch()
    assert first.stderr == "" and m.builds("--safe-fingerprint").stdout == first.stdout

    seen = {first.stdout}
    for change in (
        lambda: m.driver("7.5"),
        lambda: m.driver("7.5", cuda="12.0"),
        lambda: m.write("nvcc-safe.ini", "[build]\nrepair = off\n"),
        lambda: m.set(host_compiler="g++-11"),
        lambda: m.set(build_flags=f"-optf {m.write('options', '-DA')}"),
        lambda: m.write("options", "-DB"),
        lambda: m.env.update(NVCC_APPEND_FLAGS="-DC"),
        lambda: m.nvcc.write_text(m.nvcc.read_text() + "# A patch release.\n"),
        lambda: m.set(toolkit_nvcc=m.old_toolkit("11.3", [75])),
    ):
        change()
        fingerprint = m.builds("--safe-fingerprint").stdout
        assert fingerprint not in seen
        seen.add(fingerprint)
    m.refuses("NVS012", "--safe-fingerprint", "--safe-gpu-targets=3.0")


def test_doctor_reports_ccache_until_it_is_configured(m):
    def warns(*flags):
        return "NVS120" in m.run("doctor", *flags).stdout

    m.quick_toolkit()
    assert not warns()
    m.succeeds("ccache", "--set-config", "depend_mode=true")
    assert warns() and not warns("--safe-build-launcher=ccache")
    fix = m.run("doctor").stdout.split("instead, or run ")[1].splitlines()[0]
    assert fix in (lab.REPOSITORY / "docs" / PAGE).read_text()
    m.succeeds("sh", "-c", fix)
    assert not warns()


@pytest.mark.slow
def test_a_host_compiler_that_is_behind_ccache_too_is_still_the_one_that_runs(m):
    m.toolkit("12.4", "8.6")
    m.set(build_launcher="ccache")
    compiler = m.script("cached-g++", f'exec ccache {lab.gxx(11)} "$@"')
    assert m.builds("-ccbin", compiler, "-c", "k.cu").stderr == ""
    assert re.search(rb"GCC: \(.*?\) 11\.", (m.project / "k.o").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize(
    "front",
    [
        "ccache nvcc_wrapper",
        "ccache compile-it",
        "ccache env nvcc",
        "links/nvcc_wrapper",
        "ccache max_size=1G nvcc",
    ],
)
def test_ccache_in_front_of_a_wrapper_stores_nothing_under_the_plain_command(m, ccache, front):
    m.toolkit("13.2", pinned=False)
    for name in ("nvcc_wrapper", "compile-it"):
        m.script(name, 'nvcc "$@"')
    if "=" in front:
        (m.bin / "ccache").symlink_to(lab.part("ccache/bin/ccache"))
    (m.project / "links").mkdir()
    (m.project / "links/nvcc_wrapper").symlink_to(lab.system_program("ccache"))
    words = [*front.split(), "-c", "k.cu", "-o", "k.o"]
    for gpu in ("80", "90", "90"):
        m.set(gpu_targets=gpu, gpu_driver="13.2")
        assert "NVS" not in m.under_exec(*words).stderr
        assert f"sm_{gpu}" in m.images("k.o")
    assert ccache() == 1
    m.succeeds(*words)
    assert "sm_75" in m.images("k.o")


@pytest.mark.slow
def test_what_sccache_cannot_compile_is_compiled_without_it(m, sccache):
    m.toolkit("13.5", "9.0", driver="13.5", pinned=False)
    words = ["-c", "k.cu", "-o", "k.o"]
    done = m.under_exec("sccache", "nvcc", "-gencode=arch=compute_80,code=sm_80", *words)
    assert reported(done, "warnings") == [("NVS027", 1)] and m.images("k.o") == {"sm_80", "sm_90"}
    assert reported(m.under_exec("sccache", "nvcc", *words), "warnings") == [("NVS125", 1)]

    m.write("k.cu", "int typo = nope;\n")
    assert reported(m.under_exec("sccache", "nvcc", *words, status=254), "warnings") == []
