"""A failed compile is retried only for a known cause, and the user sees only one attempt."""

import os
import signal
import subprocess

import pytest

import lab
from machine import CALLER, KERNEL, NVCC_SAFE, OLD_SHUFFLE, codes, message, wait_until

pytestmark = pytest.mark.slow

TYPO = "__global__ void bad(int *p) { *p = nope; }\n"
OWN_ATOMIC = """#ifdef __CUDA_ARCH__
__device__ double atomicAdd(double *p, double v) { return *p += v; }
#endif
__global__ void k(double *p) { atomicAdd(p, 1.0); }
"""
ARCH_ERROR = "int marker;\n#if __CUDA_ARCH__ >= 700\n#error too new\n#endif\n"
ARCH_ASSERT = "#ifdef __CUDA_ARCH__\nstatic_assert(__CUDA_ARCH__ < 700);\n#endif\n"
IN_GPU_BRANCH = "__global__ void k(int *p) {\n#if __CUDA_ARCH__ >= 800\n*p = nope;\n#endif\n}\n"


@pytest.fixture(autouse=True)
def toolkit(m):
    m.toolkit("12.4", "8.6")
    m.write("old.cu", OLD_SHUFFLE)
    m.write("bad.cu", TYPO)


@pytest.mark.parametrize("source", [OLD_SHUFFLE, OWN_ATOMIC, ARCH_ERROR, ARCH_ASSERT])
def test_a_known_cause_is_built_from_the_default_arch(m, source):
    done = m.builds("-x", "cu", "-c", "-", "-o", "old.o", input=source)
    assert codes(done) == ["NVS023"] and ": error" not in done.stderr
    assert m.images("old.o") == {"sm_86", "compute_52"}


def test_the_warning_names_each_file_that_gets_the_default_arch(m):
    assert "all of k.cu and old.cu" in message(
        m.builds("-c", "k.cu", "old.cu"), "warning", "NVS023"
    )


def test_strict_refuses_the_default_arch(m):
    m.refuses("NVS023", "--safe-build-repair=strict", "-c", "old.cu")
    assert not (m.project / "old.o").exists()


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (IN_GPU_BRANCH, []),
        (IN_GPU_BRANCH.replace("nope", "__shfl_down(*p, 1)"), []),
        (OLD_SHUFFLE + IN_GPU_BRANCH, []),
        ("__global__ void __launch_bounds__(1024, 2) k() {}\n", ["-Xptxas=-Werror"]),
    ],
)
def test_an_error_in_the_gpus_own_code_is_shown(m, source, flags):
    m.write("t.cu", source)
    done = m.run(*flags, "-c", "t.cu")
    assert done.returncode != 0 and "sm_86" in message(done, "note", "NVS097")


@pytest.mark.parametrize("source", ["cat old.cpp | {} /dev/stdin", "{} <(cat old.cpp)"])
def test_an_input_that_is_a_pipe_is_not_read_again(m, source):
    m.write("old.cpp", "#if __CUDA_ARCH_LIST__ > 700\n#error\n#endif\n")
    done = m.execute("bash", "-c", source.format(f"{NVCC_SAFE} -x c++ -c -o old.o"))
    assert done.returncode != 0 and not (m.project / "old.o").exists()


def test_stdout_dependencies_and_times_come_from_one_attempt(m):
    m.write("new.cu", ARCH_ERROR)
    assert m.builds("-E", "new.cu").stdout.count("int marker;") == 1
    m.write("times.csv", "earlier\n")
    done = m.builds("-MMD", "-MF", "/dev/stdout", "-time", "times.csv", "-c", "old.cu")
    assert done.stdout.count("old.o :") == 1
    times = (m.project / "times.csv").read_text()
    assert times.startswith("earlier\nold.cu") and times.count(", cudafe++ ,") == 1


def test_a_failed_call_leaves_the_files_of_its_last_attempt(m):
    assert m.run("-cubin", "k.cu", "bad.cu").returncode != 0
    assert m.images("k.cubin") == {"sm_86"}
    m.write("new.cu", "#if __CUDA_ARCH__ < 700\nint x = nope;\n#endif\n")
    assert m.run("-cubin", "new.cu", "main.cu", "old.cu").returncode != 0
    assert sorted(path.name for path in m.project.glob("*.cubin")) == ["k.cubin"]


def test_an_object_can_go_to_a_stdout_that_is_a_file(m):
    m.succeeds("sh", "-c", f"{NVCC_SAFE} -c old.cu -o /dev/stdout >old.o")
    assert m.images("old.o") == {"sm_86", "compute_52"}


@pytest.mark.parametrize("place", [[], ["-odir", "a b"], ["-o", "a b/p.o"]])
def test_a_program_runs_once_and_sees_the_users_temp(m, place):
    main = 'int main(int, char **v) { printf("%s %s\\n", v[2], getenv("TMPDIR")); return 3; }\n'
    m.write("three.cu", f"#include <cstdio>\n{OLD_SHUFFLE}{main}")
    (m.project / "a b").mkdir()
    done = m.run("--run", *place, "three.cu", "--run-args", "x,y")
    assert (done.returncode, done.stdout) == (3, f"y {m.env['TMPDIR']}\n")


def test_old_code_links_with_new_under_lto(m):
    m.write("caller.cu", CALLER)
    m.write("old.cu", "__device__ int next(int x) { return __shfl_down(x, 1); }\n")
    assert codes(m.builds("-dc", "-dlto", "old.cu")) == ["NVS023"]
    m.builds("-dc", "-dlto", "caller.cu")
    m.builds("-dlto", "old.o", "caller.o")
    assert "machine code" in m.builds("check", "--strict", "a.out").stdout


