"""nvcc's subcommands run side by side, and the result is the one that nvcc gives.

build.threads = 4 makes them overlap however busy this machine is. The log of events shows which way
a call went, so that no test can pass by falling back to nvcc.
"""

import os
import re
import shutil
import signal
import struct

import pytest

import lab
from machine import NVCC_SAFE, codes, wait_until

pytestmark = pytest.mark.slow

TWO_TARGETS = "-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_86,code=[sm_86,compute_86]"
VARIANTS = (
    "-arch=sm_86 -O2 -Xcompiler=-fPIC -MD",
    "-arch=sm_86 -g -G -Xfatbin=-compress=false",  # the cubin names a temporary file
    f"{TWO_TARGETS} -lineinfo -MMD -MP",
    "-arch=sm_86 -rdc=true -g",
    "-arch=sm_86 -rdc=true -dlto",
)
# With this, cicc is sure to start before cudafe++ has written the module id.
SLOW_FOR_CUDAFE = "#ifndef __CUDA_ARCH__\n#include <regex>\n#endif\n"
# Instantiating a template with a local type makes cicc name that type before it sees a public one.
NEEDS_ID_EARLY = """
#include <map>
static bool is_empty() {
    struct Key { bool operator<(Key) const { return false; } };
    static std::map<Key, int> map;
    return map.empty();
}
static __device__ int total;
static __device__ __noinline__ int twice(int x) { return 2 * x; }
namespace { __global__ void apply(int *p) { total += twice(*p); } }
void a_public_function_with_a_long_name(int *p) { apply<<<1, is_empty()>>>(p); }
"""


def use_toolkit(m, version="12.9"):
    if version == "11.8":
        lab.extra("cuda-11.8")
        m.default_gcc(11)
    m.toolkit(version, "8.6")
    m.set(smoke_mode="off", build_threads=4, build_log=m.root / "events")
    shutil.copy(lab.REPOSITORY / "tests/gpu/mixed.cu", m.project)


def subcommands(m):
    """The names of those that the last call ran, in the order in which they ended."""
    log = (m.root / "events").read_text().rpartition("\tstart\tnvcc")[2]
    return re.findall(r"\tsubcommand\t([^\t]*)", log)


def sections(data):
    """The contents of an ELF file's sections, apart from debug information."""
    table, count, names = struct.unpack_from("<Q12xHH", data, 0x28)
    headers = [struct.unpack_from("<II16xQQ", data, table + 64 * i) for i in range(count)]
    found = {}
    for name_at, kind, offset, size in headers:
        name = data[headers[names][2] + name_at :].split(b"\0", 1)[0].decode()
        if "debug" not in name and kind != 8:  # SHT_NOBITS
            found[name] = re.sub(rb"tmpxft_\w{8}", b"", data[offset : offset + size])
    return found


def result(m, done, output="mixed.o"):
    """All that a call leaves behind. The files are removed, for the next call to make anew."""
    files = {}
    for path in (*m.project.glob(output), *m.project.rglob("*.d")):
        data = path.read_bytes()
        files[path.name] = sections(data) if data.startswith(b"\x7fELF") else data.decode()
        path.unlink()
    errors = re.sub(r"/\S*/tmpxft_\w{8}|Compile time = .*", "", done.stderr)
    return done.returncode, done.stdout, errors, files


def assert_same_as_nvcc(m, *words, output="mixed.o", status=0):
    wanted = result(m, m.execute(m.nvcc, *words), output)
    m.set(build_threads=4)
    # With threads, nvcc has one status for every error. The default number adds no such flag.
    if status:
        m.set(build_threads="auto")
    assert result(m, m.run(*words), output) == wanted
    assert wanted[0] == status and (wanted[3] or status) and subcommands(m)
    assert not any((m.root / "tmp").iterdir())


