#!/usr/bin/env python3
"""Measures each row of docs/figures.md and its baseline in one run: bench.py [ROW...]

It needs a build, an nvcc, cc, make and an idle machine. A row that needs something else which is
missing says so. The rows `environment` and `wheel` check the paths in BENCH_ENVIRONMENT and
BENCH_WHEEL, which should be a virtual environment with a CUDA build of PyTorch, and its wheel.
"""

import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
SOURCES = REPOSITORY / "tests/bench"
SAFE = str(Path(os.environ.get("BUILD", REPOSITORY / "build")).resolve() / "nvcc-safe")
NVCC = shutil.which("nvcc") or "nvcc"
CORES = len(os.sched_getaffinity(0))
SMALL = ["-c", str(REPOSITORY / "kernels/vector_add.cu"), "-o", "small.o"]
THREE_TARGETS = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (75, 80, 90)]

Command = Sequence[str]


class MissingRequirement(Exception):
    """Raised when a row needs something that this machine does not have."""


def tool(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise MissingRequirement(name)
    return path


def need_gpu() -> None:
    if "NVS020" in subprocess.run([SAFE, "explain"], capture_output=True, text=True).stderr:
        raise MissingRequirement("a GPU")


def seconds(command: Command) -> float:
    start = time.perf_counter()
    status = os.waitpid(os.posix_spawnp(command[0], list(command), os.environ), 0)[1]
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start


def medians(commands: Sequence[Command], rounds: int) -> list[float]:
    """Runs the commands in turn, so that a change in the machine's load affects them equally."""
    times = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def megabytes(command: Command) -> float:
    seconds([tool("time"), "-f", "%M", "-o", "peak", *command])
    return int(Path("peak").read_text()) / 1024


def idle_nvcc() -> str:
    """Builds an nvcc that does nothing, and puts a real object where its output would be."""
    seconds(["cc", "-O2", f'-DREAL="{NVCC}"', str(SOURCES / "idle_nvcc.c"), "-o", "nvcc"])
    seconds([NVCC, *THREE_TARGETS, *SMALL])
    os.environ.update(NVCC_SAFE_TOOLKIT_NVCC=os.path.abspath("nvcc"), NVCC_SAFE_GPU_TARGETS="8.0")
    return os.path.abspath("nvcc")


def make(compiler: Command, source: str, count: int) -> Command:
    """Returns a make -j command for all cores. Its recipes have +, so they see the jobserver."""
    objects = " ".join(f"{number}.o" for number in range(count))
    Path("Makefile").write_text(f"all: {objects}\n%.o:\n\t+$(NVCC) -c $S -o $@\n")
    return ["make", "-rsB", f"-j{CORES}", f"NVCC={' '.join(compiler)}", f"S={source}"]


def compiling_megabytes() -> float:
    """Returns the total memory of the processes that run in the working directory."""
    pages = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "cwd") == os.getcwd():
                pages += int((process / "statm").read_text().split()[1])
        except (OSError, IndexError):
            continue
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def seconds_and_peak(command: Command) -> tuple[float, float]:
    done, samples = threading.Event(), [0.0]

    def sample() -> None:
        while not done.wait(0.1):
            samples.append(compiling_megabytes())

    threading.Thread(target=sample, daemon=True).start()
    taken = seconds(command)
    done.set()
    return taken, max(samples)


def warm() -> str:
    ccache, nvcc = tool("ccache"), idle_nvcc()
    os.environ["CCACHE_DISABLE"] = "1"
    rest = ["-O3", "-std=c++17", "-Xcompiler", "-fPIC", *SMALL]
    rest += [f"{('-DOPTION_', '-Iinclude/')[n % 2]}{n}" for n in range(44 - len(rest))]
    one, three = ["-arch=sm_80", *rest], [*THREE_TARGETS, *rest[:-2]]
    # The baseline is the least work that any wrapper with a temporary directory must do.
    seconds(["cc", "-O2", str(SOURCES / "bare_wrapper.c"), "-o", "bare"])
    seconds([SAFE, *one])
    callers = ([nvcc], [ccache, nvcc], ["./bare", nvcc], [SAFE])
    direct, *others = medians([*([*each, *one] for each in callers), [SAFE, *three]], 2000)
    rival, bare, ours, ours_for_three = [(each - direct) * 1e3 for each in others]
    return (
        f"adds {ours:.2f} ms ({ours / rival:.2f} of ccache's {rival:.2f} ms); for three targets "
        f"{ours_for_three:.2f} ms ({ours_for_three / rival:.2f}); a bare wrapper {bare:.2f} ms; "
        f"peak {megabytes([SAFE, *three]):.1f} MB"
    )


