"""Flags that nvcc refuses, files that it misreads, and failures that it does not explain."""

import re

import pytest

import lab
from machine import CALLEE, KERNEL, PROGRAM, codes, message, without_our_messages

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def toolkit(m):
    m.toolkit("12.4", "8.6")


def test_gccs_flags_reach_the_compiler_and_the_linker(m):
    m.write("main.cu", "#if !_REENTRANT || !__SSE4_2__ || !__PIC__\n#error\n#endif\n" + PROGRAM)
    m.write("more", "-march=nehalem\n'-Wl,-rpath,$ORIGIN/a b'\n")
    flags = "-pthread -fPIC -Wall -Wextra -Werror -pedantic -Os -ggdb3 -std=gnu++17 -z now @more"
    done = m.builds(*flags.split(), "-Wl,-rpath", "-Wl,/用户;", "-DPAIR=1,2", "main.cu")
    assert codes(done) == ["NVS036"] and without_our_messages(done.stderr) == ""
    dynamic = m.succeeds("readelf", "-d", "a.out").stdout
    assert "[$ORIGIN/a b:/用户;]" in dynamic and "NOW" in dynamic


def test_libraries_keep_their_meaning(m):
    m.write(
        "hello.c", '#include <stdio.h>\n__attribute__((constructor)) void f() { puts("hi"); }\n'
    )
    for name in ("one", "two"):
        m.write(f"{name}.c", f"int {name}() {{ return 0; }}\n")
    m.write("main.cu", 'extern "C" { int one(), two(); }\nint main() { return one() + two(); }\n')
    m.succeeds(
        "sh",
        "-ec",
        "gcc -fPIC -c hello.c one.c two.c; ar cr libhello.a hello.o; ar cr libtwo.a two.o;"
        "gcc -shared one.o -o libone.so.1.2; gcc -shared two.o -o libtwo.so",
    )
    m.builds(
        *["main.cu", "./libone.so.1.2", "-L.", "-Wl,-Bstatic", "-ltwo", "-Wl,-Bdynamic"],
        *["-Wl,--whole-archive", "libhello.a", "-Wl,--no-whole-archive"],
    )
    assert m.succeeds("./a.out").stdout == "hi\n"


def test_a_static_library_still_reaches_the_device_link(m):
    m.write("callee.cu", CALLEE)
    m.write("main.cu", "__device__ int next(int);\n__global__ void k(int *p) { *p = next(*p); }\n"
        "int main() {}\n")  # fmt: skip
    m.builds("-rdc=true", "-lib", "callee.cu", "-o", "libcallee.a")
    m.builds("-dc", "main.cu")
    m.builds("main.o", "-L.", "-Wl,-Bstatic", "-lcallee", "-lcudadevrt", "-Wl,-Bdynamic")
    m.builds("main.o", "-L.", "-Wl,-Bstatic,-lcallee,-Bdynamic")


def test_a_definition_is_rewritten_only_where_nvcc_fails(m):
    m.write("a.cpp", "A\n")
    for value in ("x,y.z", "f(a,b)", "x, y", "x,B(y)=y", "x,=y", "1,2", "[1,2]", "x,B(1)", "x,-y"):
        plain = m.execute(lab.nvcc("12.4"), "-E", f"-DA={value}", "a.cpp")
        ours = m.builds("-E", f"-DA={value}", "a.cpp")
        expected = value if plain.returncode else plain.stdout.splitlines()[-1]
        assert ours.stdout.splitlines()[-1] == expected


def test_a_flag_that_changes_the_abi_is_refused_for_a_file_that_turns_out_to_be_cuda(m):
    m.write("kernel.cpp", KERNEL + "void launch() { add<<<1, 1>>>(0, 3, 4); }\n")
    for flag in ("-fshort-enums", "-Xcompiler=-fshort-enums"):
        done = m.run(flag, "-c", "kernel.cpp")
        assert done.returncode != 0
        assert "-x cu -Xcompiler=-fshort-enums" in message(done, "error", "NVS029")
    done = m.builds("-x", "cu", "-Xcompiler=-fshort-enums", "-c", "kernel.cpp")
    assert "size of enums" in message(done, "warning", "NVS029")


