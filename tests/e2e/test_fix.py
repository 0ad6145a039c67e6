"""exec --fix gets the toolchain that a build needs, mixes no runs, and loses no file."""

import os
import random
import re
import signal
import time
from pathlib import Path

import pytest

import lab
from machine import NVCC_SAFE, codes, cure, message, wait_until
from mirror import mirror_of_debian, serving

pytestmark = pytest.mark.slow

# CUDA 13 has no clockRate, and puts multiProcessorCount elsewhere. So the program prints 132 only
# if both files are built with one major version, and no symbol shows a mix.
READER = """#include <cuda_runtime.h>
extern "C" int count(const cudaDeviceProp *p) { return p->multiProcessorCount + p->clockRate; }
"""
FILLER = """#include <cstdio>
#include <cuda_runtime.h>
extern "C" int count(const cudaDeviceProp *);
int main() { cudaDeviceProp p{}; p.multiProcessorCount = 132; std::printf("%d", count(&p)); }
"""


@pytest.fixture
def cuda(m):
    """CUDA 13.2 is on PATH, and 12.9 is installed. The project needs 12.9."""
    m.hide_system_places()
    m.toolkit("13.2", "8.6", pinned=False)
    m.set(toolkit_search=lab.nvcc("12.9").parents[1], download_offline="on")
    (m.bin / "nvcc-safe").symlink_to(NVCC_SAFE)
    m.write("c.cu", READER)
    m.write("m.cpp", FILLER)
    return m.standard_toolkit("13.2")


def makefile(m, cuda, name="Makefile", main="m.o", more=""):
    m.write(
        name,
        f"app: {main} c.o {more}\n\tg++ $^ -L{cuda}/lib64 -lcudart -o $@\n"
        f"{main}: m.cpp\n\tg++ -I{cuda}/include -c m.cpp -o $@\n"
        f"c.o: c.cu\n\t{cuda}/bin/nvcc -c c.cu\n",
    )


def fix(m, *command, **options):
    return m.builds("exec", "--fix", "--", *command, **options)


def prints(m, program="./app"):
    return m.succeeds(program).stdout


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_the_cure_switches_a_tree_and_later_builds_keep_the_toolkit(m, cuda):
    makefile(m, cuda)
    m.execute("make")
    failed = m.under_exec("make", status=2)
    assert cure(failed) == "nvcc-safe exec --fix -- make"
    done = m.succeeds("sh", "-c", cure(failed))
    assert prints(m) == "132" and "ENV NVCC_SAFE_TOOLKIT_NVCC=12.9" in done.stderr
    assert not (m.project / ".nvcc-safe-aside").exists()

    (m.project / "m.o").unlink()
    assert m.under_exec("make").stderr.startswith("nvcc-safe: Using toolkit.nvcc = 12.9")
    assert prints(m) == "132" and "Setting aside" not in fix(m, "make").stderr

    assert m.builds("fixes").stdout == f"{m.project}\n    toolkit.nvcc = 12.9\n"
    m.builds("fixes", "--forget")
    m.under_exec("make", "-B", status=2)


def test_the_choice_stays_with_its_own_project(m, cuda):
    makefile(m, cuda)
    home = m.root / "home"
    (home / "Makefile").write_text("all:\n")
    m.project.rename(home / "old")
    m.project = home
    m.write("new/Makefile", "all:\n\t@nvcc --version\n")
    other = m.write("new/other.o", b"\0")
    before = other.stat()
    fix(m, "make", "-C", "old")
    assert other.stat() == before
    for command in (["make", "-C", "new"], ["sh", "-c", "cd new && make"], ["nvcc", "--version"]):
        assert "release 13.2" in m.under_exec(*command).stdout
    assert "release 12.9" in m.under_exec("nvcc", "--version", cwd=home / "old").stdout