@pytest.mark.parametrize("version", ["11.8", *lab.TOOLKITS])
@pytest.mark.parametrize("flags", VARIANTS)
def test_the_object_is_nvccs(m, version, flags):
    use_toolkit(m, version)
    assert_same_as_nvcc(m, *flags.split(), "-c", "mixed.cu")
    # Debian's 11.8 has a script of its own in front of GCC.
    assert subcommands(m)[-1] == ("host compiler" if version == "11.8" else "assembler")


@pytest.mark.parametrize(
    ("compiler", "flags", "last"),
    [
        (lambda: lab.gxx(9), "-g", "assembler"),
        (lambda: lab.system_program("clang++-14"), "-MD", "host compiler"),
        (lambda: lab.gxx(12), "-Xcompiler=-fstack-usage", "host compiler"),
    ],
    ids=["old-gcc", "clang", "unknown-flag"],
)
def test_other_host_compilers_and_flags(m, compiler, flags, last):
    use_toolkit(m)
    assert_same_as_nvcc(m, "-arch=sm_86", "-ccbin", compiler(), flags, "-c", "mixed.cu")
    assert subcommands(m)[-1] == last


def test_a_script_in_front_of_gcc_may_add_any_flag(m):
    use_toolkit(m)
    wrapper = m.script(str(m.root / "wrapper/g++"), 'exec /usr/bin/g++ $EXTRA "$@"')
    m.builds("-ccbin", wrapper, "-c", "k.cu")
    m.env["EXTRA"] = "--coverage"
    m.builds("-ccbin", wrapper, "-c", "mixed.cu")
    assert subcommands(m)[-1] == "host compiler" and (m.project / "mixed.gcno").exists()


def test_each_source_of_a_call_gets_its_own_random_id(m):
    use_toolkit(m)
    m.write("private.cu", "static __global__ void k() {}\nstatic int x = (k<<<1, 1>>>(), 0);\n")
    m.builds("-rdc=true", "private.cu", "private.cu", "main.cu")
    assert subcommands(m)[-1] == "linker"


def test_a_program_of_several_sources_is_linked(m):
    use_toolkit(m)
    m.write("other.cpp", "int other() { return 1; }\n")
    words = ["-arch=sm_86", "-rdc=true", "mixed.cu", "k.cu", "other.cpp", "-o", "program"]
    # The names of the files that the link makes are in the program's symbols and build id.
    assert_same_as_nvcc(m, *words, "-Xlinker=-s,--build-id=none", output="program")


def test_dependency_files_with_unusual_names(m):
    use_toolkit(m)
    for name in ("a b/c#$:é.h", "system/s.h", "device.h", "host.h", "twice.h"):
        m.write(name, "")
    includes = '#include "a b/c#$:é.h"\n#include <s.h>\n#include "./twice.h"\n#include "twice.h"\n'
    sides = '#ifdef __CUDA_ARCH__\n#include "device.h"\n#else\n#include "host.h"\n#endif\n'
    lines = '#line 1 "first.in"\nauto text = R"(\n# "quoted" 1\n)";\n#line 5 "grammar.y"\n'
    m.write("system/s.h", '#line 1 "system.in"\nint x;\n')
    m.write("a b/m n.cu", f"{includes}{sides}{lines}int main() {{}}\n")
    words = ["-arch=sm_86", "-I.", "-isystem", "system", "-c", "./a b/m n.cu"]
    assert_same_as_nvcc(m, *words, "-MMD", "-MP", "-g", output="m n.o")
    assert_same_as_nvcc(m, *words, "-MD", "-MF", "x y.d", "-MT", "a $b", "-o", "z.o", output="z.o")
    assert_same_as_nvcc(m, *words, "-MD", "-o", "./a b/z.1.o", output="a b/z.1.o")


def test_cmake_compiles_are_overlapped_and_see_a_changed_header(m):
    use_toolkit(m)
    project = "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_library(p src/a.cu)\n"
    m.write("CMakeLists.txt", project)
    m.write("src/a.cu", '#ifdef __CUDA_ARCH__\n#include "a.h"\n#endif\n')
    m.write("src/a.h", "")
    m.succeeds("cmake", "-B", "out", f"-DCMAKE_CUDA_COMPILER={NVCC_SAFE}")
    m.succeeds("cmake", "--build", "out")
    assert "assembler" in subcommands(m)
    m.write("src/a.h", "#error changed\n")
    assert "#error changed" in m.execute("cmake", "--build", "out").stderr