def test_only_the_file_that_holds_cuda_is_compiled_as_cuda(m):
    m.write("kernel.cpp", KERNEL + "void launch() { add<<<1, 1>>>(0, 3, 4); }\n")
    m.write(
        "plain.c", "#ifdef __CUDACC__\n#error\n#endif\nint main() { int new = 0; return new; }\n"
    )
    assert "kernel.cpp" in message(m.builds("plain.c", "kernel.cpp"), "warning", "NVS038")
    assert "sm_86" in m.images("a.out")
    m.builds("-MMD", "-c", "kernel.cpp", "plain.c")
    assert re.fullmatch(
        r"kernel\.o : kernel\.cpp", (m.project / "kernel.d").read_text().split(" \\")[0].strip()
    )
    assert m.images("kernel.o") and not m.images("plain.o")


def test_a_c_file_stays_c_beside_one_that_is_compiled_as_cuda(m):
    m.write("kernel.c", KERNEL + "void launch(void) { add<<<1, 1>>>(0, 3, 4); }\n")
    m.write("main.c", "void launch(void);\nint main(void) { launch(); return sizeof 'a'; }\n")
    assert 'declare launch with extern "C"' in message(
        m.run("kernel.c", "main.c"), "note", "NVS038"
    )
    m.write("kernel.c", KERNEL + 'extern "C" void launch(void) { add<<<1, 1>>>(0, 3, 4); }\n')
    assert codes(m.builds("kernel.c", "main.c")) == ["NVS038"]
    assert m.execute("./a.out").returncode == 4


def test_cxx_that_only_mentions_cuda_is_left_alone(m):
    m.write("a.cpp", "#ifdef __CUDACC__\n__global__ void k() {}\n#endif\n")
    assert m.builds("-c", "a.cpp").stderr == "" and not m.images("a.o")
    m.write("a.cpp", "// no __global__ here\nint x = y;\n")
    plain, ours = m.execute(m.nvcc, "-c", "a.cpp"), m.run("-c", "a.cpp")
    assert (ours.returncode, ours.stderr) == (plain.returncode, plain.stderr)


@pytest.mark.parametrize(
    "source",
    ["share$old/k.cu", "a$b.cu", "a,b.cu", 'a"b.cu', "it's/k.cu", "a`touch x`.cu"],
)
def test_awkward_sources_build_under_their_own_names(m, source):
    path = m.write(source, '#include "near.h"\n' + KERNEL + "void f() { int unused; }\n")
    m.write(path.parent / "near.h", "")
    done = m.builds("-MMD", "-c", source)
    assert f"{source}(3): warning" in done.stderr
    assert m.images(f"{path.stem}.o") and not (m.project / "x").exists()
    listed = (m.project / f"{path.stem}.d").read_text()
    assert source.replace("$", "$$").replace(" ", "\\ ") in listed and "near.h" in listed
    assert "nvcc_safe" not in listed + done.stderr
    m.succeeds("make", "--question", "-f", f"{path.stem}.d")


def test_a_quote_in_a_directory_hides_headers_from_nvcc_and_we_say_so(m):
    m.write('d"e/k.cu', '#include "near.h"\n')
    m.write('d"e/near.h', KERNEL)
    assert m.builds("-c", 'd"e/k.cu').stderr == ""
    assert "not trigger a rebuild" in message(
        m.builds("-MMD", "-c", 'd"e/k.cu'), "warning", "NVS037"
    )
    m.succeeds("make", "--question", "-f", "k.d")


@pytest.mark.parametrize("output", ["out$dir/app", "a$b", "a,b", 'a"b', "it's"])
def test_awkward_outputs(m, output):
    (m.project / "out$dir").mkdir()
    m.builds("-MD", "-c", "main.cu", "-o", f"{output}.o")
    assert (m.project / f"{output}.d").read_text().startswith(output.replace("$", "$$") + ".o :")
    m.builds(f"{output}.o", "-o", output)
    m.succeeds(f"./{output}")