def test_prebuilt_files_are_linked_and_kept(m, cuda):
    m.write("vendor.c", "int vendor;\n")
    m.write("parser.c", "int parser;\n")
    m.succeeds("sh", "-c", "gcc -c *.c && ar rc libv.a vendor.o && rm vendor.c")
    makefile(m, cuda, more="vendor.o parser.o libv.a")
    m.write("mesh.obj", "v 0 0 0\n")
    kept = [m.project / name for name in ("vendor.o", "libv.a", "mesh.obj")]
    parser = (m.project / "parser.o").read_bytes()
    before = [(path.read_bytes(), path.stat().st_mtime_ns) for path in kept]
    m.execute("make")
    fix(m, "make", "--no-builtin-rules")
    assert prints(m) == "132"
    assert [(path.read_bytes(), path.stat().st_mtime_ns) for path in kept] == before
    assert (m.project / "parser.o").read_bytes() == parser


def test_an_object_outside_the_tree_is_made_again(m, cuda):
    (m.root / "objects").mkdir()
    makefile(m, cuda, main="../objects/main.o")
    m.execute("make")
    fix(m, "make")
    assert prints(m) == "132"


def test_an_object_of_another_target_is_made_again_later(m, cuda):
    makefile(m, cuda, main="obj_main.o")
    m.execute("make")
    fix(m, "make", "c.o")
    assert (m.project / "obj_main.o").exists()
    m.under_exec("make")
    assert prints(m) == "132"


def host_project(m, cuda, rules):
    """A project for g++ alone, in which dep/f.cpp fills the struct. No symbol of it names CUDA."""
    header = "#include <cuda_runtime_api.h>\n"
    fill = "void fill(void *p) { ((cudaDeviceProp *)p)->multiProcessorCount = 132; }\n"
    m.write("c.cpp", READER)
    m.write("dep/f.cpp", header + fill)
    m.write(
        "m.cpp", "void fill(void *);\n" + FILLER.replace("p.multiProcessorCount = 132", "fill(&p)")
    )
    m.write("Makefile", f"CXX = g++ -fPIC -I{cuda}/include\n{rules}")


LINK = "$(CXX) m.cpp c.cpp $^ -o app\n"
ARCHIVE = "$(CXX) -c dep/f.cpp && ar rc $@ f.o\n"
LEFT_BY_MAKE = {
    "an archive that is made only if it is missing": f"app: f.a; {LINK}f.a: ; {ARCHIVE}",
    "the same outside the tree": f"app: ../f.a; {LINK}../f.a: ; {ARCHIVE}",
    "a precompiled header in a hidden directory": f"app: f.o; {LINK}"
    "f.o: .b/h.gch; $(CXX) -include .b/h -c dep/f.cpp\n"
    ".b/h.gch: Makefile; mkdir -p .b; head -1 dep/f.cpp >.b/h; $(CXX) -x c++-header .b/h\n",
    "a program that loads a later library": "all: app count.so\n"
    "app: m.cpp; echo 'void count() {}' | gcc -xc -shared - -o count.so; "
    "$(CXX) -w m.cpp dep/f.cpp ./count.so -o app; rm count.so\n"
    "count.so: c.cpp; $(CXX) -shared c.cpp -o $@\n",
}


@pytest.mark.parametrize("product", LEFT_BY_MAKE)
def test_a_product_of_the_users_own_make_is_made_again(m, cuda, product):
    host_project(m, cuda, LEFT_BY_MAKE[product])
    m.execute("make")
    fix(m, "make")
    assert prints(m) == "132"


def test_a_library_without_cuda_is_not_touched_and_replaced_ptx_is_kept(m, cuda):
    rules = f"app: dep/f.cpp v.a | k.ptx; {LINK}v.a: m.cpp; false\nk.ptx: m.cpp; echo new >$@\n"
    host_project(m, cuda, rules)
    m.write("v.a", "!<arch>\n")
    m.write("k.ptx", "edited\n")
    kept = re.search(r"The earlier file is (.*)\.\n", fix(m, "make").stderr)[1]
    assert prints(m) == "132" and Path(kept).read_text() == "edited\n"