def arguments() -> str:
    idle_nvcc()
    results = []
    for count in (0, 10_000, 100_000):
        kinds = ("-DOPTION_{}", "-Iinclude/{}", "object{}.o", "-Wno-warning-{}", "-lpart{}")
        Path("flags").write_text("\n".join(kinds[n % 5].format(n) for n in range(count)))
        command = [SAFE, "-arch=sm_35", "-optf", "flags", *SMALL[1:]]
        quiet = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", *command]
        seconds(quiet)
        results.append((medians([quiet], 5)[0], megabytes(quiet)))
    (base_time, base_peak), *rest = results
    (few, few_peak), (many, many_peak) = [(t - base_time, peak - base_peak) for t, peak in rest]
    return (
        f"10,000 add {few * 1e3:.0f} ms and {few_peak:.0f} MB; "
        f"100,000 add {many * 1e3:.0f} ms and {many_peak:.0f} MB"
    )


def pytorch_flags() -> list[str]:
    if not importlib.util.find_spec("torch"):
        raise MissingRequirement("PyTorch")
    script = "from torch.utils.cpp_extension import include_paths as p; print(*p(), sep='\\n')"
    listing = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    paths = [*listing.stdout.splitlines(), sysconfig.get_path("include")]
    return ["-std=c++20", "-w", "--expt-relaxed-constexpr", *(f"-I{path}" for path in paths)]


def files() -> str:
    """Compiles one file at a time, for one target."""
    os.environ["NVCC_SAFE_GPU_TARGETS"] = "9.0"
    seconds([SAFE, *SMALL])
    sources = {
        "small": ([SMALL[1]], 9),
        "Thrust": ([str(SOURCES / "algorithms.cu")], 1),
        "PyTorch": ([*pytorch_flags(), str(SOURCES / "extension/add_bias.cu")], 1),
        "many kernels": ([str(SOURCES / "many_kernels.cu")], 1),
    }
    gains, parts = [], []
    for name, (words, rounds) in sources.items():
        commands = [[each, "-O3", "-arch=sm_90", "-c", *words] for each in (NVCC, SAFE)]
        rival, ours = medians(commands, rounds)
        gains.append(rival / ours)
        parts.append(f"{name} {ours:.2f} s; plain nvcc {rival:.2f} s; {gains[-1]:.2f}")
    mean = statistics.geometric_mean(gains)
    return "\n  ".join([f"{mean:.2f} times as fast, as a geometric mean", *parts])


def pip_install(archs: str, *options: str) -> str:
    """Each side gets its own copy of the sources, and its own place to install them."""
    pytorch_flags()
    os.environ.update(NVCC_SAFE_GPU_TARGETS="9.0", TORCH_CUDA_ARCH_LIST=archs)
    seconds([SAFE, *SMALL])
    times = []
    fronts: dict[str, Command] = {"plain": [], "safe": [SAFE, "exec", *options, "--"]}
    for name, front in fronts.items():
        shutil.copytree(SOURCES / "extension", name)
        seconds([sys.executable, "-m", "venv", "--without-pip", f"{name}-venv"])
        packages = next(Path(f"{name}-venv").glob("lib/*/site-packages"))
        (packages / "outer.pth").write_text("\n".join(sys.path[1:]))
        pip = [f"{name}-venv/bin/python", "-m", "pip", "-q", "--disable-pip-version-check"]
        times.append(seconds([*front, *pip, "install", "--no-build-isolation", f"./{name}"]))
    rival, ours = times
    return f"{ours:.1f} s; plain pip {rival:.1f} s; {rival / ours:.2f} times as fast"


def extension() -> str:
    return pip_install("9.0")


def only() -> str:
    return pip_install("7.5;8.0;8.6;8.9;9.0;10.0;12.0", "--only-my-gpu")


def typo() -> str:
    """Measures how long an error takes to appear, with no targets named and with three named."""
    source = (SOURCES / "algorithms.cu").read_text()
    Path("typo.cu").write_text(source + "__global__ void typo(int *p) { *p = misspelt; }\n")
    os.environ["NVCC_SAFE_GPU_TARGETS"] = "9.0"
    seconds([SAFE, *SMALL])
    failing = ["sh", "-c", '! "$@" -c typo.cu 2>/dev/null', "sh"]
    commands = [[NVCC, "-arch=sm_90"], [SAFE], [NVCC, *THREE_TARGETS], [SAFE, *THREE_TARGETS]]
    rival, ours, rival_3, ours_3 = medians([[*failing, *each] for each in commands], 3)
    return (
        f"{ours:.2f} s; plain nvcc {rival:.2f} s; {ours / rival:.2f} times as long. For three "
        f"targets {ours_3:.2f} s; plain nvcc {rival_3:.2f} s; {ours_3 / rival_3:.2f} times as long"
    )