def test_an_awkward_include_directory_and_dependency_file(m):
    m.write("share$old/far.h", KERNEL)
    m.write("k.cu", "#include <far.h>\n")
    m.builds("-Ishare$old", "-MMD", "-MF", "share$old/k.d", "-MT", "$(OBJ)", "-c", "k.cu")
    listed = (m.project / "share$old/k.d").read_text()
    assert listed.startswith("$(OBJ) :") and "share$$old/far.h" in listed


def test_a_variable_that_is_meant_for_nvccs_shell_still_expands(m):
    m.env["WHERE"] = str(m.project)
    m.succeeds(m.nvcc, "-c", "$WHERE/k.cu")
    m.env["NAME"] = "named"
    assert m.builds("-c", "$WHERE/k.cu", "-o", "${NAME}.o").stderr == ""
    assert m.images("named.o")


def test_a_comma_in_an_include_directory(m):
    m.write("Doe, J/far.h", KERNEL)
    m.write("k.cu", "#include <far.h>\n")
    assert codes(m.builds("-IDoe, J", "-c", "k.cu")) == ["NVS037"]


def test_a_program_finds_a_shared_cudart_outside_the_loaders_path(m):
    m.write("main.cu", "int main() { int v; cudaRuntimeGetVersion(&v); return v != 12040; }\n")
    assert m.builds("-cudart", "shared", "main.cu").stderr == ""
    m.succeeds("./a.out")


def test_nvidias_wheels_in_the_active_environment_link(m):
    """They have lib where nvcc expects lib64, and no unversioned library names."""
    del m.env["NVCC_SAFE_TOOLKIT_NVCC"]
    m.env.update(PATH="/usr/bin:/bin", VIRTUAL_ENV=str(lab.part("wheels")))
    m.hide_system_places()  # the linker would find a cudart in /usr/local/lib
    m.write("main.cu", "int main() { int v; cudaRuntimeGetVersion(&v); return v != 13000; }\n")
    assert "-lcudart_static" in m.execute(lab.wheel_toolkit() / "bin/nvcc", "main.cu").stderr
    assert m.builds("main.cu").stderr == ""
    assert codes(m.builds("-cudart=shared", "main.cu")) == ["NVS017"]
    m.succeeds("./a.out")


def last_note(done, code):
    assert done.returncode != 0 and codes(done) == [code], done.stderr
    note = message(done, "note", code)
    assert done.stderr.endswith(note + "\n")
    return note


def test_a_killed_step_is_explained_and_not_tried_again(m):
    m.set(build_threads=1)
    m.builds("-c", "k.cu")
    cicc = lab.part("cuda-12.4/nvvm/bin/cicc")
    m.mount(
        "--bind", m.script(str(m.root / "cicc"), 'echo cicc >>"$STANDIN_LOG"; kill -9 $$'), cicc
    )
    assert "memory" in last_note(m.run("-c", "k.cu"), "NVS092")
    before = len(m.logged("cicc"))
    m.run("-c", "k.cu")
    assert len(m.logged("cicc")) == before + 1


def test_a_missing_part_is_explained(m):
    m.mount("-t", "tmpfs", "none", lab.part("cuda-12.4/nvvm/bin"))
    m.own_cache()
    assert "no cicc" in last_note(m.run("-c", "k.cu"), "NVS081")


@pytest.mark.parametrize("flag", ["--safe-temp-dir={}", "-odir={}"])
def test_a_full_disk_is_explained(m, flag):
    m.builds("-c", "k.cu")
    (m.root / "small").mkdir()
    m.mount("-t", "tmpfs", "-o", "size=4k", "none", m.root / "small")
    assert "small is full" in last_note(m.run(flag.format(m.root / "small"), "main.cu"), "NVS093")