def test_the_choice_follows_a_rename_and_reaches_a_subdirectory_that_uses_the_project(m, cuda):
    host_project(m, cuda, "c.o:\n")
    m.write("examples/Makefile", "all: ../c.o; @nvcc --version\n")
    m.write("other/Makefile", "all: ; @nvcc --version\n")
    fix(m, "make")
    m.project = m.project.rename(m.root / "new name")
    assert "release 12.9" in m.under_exec("make", "-C", "examples").stdout
    assert "release 13.2" in m.under_exec("make", "-C", "other").stdout
    line = "cd 'new name' && nvcc --version"
    assert "release 12.9" in m.under_exec("sh", "-c", line, cwd=m.root).stdout


def test_an_external_project_is_built_again_and_another_build_directory_is_left(m, cuda):
    host_project(m, cuda, "")
    start = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\n"
    start += "find_package(CUDAToolkit REQUIRED)\nlink_libraries(CUDA::cudart)\n"
    m.write("dep/CMakeLists.txt", f"{start}add_library(f f.cpp)\ninstall(TARGETS f DESTINATION .)")
    m.write(
        "CMakeLists.txt",
        f"{start}include(ExternalProject)\nadd_executable(app m.cpp c.cpp)\n"
        "ExternalProject_Add(f SOURCE_DIR ${CMAKE_SOURCE_DIR}/dep\n"
        "    CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=${CMAKE_BINARY_DIR})\n"
        "add_dependencies(app f)\ntarget_link_libraries(app ${CMAKE_BINARY_DIR}/libf.a)\n",
    )
    m.succeeds("cmake", "-S", "dep", "-B", "other")
    other = (m.project / "other/CMakeCache.txt").read_text()
    fix(m, "sh", "-c", "cmake -B b && cmake --build b")
    assert prints(m, "b/app") == "132"
    assert (m.project / "other/CMakeCache.txt").read_text() == other


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_cmake_tree_keeps_its_options(m, cuda, generator):
    m.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.24)\nproject(p CXX CUDA)\n"
        "find_package(CUDAToolkit REQUIRED)\nadd_executable(${NAME} m.cpp c.cu)\n"
        "target_link_libraries(${NAME} CUDA::cudart)\n",
    )
    m.succeeds("env", "CUDAARCHS=86;90", "cmake", "-B", "b", "-G", generator, "-DNAME=mine")
    m.execute("cmake", "--build", "b")
    if generator == "Ninja":
        pinned = m.run("exec", "--safe-toolkit-nvcc=12.9", "--", "cmake", "--build", "b")
        assert f"{m.project}/b" in pinned.stderr and "NVS121" in codes(pinned)
        m.succeeds("sh", "-c", cure(pinned))
    else:
        fix(m, "cmake", "--build", "b")
    assert prints(m, "b/mine") == "132"
    cache = (m.project / "b/CMakeCache.txt").read_text()
    assert "cuda-13.2" not in cache and "=86;90\n" in cache


def test_a_meson_tree_keeps_its_options_and_files(m, cuda):
    m.write(
        "m.cpp", "#if !defined FROM_OPTION || !defined FROM_VARIABLE\n#error\n#endif\n" + FILLER
    )
    m.write("meson_options.txt", "option('mine', type: 'string')\n")
    m.write(
        "meson.build",
        "project('p', 'cpp', 'cuda')\n"
        f"executable('app', 'm.cpp', 'c.cu', cpp_args: ['-I{cuda}/include', get_option('mine')])\n",
    )
    m.succeeds("env", "CXXFLAGS=-DFROM_VARIABLE", "meson", "setup", "b", "-Dmine=-DFROM_OPTION")
    m.execute("ninja", "-C", "b", "-k0")
    results = m.write("b/results.csv", "1\n")
    fix(m, "meson", "compile", "-C", "b")
    assert prints(m, "b/app") == "132" and results.exists()