@pytest.mark.parametrize("version", ["13.0", "13.2"])
def test_ptx_for_a_new_gpu_goes_into_a_pipe_and_may_call_optix(m, version):
    m.set(gpu_targets="9.0", toolkit_nvcc=lab.nvcc(version))
    call = 'asm("call (%0), _optix_get_launch_index_x, ();" : "=r"(*p));'
    m.write("ray.cu", f"__global__ void ray(unsigned *p) {{ {call} }}\n")
    done = m.builds("-ptx", "ray.cu", "-o", "/dev/stdout")
    assert done.stderr == "" and done.stdout.startswith("//") and ".target sm_90" in done.stdout


def test_plain_cxx_keeps_a_compiler_that_is_too_new_for_cuda(m):
    m.default_gcc(14)
    m.write("new.cpp", "struct S { int f(this S) { return 0; } };\n")
    assert m.builds("-Xcompiler=-std=c++23", "-c", "new.cpp").stderr == ""


@pytest.mark.parametrize("limit", ["ulimit -f 200;", "PTXAS_FLAGS=--bad", "ulimit -n 12;"])
def test_a_transient_trial_failure_is_not_cached(m, limit):
    m.default_gcc(16)
    m.own_cache()
    done = m.execute("sh", "-c", f"{limit} {NVCC_SAFE} -c k.cu")
    assert "install" not in done.stderr
    assert m.choice("host_compiler") == "/usr/bin/g++-12 (GCC 12.2)"


def test_a_compiler_script_that_changes_its_target_is_noticed(m):
    m.own_cache()
    choice = m.write(m.root / "choice", str(lab.gxx(12)))
    for name in ("gcc", "g++"):
        m.script(name, f'exec "$(cat {choice})" "$@"')
    m.builds("-c", "k.cu")
    choice.write_text(str(lab.gxx(16)))
    assert m.builds("-c", "k.cu").stderr == ""


def test_an_nvcc_script_that_changes_its_target_is_noticed(m):
    m.own_cache()
    choice = m.write(m.root / "choice", str(lab.nvcc("13.2")))
    m.set(toolkit_nvcc=m.script(str(m.root / "nvcc"), f'exec "$(cat {choice})" "$@"'))
    m.set(gpu_targets="6.1")
    m.refuses("NVS012", "-c", "k.cu")
    choice.write_text(str(lab.nvcc("12.4")))
    m.builds("-c", "k.cu")
    choice.write_text(str(lab.nvcc("13.2")))
    m.refuses("NVS012", "-c", "k.cu")


@pytest.fixture
def flood(m):
    """An nvcc whose -E prints 150 MB."""
    m.spy_on_nvcc('case "$*" in *-E*k.cu) exec head -c 150000000 /dev/zero;; esac')
    m.builds("-c", "main.cu")


def test_a_large_output_is_not_kept_in_memory(m, flood):
    line = f"{lab.system_program('time')} -f %M -o peak {NVCC_SAFE} -E k.cu | wc -c"
    assert m.succeeds("sh", "-c", line).stdout == "150000000\n"
    assert int((m.project / "peak").read_text()) < 75_000


def test_a_stdout_that_fails_is_reported_and_a_closed_pipe_is_not(m):
    with open("/dev/full", "w") as full:
        done = m.run("-E", "k.cu", stdout=full)
    assert done.returncode == 1 and "No space" in message(done, "error", "NVS091")
    assert m.execute("sh", "-c", f"{NVCC_SAFE} -E k.cu | head -1").stderr == ""


@pytest.mark.parametrize("source, number", [("k.cu", signal.SIGTERM), ("main.cu", signal.SIGINT)])
def test_a_signal_ends_a_call_whose_stdout_is_blocked(m, flood, source, number):
    with m.start(NVCC_SAFE, "-E", source, stderr=subprocess.DEVNULL) as child:
        child.stdout.read(1)
        child.send_signal(number)
        wait_until(lambda: child.poll() is not None)
    assert child.returncode == -number and os.listdir(m.env["TMPDIR"]) == []


@pytest.mark.parametrize("flag", ["-g", "-Xcompiler=-O1,-g3", "-fsanitize=address"])
def test_no_random_name_enters_an_object(m, flag):
    m.write("k.cu", KERNEL + "int global[9];\n")
    m.builds(flag, "-c", "k.cu")
    assert f"{m.env['TMPDIR']}/nvcc-safe-".encode() not in (m.project / "k.o").read_bytes()


def test_the_steps_of_a_dry_run_can_be_replayed(m):
    steps = m.builds("--dryrun", "-c", "k.cu").stderr.replace("#$ ", "").splitlines()
    path = next(step for step in steps if step.startswith("PATH="))
    commands = [step for step in steps if "tmpxft" in step and not step.startswith("rm ")]
    m.succeeds("sh", "-ec", "\n".join([path, *commands]))
    assert "sm_86" in m.images("k.o")


@pytest.mark.parametrize("name", ["t.cu", "t.cpp"])
def test_a_definition_that_nvcc_splits_is_protected_once_it_fails(m, name):
    m.write(name, "#include <utility>\nPAIR x;\n")
    assert codes(m.builds("-DPAIR=std::pair<one,two>", "-c", "k.cu")) == []
    assert codes(m.builds("-DPAIR=std::pair<int,int>", "-c", name)) == ["NVS036"]