ERRORS = {
    "preprocessor": ("#ifdef __CUDA_ARCH__\n#error no\n#endif\nint x = missing;", 1),
    "cudafe": ("int x = missing;", 2),
    "cicc": ("#if __CUDA_ARCH__ == 860\nint x = missing;\n#endif\nstatic int unused;", 1),
    "ptxas": ('__global__ void k() { int unused; asm("nonsense;"); }', 255),
    "host": ("__global__ void k() { int unused; }\nvoid f(int ignored) {}", 1),
}


@pytest.mark.parametrize("step", ERRORS)
def test_an_error_and_the_warnings_before_it_are_nvccs(m, step):
    use_toolkit(m)
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    source, status = ERRORS[step]
    m.write("mixed.cu", f"{source}\n")
    flags = f"{TWO_TARGETS} -O2 -O3 -Xptxas=-v -Xcompiler=-Werror=unused-parameter -MD -c mixed.cu"
    assert_same_as_nvcc(m, *flags.split(), status=status)


def test_an_error_under_the_builds_own_threads_has_their_status(m):
    use_toolkit(m)
    m.write("mixed.cu", "int x = missing;\n")
    assert_same_as_nvcc(m, "-arch=sm_86", "-t4", "-c", "mixed.cu", status=255)


@pytest.mark.parametrize(
    ("version", "source", "runs"),
    [
        ("12.9", "", 1),
        ("12.4", "", 2),
        ("12.9", "#ifdef __CUDA_ARCH__\nvoid device() {}\n#else\nvoid host() {}\n#endif", 2),
    ],
    ids=["random", "random-without-a-seed", "different-on-each-side"],
)
def test_both_sides_get_one_module_id_even_if_cicc_guesses_wrong(m, version, source, runs):
    use_toolkit(m, version)
    m.write("private.cu", f"{SLOW_FOR_CUDAFE}{source}\nnamespace {{ __global__ void k() {{}} }}\n")
    with (m.project / "private.cu").open("a") as file:
        file.write("static int launch = (k<<<1, 1>>>(), 0);\n")
    m.builds("-arch=sm_86", "-rdc=true", "-Xfatbin=-compress=false", "-c", "private.cu")
    ids = re.findall(rb"_private_cu_\w+", (m.project / "private.o").read_bytes())
    shortest = min(ids, key=len)
    assert subcommands(m).count("cicc compute_86") == runs
    assert len(ids) > 2 and len(shortest) > 13 and all(each.startswith(shortest) for each in ids)


@pytest.mark.parametrize(
    ("flags", "runs"), [("-O2", 1), ("-lineinfo", 2), ("-rdc=true", 2), ("-ewp", 2)]
)
def test_an_id_that_cicc_needs_early_is_corrected(m, flags, runs):
    use_toolkit(m)
    m.write("mixed.cu", SLOW_FOR_CUDAFE + NEEDS_ID_EARLY)
    assert_same_as_nvcc(m, "-arch=sm_86", flags, "-c", "mixed.cu")
    assert subcommands(m).count("cicc compute_86") == runs