def test_autotools(m, cuda):
    m.write(
        "configure.ac",
        "AC_INIT(p, 1)\nAM_INIT_AUTOMAKE(foreign)\nAC_PROG_CXX\nAC_PATH_PROG(NVCC, nvcc)\n"
        "AC_CONFIG_FILES(Makefile)\nAC_OUTPUT\n",
    )
    m.write(
        "Makefile.am",
        f"bin_PROGRAMS = app\napp_SOURCES = m.cpp c.cu\napp_CPPFLAGS = -I{cuda}/include\n"
        f"app_LDADD = -L{cuda}/lib64 -lcudart\n.cu.o:\n\t$(NVCC) -c $< -o $@\n",
    )
    lab.system_program("autoreconf")
    m.execute("sh", "-c", "autoreconf -i && mkdir b && cd b && ../configure && make -k")
    assert (m.project / "b/app-m.o").exists()
    fix(m, "make", "-C", "b")
    assert prints(m, "b/app") == "132"


def test_scons_which_ignores_times(m, cuda):
    m.write(
        "SConstruct",
        f"e = Environment(CPPPATH='{cuda}/include', LIBPATH='{cuda}/lib64', LIBS='cudart')\n"
        f"e.Program('app', ['m.cpp', e.Command('c.o', 'c.cu', '{cuda}/bin/nvcc -c c.cu')])\n",
    )
    m.execute(lab.system_program("scons"), "-k")
    fix(m, "scons")
    assert prints(m) == "132"


def test_pip(m, cuda):
    m.write(
        "setup.py",
        "import subprocess\nfrom setuptools import Extension, setup\n"
        "from setuptools.command.build_ext import build_ext\n"
        "class Build(build_ext):\n    def run(self):\n"
        "        subprocess.check_call(['make'])\n"
        "setup(name='p', py_modules=[], ext_modules=[Extension('e', [])],\n"
        "      cmdclass={'build_ext': Build})\n",
    )
    makefile(m, cuda)
    pip = [lab.system_program("pip3"), "wheel", "--no-build-isolation", "--no-index", "."]
    m.execute(*pip)
    assert (m.project / "m.o").exists()
    fix(m, *pip)
    assert prints(m) == "132"


def test_cargo_runs_a_build_script_again(m, cuda):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\n'
    script = """fn main() {{
        let out = std::env::var("OUT_DIR").unwrap();
        let line = format!("{} -o {{0}}/x.o && ar rc {{0}}/lib{}.a {{0}}/x.o", out);
        assert!(std::process::Command::new("sh").args(["-c", &line]).status().unwrap().success());
        println!("cargo:rustc-link-search={{}}\\ncargo:rustc-link-lib=static{}", out);
        println!("cargo:rerun-if-changed=build.rs");
        println!("cargo:rustc-link-search={}/lib64\\ncargo:rustc-link-lib=cudart");
    }}"""
    m.write("filler/Cargo.toml", package.format("filler"))
    compile_main = f"g++ -fPIC -Dmain=show -I{cuda}/include -c ../m.cpp"
    m.write("filler/build.rs", script.format(compile_main, "main", "=main", cuda))
    m.write(
        "filler/src/lib.rs",
        'extern "C" { #[link_name = "_Z4showv"] fn show(); }\npub fn go() { unsafe { show() } }',
    )
    m.write("m.cpp", FILLER.replace("count(&p)); }", "count(&p)); return 0; }"))
    m.write("Cargo.toml", package.format("app") + '[dependencies]\nfiller = { path = "filler" }\n')
    m.write(
        "build.rs", script.format("nvcc -Xcompiler=-fPIC -c c.cu", "r", ":+whole-archive=r", cuda)
    )
    m.write("src/main.rs", "fn main() { filler::go() }")
    cargo = [lab.system_program("cargo"), "build", "--offline"]
    m.succeeds(*cargo, "-p", "filler")
    fix(m, *cargo)
    assert prints(m, "target/debug/app") == "132"