def compare_builds(plain: Command, safe: Command) -> str:
    """Runs each twice, in an order that cancels a steady drift of the machine's speed."""
    runs = [seconds_and_peak(build) for build in (plain, safe, safe, plain)]
    (rival, rival_peak), (ours, peak) = [
        (statistics.mean(taken for taken, _ in pair), max(most for _, most in pair))
        for pair in ((runs[0], runs[3]), (runs[1], runs[2]))
    ]
    return (
        f"{ours:.1f} s and {peak:.0f} MB; plain {rival:.1f} s and {rival_peak:.0f} MB; "
        f"{ours / rival:.3f} times as long, and {peak / rival_peak:.3f} times the memory"
    )


def saturated() -> str:
    seconds([SAFE, *SMALL])
    command = f"{NVCC} {' '.join(THREE_TARGETS)} -MD -MF $out.d -c $in -o $out"
    edges = "".join(f"build {number}.o: nvcc {SMALL[1]}\n" for number in range(6 * CORES))
    Path("build.ninja").write_text(f"rule nvcc\n  command = {command}\n{edges}")
    build = ["sh", "-c", f"rm -f [0-9]*.o; {tool('ninja')} >/dev/null"]
    return compare_builds(build, [SAFE, "exec", "--", *build])


def unequal() -> str:
    """One large file among small ones. The cap is a quarter above what plain make needs."""
    os.environ["NVCC_SAFE_GPU_TARGETS"] = "9.0"
    seconds([SAFE, *SMALL])
    build = [*make([NVCC, "-arch=sm_90"], SMALL[1], 4 * CORES), "-j"]
    with Path("Makefile").open("a") as rules:
        rules.write(f"1.o: override S = {SOURCES / 'reduce.cu'}\n")
    cap = f"--safe-build-memory={1.25 * seconds_and_peak(build)[1]:.0f}M"
    return compare_builds(build, [SAFE, "exec", cap, "--", *build])


def first() -> str:
    need_gpu()
    forget = ["rm", "-rf", os.environ["NVCC_SAFE_CACHE_DIR"]]
    _, cold, again = medians([forget, [SAFE, *SMALL], [SAFE, *SMALL]], 3)
    crowd = [*make([SAFE], SMALL[1], 64), "-j64"]
    _, cold_crowd, warm_crowd = medians([forget, crowd, crowd], 1)
    return (
        f"adds {cold - again:.2f} s to a small compile of {again:.2f} s; "
        f"adds {cold_crowd - warm_crowd:.2f} s to 64 at once, which take {warm_crowd:.1f} s"
    )


def tight() -> str:
    """The limit is 4.5 times the peak of one file. Each build prints its count of kills."""
    limited = str(SOURCES / "with-memory-limit")
    if subprocess.run([limited, "100", "true"], capture_output=True, check=False).returncode:
        raise MissingRequirement("a memory cgroup")
    os.environ["NVCC_SAFE_GPU_TARGETS"] = "9.0"
    seconds([SAFE, *SMALL])
    compiler, source = [NVCC, "-arch=sm_90"], str(SOURCES / "reduce.cu")
    build, each = [*make(compiler, source, 16), "-j16"], megabytes([*compiler, "-c", source])
    limit = [limited, f"{4.5 * each:.0f}"]
    tuned = sorted({min(CORES, 4), 4})
    by_hand = [seconds_and_peak([*limit, *build, f"-j{jobs}"])[0] for jobs in tuned]
    ours, peak = seconds_and_peak([*limit, SAFE, "exec", "--", *build])
    rivals = ", ".join(f"-j{jobs} {each:.1f} s" for jobs, each in zip(tuned, by_hand, strict=True))
    return (
        f"{ours:.1f} s and {peak:.0f} MB of {limit[1]}; plain make {rivals}; "
        f"{ours / min(by_hand):.2f} times as long as the best"
    )