def test_ptxas_on_threads_makes_the_same_instructions(m):
    use_toolkit(m, "13.2")
    body = "".join(f"p[{i}] = p[{i + 1}] * p[N] + p[{i + 2}];" for i in range(60))
    kernels = "".join(f"template __global__ void k<{n}>(int *);\n" for n in range(24))
    m.write("many.cu", f"template <int N> __global__ void k(int *p) {{ {body} }}\n{kernels}")
    words = ["-gencode=arch=compute_86,code=sm_86", "-Xfatbin=-compress=false", "-c", "many.cu"]

    def cubin(*command):
        m.succeeds(*command, *words)
        data = (m.project / "many.o").read_bytes()
        return sections(data[data.index(b"\x7fELF", 1) :])

    plain, ours = cubin(m.nvcc), cubin(NVCC_SAFE)
    assert b"-split-compile" in ours[".note.nv.tkinfo"]
    assert [name for name in plain | ours if plain[name] != ours[name]] == [".note.nv.tkinfo"]
    m.env["SOURCE_DATE_EPOCH"] = "1"
    assert cubin(NVCC_SAFE) == plain and not subcommands(m)
    del m.env["SOURCE_DATE_EPOCH"]
    # Threads would change the instructions of relocatable code.
    assert b"-split-compile" not in cubin(NVCC_SAFE, "-rdc=true")[".note.nv.tkinfo"]


def replace_tool(m, root, name, before):
    """Makes a tool of a private toolkit run this shell code first."""
    tool = next(path for path in (root / "nvvm/bin" / name, root / "bin" / name) if path.exists())
    real = tool.rename(tool.with_name(f"real-{name}"))
    m.script(str(tool), f'{before}\nexec {real} "$@"')


def private_toolkit(m, name, before):
    use_toolkit(m)
    replace_tool(m, m.private_toolkit("12.9", "8.6"), name, before)


def threads_choice(m, *words):
    return m.explain(*words)["choices"]["threads"]


def test_a_toolkit_whose_trial_differs_is_left_to_nvcc(m):
    private_toolkit(m, "cicc", 'case "$*" in *--frandom-seed*) set -- -g -O0 "$@";; esac')
    words = ["-arch=sm_86", "-c", "mixed.cu"]
    wanted = result(m, m.execute(m.nvcc, *words))
    assert result(m, m.builds(*words)) == wanted  # beside the trial
    assert result(m, m.builds(*words)) == wanted and not subcommands(m)
    assert "same result both ways" in threads_choice(m)["reason"]


def test_explain_says_which_way_a_call_goes(m):
    use_toolkit(m)
    assert threads_choice(m)["value"] == "overlapped subcommands"
    for flag, reason in (
        ("-keep", "the call has -keep"),
        ("--safe-build-threads=1", "build.threads is 1"),
        ("-Xcompiler=-DHOME=$HOME", "not a simple command"),
    ):
        choice = threads_choice(m, flag, "-c", "k.cu")
        assert choice["value"] == "plain nvcc" and reason in choice["reason"]
    m.spy_on_nvcc()
    assert threads_choice(m)["reason"] == "this nvcc is a script"
    m.set(toolkit_nvcc=m.script(str(m.root / "debian/nvcc"), f'exec {m.nvcc} "$@"'))
    assert threads_choice(m)["value"] == "overlapped subcommands"


@pytest.mark.parametrize("name", ["KILL", "SEGV"])
def test_nvcc_takes_over_after_a_subcommand_has_died(m, name):
    private_toolkit(m, "cicc", f'case "$*" in *--frandom-seed*mixed*) kill -{name} $$;; esac')
    done = m.builds("-c", "mixed.cu")
    assert "cicc compute_86" in subcommands(m) and "ptxas sm_86" not in subcommands(m)
    assert m.images("mixed.o") == {"sm_86", "compute_86"} and not codes(done)


def test_a_signal_ends_every_subcommand_and_leaves_nothing(m):
    private_toolkit(m, "ptxas", 'case "$*" in *mixed*) sleep 100 & echo $! >started; wait;; esac')
    with m.start(NVCC_SAFE, "-c", "mixed.cu") as call:
        wait_until(lambda: (m.project / "started").exists())
        wait_until(lambda: "host compiler" in subcommands(m))  # it did not wait for ptxas
        call.terminate()
        assert call.wait(60) == -signal.SIGTERM
    assert not os.path.exists(f"/proc/{int((m.project / 'started').read_text())}")
    assert not (m.project / "mixed.o").exists() and not any((m.root / "tmp").iterdir())