def test_a_dialect_for_every_file(m, cuda):
    m.write("s.h", "struct S {\n#if __cplusplus >= 201703L\nint newer;\n#endif\nint value; };\n")
    m.write(
        "c.cu",
        '#include <thrust/version.h>\n#include <cuda/std/cstddef>\n#include "s.h"\n'
        "int get(S *s) { return s->value; }\n",
    )
    m.write(
        "m.cpp",
        '#include "s.h"\nint get(S *);\nint main() { S s{}; s.value = 7; return get(&s); }\n',
    )
    m.write(
        "Makefile",
        "app: m.o c.o\n\tnvcc $^ -o $@\nCXXFLAGS = -std=gnu++14\nc.o:\n\tnvcc -std=c++14 -c c.cu\n",
    )
    assert "build.dialect = c++17" in fix(m, "make").stderr
    assert m.execute("./app").returncode == 7


def test_a_toolkit_and_only_the_libraries_in_use_are_downloaded(m, cuda):
    m.write("c.cu", "texture<float> t;\n" + READER)
    m.write("jpeg.cpp", "#include <nvjpeg.h>\nint f(int *v) { return nvjpegGetProperty({}, v); }")
    makefile(m, cuda, more="jpeg.o -lnvjpeg")
    with (m.project / "Makefile").open("a") as file:
        file.write(f"CPPFLAGS = -I{cuda}/include\n-lnvjpeg:\n")
    mirror = mirror_of_debian(m.root / "mirror", is_compressed=False)
    with serving(mirror.directory) as server:
        m.own_cache()
        m.set(download_offline="off", download_mirror=server.url, download_table=mirror.table)
        m.env["https_proxy"] = server.url
        unconfirmed = m.run("exec", "--fix", "--", "make")
        assert "--yes" in message(unconfirmed, "error", "NVS044") and server.requests == []
        m.builds("exec", "--fix", "--yes", "--", "make")
    fetched = {name for name, _ in server.requests}
    assert fetched == {"cuda_nvcc", "cuda_cudart", "cuda_cccl", "libnvjpeg"}
    assert prints(m) == "132" and "libcudart.so.11" in m.succeeds("ldd", "app").stdout


def test_one_toolkit_is_named_for_everything_that_the_build_has_shown(m, cuda):
    m.write("t.cu", "texture<float, 1> t;\n")
    done = m.under_exec("sh", "-c", "nvcc -c c.cu; nvcc -c t.cu", status=2)
    assert re.findall(r"To \w+.* CUDA (\d+\.\d)", done.stderr) == ["11.8"]


@pytest.mark.parametrize(
    ("setting", "other_need"),
    [({"toolkit_nvcc": "13.2"}, "pins CUDA 13.2"), ({"gpu_targets": "12.0a"}, "sm_120a")],
)
def test_two_needs_that_conflict_are_named(m, cuda, setting, other_need):
    m.set(**setting)
    m.write("t.cu", "texture<float, 1> t;\n")
    said = message(m.run("exec", "--fix", "--", "nvcc", "-c", "t.cu"), "error", "NVS145")
    assert "CUDA 11.8 or older" in said and other_need in said


def test_an_ordinary_error_ends_the_loop(m, cuda):
    m.write("bad.cu", "int x = nope;\n")
    done = m.run("exec", "--fix", "--", "sh", "-c", "echo run; nvcc -c bad.cu || exit 7")
    assert (done.returncode, done.stdout) == (7, "run\n")
    both = "echo run; nvcc -c c.cu && nvcc -c bad.cu || exit 7"
    done = m.run("exec", "--fix", "--", "sh", "-c", both)
    assert (done.returncode, done.stdout) == (7, "run\nrun\n")


