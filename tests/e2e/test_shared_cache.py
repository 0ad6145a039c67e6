"""Two machines share objects through the real ccache and a Redis server on the loopback interface.

Each machine can read the other's files, as with home directories on a file server. So a path that
leaks from one to the other gives a wrong hit here, and not only a miss.
"""

import shutil
import socket
import subprocess
from pathlib import Path

import pytest

import lab
from machine import KERNEL, Machine, codes, link_or_copy, wait_until
from recipes import blocks

pytestmark = pytest.mark.slow

RECIPE = ("integration.md", "One cache for a team")
OLD_CALL = "#include <cuda_runtime_api.h>\nint wait() { return cudaThreadSynchronize(); }\n"


@pytest.fixture
def redis(tmp_path):
    """Starts a server of the test's own, and returns its address as ccache takes it."""
    # Debian's redis-server is a link to this program, which acts by the name that it is given.
    program = lab.system_program("redis-check-rdb")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    log = tmp_path / "redis.log"
    log.touch()
    words = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen([*words, "--logfile", log], executable=program, cwd=tmp_path) as server:
        try:
            wait_until(lambda: "Ready to accept" in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            # On a busy machine, ccache's default of 100 ms would turn a hit into a miss.
            yield f"redis://127.0.0.1:{port}|connect-timeout=10000"
        finally:
            server.kill()


@pytest.fixture
def team(tmp_path_factory, redis):
    """Two machines that are set up as the recipe says, and have no directory in common."""
    machines = []
    for checkout, place, language in (("app", "own", "C"), ("src/team/fork", "x/y", "C.UTF-8")):
        root = tmp_path_factory.mktemp("machine")
        m = Machine(root, root / "home" / place / "cache")
        m.project = root / "home" / checkout
        m.project.mkdir(parents=True)
        (root / "home" / place / "cache").mkdir(parents=True)
        m.install()
        m.env.update(XDG_DATA_HOME=str(root / "home" / place / "data"), LC_ALL=language)
        m.env.update(CCACHE_DIR=str(root / "home" / place / "ccache"), TEAM_CACHE=redis)
        m.succeeds("sh", "-ec", blocks(*RECIPE)[0][1])
        m.set(gpu_targets="8.6", gpu_driver="13.2")
        machines.append(m)
    return machines


def install_toolkit(m, original):
    """Puts a toolkit in the machine's data directory, with an nvcc that has a date of its own."""
    root = Path(m.env["XDG_DATA_HOME"]) / "cuda"
    root.parent.mkdir(exist_ok=True)
    shutil.copytree(original, root, symlinks=True, copy_function=link_or_copy)
    make_own(root / "bin/nvcc")
    m.set(toolkit_nvcc=root / "bin/nvcc")
    return root


def make_own(path):
    """Replaces a hard link into the lab with a copy, which may be edited."""
    assert lab.LAB not in path.parent.resolve().parents
    contents, mode = path.read_bytes(), path.stat().st_mode
    path.unlink()
    path.write_bytes(contents)
    path.chmod(mode)


def append(path, text):
    assert path.stat().st_nlink == 1
    with path.open("a") as file:
        file.write(text)


def counted(m, *words, **options):
    """Runs a command. The result's `cache` has its numbers of remote hits and of misses."""
    m.succeeds("ccache", "--zero-stats", "--clear")
    done = m.succeeds(*words, **options)
    stats = dict(line.split() for line in m.succeeds("ccache", "--print-stats").stdout.splitlines())
    done.cache = (int(stats["direct_cache_hit"]), int(stats["cache_miss"]))
    return done


def compiles(m, *arguments):
    return counted(m, "nvcc-safe", "--safe-build-launcher=ccache", "-c", *arguments)


HIT, MISS = (1, 0), (0, 1)


def assert_lists_own_files(m, other, path, directory=None):
    """Asserts that a dependency file names only lasting files, and none of the other machine's."""
    listed = (m.project / path).read_text().replace("\\\n", "").split(":", 1)[1].split()
    files = [((directory or m.project) / name).resolve() for name in listed]
    assert [file for file in files if not file.exists() or other.root in file.parents] == []
    assert any(Path(m.env["XDG_DATA_HOME"]) in file.parents for file in files)
    assert not any(Path(m.env["XDG_CACHE_HOME"]) in file.parents for file in files)


def test_a_file_that_needs_the_overlay_is_shared_until_a_header_or_a_tool_differs(team):
    one, two = team
    for m in team:
        toolkit = install_toolkit(m, lab.nvcc("12.9").parents[1])
        include = toolkit / "targets/x86_64-linux/include"
        copied, direct = include / "crt/common_functions.h", include / "cuComplex.h"
        for path in (copied, direct, toolkit / "bin/fatbinary"):
            make_own(path)
        append(direct, "#warning from the toolkit\n")
        m.glibc(lab.part("glibc-2.41"))
        m.write("k.cu", f"#include <cuComplex.h>\n{KERNEL}")
    first, second = (compiles(m, "-MD", "k.cu") for m in team)
    assert (first.cache, second.cache, codes(second)) == (MISS, HIT, ["NVS039"])
    assert (one.project / "k.o").read_bytes() == (two.project / "k.o").read_bytes()
    assert_lists_own_files(two, one, "k.d")
    assert f"{toolkit}/" in second.stderr and str(one.root) not in second.stderr

    # The overlay has a copy of the first header, and nvcc reads only that copy.
    for name, header in (("in_overlay", copied), ("in_toolkit", direct)):
        append(header, f"#undef add\n#define add {name}\n")
        shutil.rmtree(two.choice("overlay"))
        assert compiles(two, "-MD", "k.cu").cache == MISS
        assert name in two.succeeds("nm", "k.o").stdout
    append(toolkit / "bin/fatbinary", "another build")
    assert compiles(two, "-MD", "k.cu").cache == MISS


def test_repaired_files_are_shared(team):
    one, two = team
    context = "#include <cuda.h>\nint start(CUcontext *c) { return cuCtxCreate(c, 0, 0); }\n"
    cases = (
        ("old.cpp", OLD_CALL + context, (), "NVS151"),
        ("cccl.cpp", "#include <cuda/std/cstddef>\n", ("-std=c++14",), "NVS150"),
        ("bare.cpp", "uint32_t size;\n", (), "NVS152"),
        ("k.cu", KERNEL, ("-gencode=arch=compute_52,code=sm_52",), "NVS026"),
        ("fine.cpp", "int fine;\n", ("-o", "$out/fine.o"), "NVS037"),
    )
    for m in team:
        install_toolkit(m, lab.nvcc("13.2").parents[1])
        (m.project / "$out").mkdir()
        for name, text, _, _ in cases:
            m.write(name, text)
    # The first machine learns the second of old.cpp's two repairs from another file.
    one.write("earlier.cpp", context)
    compiles(one, "-MD", "-MF", "x.d", "earlier.cpp")

    for name, _, flags, code in cases:
        first, second = (compiles(m, "-MD", "-MF", "x.d", *flags, name) for m in team)
        assert (name, first.cache, second.cache) == (name, MISS, HIT)
        assert code in codes(second)
        if name == "old.cpp":
            assert_lists_own_files(two, one, "x.d")
    assert "fine" in two.succeeds("nm", "$out/fine.o").stdout

    # A source that is compiled through a wrapper is cached, though only for its own checkout.
    two.write("a$b.cpp", "int wrapped;\n")
    assert [compiles(two, "-MD", "a$b.cpp").cache for _ in range(2)] == [MISS, HIT]
    assert (two.project / "a$b.d").read_text().startswith("a$$b.o: a$$b.cpp ")

    # An object that names its checkout, or that holds a path, is not shared.
    for m in team:
        m.write("path.cpp", "const char *path = PATH;\n")
        assert compiles(m, "-Xcompiler=-g", '-DPATH=""', "path.cpp").cache == MISS
        assert compiles(m, f'-DPATH="{m.env["NVCC_SAFE_TOOLKIT_NVCC"]}"', "path.cpp").cache == MISS
        inside = m.write(f"{m.env['XDG_DATA_HOME']}/cuda/sample.cpp", "auto *file = __FILE__;\n")
        assert compiles(m, inside).cache == MISS


def test_the_recipe_shares_a_cmake_build_with_pips_toolkit(team):
    one, two = team
    for m in team:
        install_toolkit(m, lab.wheel_toolkit())
        m.write("include/k.h", KERNEL)
        m.write("k.cu", "#include <k.h>\n")
        m.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.25)\nproject(p CUDA)\nadd_library(k OBJECT k.cu)\n"
            "target_include_directories(k PRIVATE include)\n"
            "target_compile_options(k PRIVATE -isystem=$ENV{CUDA_HOME}/include)\n",
        )
        # These spare CMake's test compile, which is never cached.
        known = ("-DCMAKE_CUDA_COMPILER_FORCED=1", "-DCMAKE_CUDA_ARCHITECTURES=86")
        m.under_exec("cmake", "-B", "build", *known)
    assert (two.project / "build/CMakeFiles/k.dir/includes_CUDA.rsp").exists()
    build = blocks(*RECIPE)[1][1]
    first, second = (counted(m, "sh", "-ec", build, cwd=m.project / "build") for m in team)
    assert (first.cache, second.cache) == (MISS, HIT) and "Remote storage" in second.stdout
    assert_lists_own_files(two, one, "build/CMakeFiles/k.dir/k.cu.o.d", two.project / "build")

    two.write("include/k.h", KERNEL.replace("add", "edited"))
    assert counted(two, "sh", "-ec", build, cwd=two.project / "build").cache == MISS
    assert "edited" in two.succeeds("nm", "build/CMakeFiles/k.dir/k.cu.o").stdout