def edit() -> str:
    """Each round changes the device code, so that its load test is not answered from the cache."""
    need_gpu()
    source = (REPOSITORY / "kernels/vector_add.cu").read_text()
    times = []
    for number in range(12):
        Path("edited.cu").write_text(f"{source}__global__ void k(int *p) {{ *p = {number}; }}\n")
        times.append([seconds([*each, "edited.cu"]) for each in ([NVCC, "-arch=sm_90"], [SAFE])])
    rival, ours = (statistics.median(column) for column in zip(*times[1:], strict=True))
    return f"{ours:.2f} s; plain nvcc {rival:.2f} s; {ours / rival:.2f} times as long"


def configure() -> str:
    need_gpu()
    Path("CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\n")
    recipe = f"{tool('cmake')} -B trees/$@ -DCMAKE_CUDA_COMPILER=$(NVCC) >/dev/null"
    Path("Makefile").write_text(f"all: $(shell seq 16)\n$(shell seq 16):\n\t{recipe}\n")
    forget = ["rm", "-rf", "trees", os.environ["NVCC_SAFE_CACHE_DIR"]]
    plain, safe = (["make", "-rsj", f"NVCC={each}"] for each in (NVCC, SAFE))
    _, rival, _, ours = medians([forget, plain, forget, safe], 3)
    return f"{ours:.1f} s; plain nvcc {rival:.1f} s; {ours - rival:.1f} s more"


def tiny_files(count: int, suffix: str, first_line: str = "") -> str:
    objects = [f"f{n}.o" for n in range(count)]
    for name in objects:
        text = f"{first_line}\nint {name[:-2]}(void) {{ return 1; }}\n"
        Path(name).with_suffix(suffix).write_text(text)
    Path("Makefile").write_text(f"all.so: {' '.join(objects)}\n\t$(CC) -shared $^ -o $@\n")
    build = ["make", "-s", "-B", f"-j{CORES}"]
    rival, ours = medians([build, [SAFE, "exec", "--", *build]], 5)
    return f"{ours:.2f} s under exec; plain make {rival:.2f} s; {ours / rival:.3f} times as long"


def plain_c() -> str:
    """Measures what exec costs a build that has no CUDA in it, and starts many processes."""
    return tiny_files(2000, ".c")


def host_cxx() -> str:
    """Measures what exec costs the smallest host compiles that go through nvcc-safe."""
    os.environ["CPPFLAGS"] = f"-I{Path(NVCC).resolve().parents[1]}/include"
    return tiny_files(200, ".cpp", "#include <cuda_runtime.h>")


def check_command(variable: str) -> Command:
    """Checks the path in this variable for two GPUs. Status 1 is a verdict, and no failure."""
    if not os.path.isabs(os.environ.get(variable, "")):
        raise MissingRequirement(f"an absolute path in {variable}")
    check = [SAFE, "check", "--safe-gpu-targets=6.1,12.0", os.environ[variable]]
    return ["sh", "-c", '"$@" >/dev/null 2>&1 || [ $? = 1 ]', "sh", *check]


def environment() -> str:
    check = check_command("BENCH_ENVIRONMENT")
    seconds(check)
    return f"{medians([check], 5)[0]:.2f} s and {megabytes(check):.0f} MB"


def wheel() -> str:
    check = check_command("BENCH_WHEEL")
    unzip = [tool("unzip"), "-q", os.environ["BENCH_WHEEL"], "-d", "unzipped"]
    peak = megabytes(check)
    rival, _, ours = medians([unzip, ["rm", "-r", "unzipped"], check], 3)
    return f"{ours:.1f} s and {peak:.0f} MB; unzip {rival:.1f} s; {ours / rival:.2f} times as long"


ROWS: dict[str, Callable[[], str]] = {
    row.__name__: row
    for row in (
        warm,
        arguments,
        plain_c,
        host_cxx,
        typo,
        first,
        files,
        extension,
        saturated,
        only,
        tight,
        unequal,
        edit,
        configure,
        environment,
        wheel,
    )
}


def main() -> None:
    names = sys.argv[1:] or list(ROWS)
    if not set(names) <= set(ROWS):
        sys.exit(f"{__doc__}The rows: {' '.join(ROWS)}")
    variables = dict(os.environ)
    for name in names:
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            os.environ.clear()
            os.environ.update(variables, NVCC_SAFE_CACHE_DIR=f"{directory}/cache")
            try:
                print(f"{name}: {ROWS[name]()}", flush=True)
            except MissingRequirement as lacking:
                print(f"{name}: skipped, for want of {lacking}", flush=True)


if __name__ == "__main__":
    main()