def test_a_remedy_that_does_not_help_is_not_tried_twice(m, cuda):
    m.write("a.cpp", READER)
    escape = f"NVCC_SAFE_BUILD_REPAIR=off g++ -I{cuda}/include -c a.cpp"
    done = m.run("exec", "--fix", "--", "sh", "-c", f"echo run; {escape}")
    assert done.returncode == 1 and done.stdout == "run\nrun\n"


def test_no_file_is_lost_when_it_is_killed(m, cuda):
    """The prebuilt files are many, so that kills land while they are being moved."""
    makefile(m, cuda)
    seeded = random.Random(23)
    for index in range(400):
        m.write(f"vendor/{index % 7}/blob{index}.{'oa'[index % 2]}", seeded.randbytes(20000))
    m.write("vendor/blob0.c", "")
    before = contents(m.project / "vendor")
    m.execute("make")
    aside = m.project / ".nvcc-safe-aside"
    interrupted = 0
    for _ in range(12):
        (m.project / "c.o").unlink(missing_ok=True)
        with m.start(NVCC_SAFE, "exec", "--fix", "--", "make", start_new_session=True) as child:
            while child.poll() is None and not aside.exists():
                time.sleep(0.001)
            time.sleep(seeded.choice([0.01, 0.1, 1]) * seeded.random())
            if child.poll() is None:
                os.killpg(child.pid, seeded.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
            child.communicate()
        interrupted += aside.exists()
        assert set(before.values()) <= set(contents(m.project).values())
        if seeded.random() < 0.5:
            m.under_exec("true")
            assert contents(m.project / "vendor") == before
    assert interrupted > 0
    fix(m, "make")
    assert prints(m) == "132" and contents(m.project / "vendor") == before and not aside.exists()


def test_a_full_disk_loses_nothing(m, cuda):
    makefile(m, cuda)
    m.write("vendor.a", b"cudaMalloc\0" + random.Random(1).randbytes(20_000_000))
    (m.root / "disk").mkdir()
    m.mount("-t", "tmpfs", "-o", "size=32m", "none", m.root / "disk")
    line = f"cp -r . ../disk/p && cd ../disk/p && {NVCC_SAFE} exec --fix -- make"
    done = m.succeeds("sh", "-c", f"{line}; cmp vendor.a {m.project}/vendor.a && ls -A")
    assert "NVS146" in codes(done) and "aside" not in done.stdout


def slow_compile(m):
    m.write("slow.c", "/* cuda */\n")
    wrapper = m.script("slowly", 'sleep "$PAUSE"; exec "$@"')
    return f"gcc -wrapper {wrapper} -fsyntax-only slow.c"


def test_a_quiet_build_gets_a_plain_line(m, cuda):
    m.env.update(NVCC_SAFE_PROGRESS_SECONDS="1", PAUSE="3")
    done = m.under_exec(*slow_compile(m).split())
    assert re.match(r"nvcc-safe: 0 files done, 1 running, 0:00:\d\d so far\n", done.stderr)


def test_on_a_terminal_the_status_has_a_row_of_its_own(m, cuda):
    tmux = [lab.system_program("tmux"), "-S", m.root / "tmux"]
    m.env.update(PAUSE="7", TERM="xterm")
    build = f"seq 30; printf half; {slow_compile(m)}; test -t 1 && echo -done"
    line = f"{NVCC_SAFE} exec -- sh -c '{build}'; sleep 100"
    m.succeeds(*tmux, "new-session", "-d", "-x", "80", "-y", "10", line, stdout=None, stderr=None)

    def screen_with(text):
        rows = []

        def has_it():
            rows[:] = m.succeeds(*tmux, "capture-pane", "-p", "-S", "-").stdout.splitlines()
            return any(text in row for row in rows)

        wait_until(has_it)
        return rows

    try:
        rows = screen_with("1 running")
        assert rows[-2] == "half" and rows[-1].startswith("nvcc-safe: 0 files done")
        rows = screen_with("was seen")
        assert rows[:31] == [*map(str, range(1, 31)), "half-done"] and "so far" not in str(rows)
    finally:
        m.execute(*tmux, "kill-server")
