"""A failure that no repair removes gets a note with its cause, and a line that cures it."""

import json
import shutil

import pytest

import lab
from machine import CALLEE, CALLER, KERNEL, NVCC_SAFE, codes, message, reported

pytestmark = pytest.mark.slow

CLOCK = """#include <cuda_runtime.h>
int main() { struct cudaDeviceProp p = {0}; return p.clockRate; }
"""
INCLUDE = "targets/x86_64-linux/include"


def hint(m, code, *arguments):
    done = m.run(*arguments)
    assert done.returncode > 0 and codes(done) == [code], done.stderr
    return message(done, "note", code)


def last_command(text):
    return text[text.rindex(": ") + 2 :]


@pytest.mark.parametrize("host", ["gcc", "clang", "de", "fr"])
def test_a_removed_field_is_explained_but_a_users_own_is_not(m, host):
    m.toolkit("13.2", "8.6")
    m.host_wording(host)
    for suffix in ("c", "cpp", "cu") if host == "gcc" else ("c", "cpp"):
        m.write(f"p.{suffix}", CLOCK)
        note = hint(m, "NVS156", "-c", f"p.{suffix}")
        assert "13.0 removed cudaDeviceProp::clockRate" in note and "cudaDevAttrClockRate" in note
        m.write(
            f"own.{suffix}", "struct Mine { int x; };\nint f(struct Mine p) { return p.clockRate; }"
        )
        assert codes(m.run("-c", f"own.{suffix}")) == []


def test_the_exec_line_builds_with_the_installed_older_toolkit(m):
    m.install()
    m.hide_system_places()
    m.toolkit("13.2", "8.6", pinned=False)
    m.write("p.cu", CLOCK)
    m.write("Makefile", "app: p.cu\n\tnvcc p.cu -o app\n")
    assert "To install CUDA 12.9" in m.under_exec("make", "X=a b", status=2).stderr

    m.add_to_path(lab.nvcc("12.9").parent)
    line = last_command(m.under_exec("make", "X=a b", status=2).report["cure"])
    assert line == "nvcc-safe exec --fix -- make 'X=a b'"
    m.succeeds("sh", "-c", line)
    m.succeeds("./app")


@pytest.mark.parametrize(
    "version, text, removed, last",
    [
        ("12.4", "texture<float, 2> image;", "12.0 removed texture references", "11.8"),
        ("13.2", "surface<void, 2> image;", "12.0 removed surface references", "11.8"),
        (
            "13.2",
            "#include <thrust/functional.h>\nstruct F : thrust::unary_function<int, int> {};",
            "thrust::unary_function",
            "12.9",
        ),
        (
            "13.2",
            "#include <cub/thread/thread_operators.cuh>\ncub::Max larger;",
            "cub::Max",
            "12.9",
        ),
        (
            "12.4",
            "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n"
            "\t__shared__ cg::experimental::block_tile_memory<8, 256> scratch;",
            "12.0 removed cooperative_groups::experimental",
            "11.8",
        ),
        ("13.2", "#include <thrust/async/copy.h>", "thrust/async/copy.h", "12.9"),
        ("13.2", "void f() { cusparseScsrsv2_solve(); }", "cusparseSpSV", "11.8"),
        ("13.2", "void f() { nppiFilterBox_8u_C1R(); }", "nppiFilterBox_8u_C1R_Ctx", "12.9"),
    ],
    ids=lambda value: value[-24:],
)
def test_removed_api_names_its_release_and_the_last_toolkit(m, version, text, removed, last):
    m.toolkit(version, "8.6")
    m.write("t.cu", text + "\n")
    note = hint(m, "NVS156", "-c", "t.cu")
    assert removed in note and f"CUDA {last}, the last toolkit" in note


@pytest.mark.parametrize(
    "text",
    [
        "int f() { return texture; }",
        "namespace mine {}\nmine::Max larger;",
        "int f() { return cudaThreadSynchronise(); }",
        "namespace mine {}\nvoid f() { mine::this_thread::yield(); mine::experimental::f(); }",
        "#include <thrust/nope.h>",
        "#include <cuda.h>\nvoid f(CUcontext *c) { cuCtxCreate(c, 0, 0, nope); }",
        "#include <stdint.h>\nuint32_t n = &n;",
        "int f(int *p) { return sort(p); }",
    ],
)
def test_an_ordinary_error_that_looks_like_a_known_one_gets_no_hint(m, text):
    m.toolkit("13.2", "8.6")
    m.log_nvcc_calls()
    for name in ("t.cu", "t.cpp"):
        m.write(name, text + "\n")
        done = m.run("-c", name)
        assert (done.returncode > 0, codes(done), len(m.logged(f" {name}"))) == (True, [], 1)


def test_a_missing_library_names_the_package_for_the_toolkits_origin(m):
    shadow = m.hide_system_places()
    root = m.private_toolkit("12.4", "8.6")
    m.write("s.cu", "#include <cusparse.h>\n")
    conda = f"install --prefix {root} --channel conda-forge"
    assert f"{conda} libcusparse-dev cuda-version=12.4" in hint(m, "NVS157", "-c", "s.cu")
    assert f"{conda} libcufft-static " in hint(m, "NVS157", "main.cu", "-lcufft_static")
    assert f"{conda} cuda-driver-dev " in hint(m, "NVS157", "main.cu", "-lcuda")

    shutil.rmtree(root / "conda-meta")
    root.rename(shadow / "usr/local/cuda-12.4")
    m.set(toolkit_nvcc="/usr/local/cuda-12.4")
    assert "sudo apt install libcusparse-dev-12-4" in hint(m, "NVS157", "-c", "s.cu")
    m.mount("--bind", m.write("os-release", 'ID=rocky\nID_LIKE="rhel fedora"\n'), "/etc/os-release")
    assert "sudo dnf install libcusparse-devel-12-4" in hint(m, "NVS157", "-c", "s.cu")

    m.set(toolkit_nvcc=lab.wheel_toolkit(), gpu_driver="13.0")
    pip = f'{lab.part("wheels")}/bin/python -m pip install "cuda-toolkit[cusparse]==13.0.*"'
    assert pip in hint(m, "NVS157", "-c", "s.cu")


def test_a_link_by_gxx_is_told_where_the_toolkits_library_is(m):
    m.hide_system_places()
    m.toolkit("12.4", "8.6", pinned=False)
    build = "nvcc -c main.cu && g++ main.o -lcudart"
    (repair,) = m.under_exec("sh", "-c", build).report["warnings"]
    m.succeeds("sh", "-c", f"{last_command(repair['fix'])}; g++ main.o -lcudart")


def doctors_errors(m):
    done = m.run("doctor", "--json")
    assert done.returncode == 1
    return json.dumps(json.loads(done.stdout))


def test_a_toolkit_with_no_cccl_is_not_healthy(m):
    m.hide_system_places()
    root = m.private_toolkit("12.4", "8.6")
    for name in ("thrust", "cub", "cuda", "nv"):
        shutil.rmtree(root / INCLUDE / name)
    m.write("h.cu", "#include <cuda_fp16.h>\n")
    assert "cuda-cccl" in hint(m, "NVS157", "-c", "h.cu")
    assert "it has no CCCL" in doctors_errors(m)


def test_an_nvvm_that_is_newer_than_ptxas_is_not_blamed_on_the_compiler(m):
    root = m.private_toolkit("12.4", "8.9")
    shutil.rmtree(root / "nvvm")
    (root / "nvvm").symlink_to(lab.part("cuda-12.9/nvvm"))
    assert "nvvm" in hint(m, "NVS081", "-c", "k.cu")


@pytest.mark.parametrize("version, other", [("13.2", "13.0"), ("13.2", "12.9")])
def test_runtime_headers_of_another_release_are_named(m, version, other):
    root = m.private_toolkit(version, "8.6")
    for header in (root / INCLUDE).glob("*.h"):
        if (replacement := lab.part(f"cuda-{other}") / INCLUDE / header.name).exists():
            header.unlink()
            shutil.copy(replacement, header)
    m.write(
        "t.cu", "#include <cuda/std/cstddef>\n" + KERNEL + "void f() { add<<<1, 1>>>(0, 1, 2); }"
    )
    assert f"headers are those of CUDA {other}" in hint(m, "NVS081", "-c", "t.cu")
    assert f"headers are those of CUDA {other}" in doctors_errors(m)


def test_device_code_in_several_files(m):
    m.toolkit("12.4", "8.6")
    m.write("caller.cu", CALLER)
    m.write("callee.cu", CALLEE)
    m.write("nested.cu", KERNEL + "__global__ void outer() { add<<<1, 1>>>(0, 1, 2); }\n")
    assert "-rdc=true" in hint(m, "NVS158", "-c", "caller.cu")
    assert "-rdc=true" in hint(m, "NVS158", "-c", "nested.cu")
    m.builds("-dc", "caller.cu", "callee.cu")
    assert "lacks the definition" in hint(m, "NVS158", "caller.o")
    link = ("g++", "caller.o", "callee.o", f"-L{m.nvcc.parents[1]}/lib", "-lcudart")
    done = m.under_exec(*link, status=1)
    assert reported(done, "causes") == [("NVS158", 1)] and "nvcc -dlink" in done.stderr


def test_a_template_kernel_in_another_file_builds_after_the_printed_line(m):
    m.toolkit("13.2", "8.6")
    m.write("a.cu", "template <class T> __global__ void k(T);\nint main() { k<<<1, 1>>>(1); }\n")
    m.write(
        "b.cu", "template <class T> __global__ void k(T) {}\ntemplate __global__ void k(int);\n"
    )
    assert codes(m.builds("-c", "a.cu", "b.cu")) == ["NVS158"]
    line = last_command(hint(m, "NVS158", "a.o", "b.o"))
    assert m.succeeds("sh", "-c", f"{line}; {NVCC_SAFE} a.cu b.cu").stderr == ""


@pytest.mark.parametrize(
    "gpus, flags, body, code, words",
    [
        ("8.6", "-arch=sm_52", "atomicAdd((double *)p, 1.0);", "NVS154", "entries below sm_60"),
        ("7.5", "", 'asm("cp.async.wait_all;");', "NVS154", "needs sm_80"),
        ("8.6", "", 'asm("wgmma.fence.sync.aligned;");', "NVS159", "only sm_90a"),
        ("12.0", "", 'asm("wgmma.fence.sync.aligned;");', "NVS159", "only sm_90a"),
        ("9.0", "", 'asm("tcgen05.fence::before_thread_sync;");', "NVS159", "tcgen05"),
    ],
)
def test_a_source_that_needs_another_gpu(m, gpus, flags, body, code, words):
    m.toolkit("12.9", gpus)
    m.write("t.cu", f"__global__ void k(int *p) {{ {body} }}\n")
    note = hint(m, code, *flags.split(), "-c", "t.cu")
    assert words in note
    if "run: " in note:
        m.succeeds("sh", "-c", f"{note.split('run: ')[1]}; {NVCC_SAFE} {flags} -c t.cu")


def test_device_code_over_2_gib_is_told_from_a_large_array(m):
    m.toolkit("12.4", "8.6")
    # This puts the device code as far from the host code as 2 GiB more of it would.
    far = "-Xlinker=--section-start=.nvFatBinSegment=0x90000000"
    assert "-compress-all" in hint(m, "NVS160", "main.cu", far)
    m.write("array.cu", "char a[3L << 30], b[3L << 30];\nint main() { return a[0] + b[0]; }\n")
    done = m.run("array.cu")
    assert "relocation" in done.stderr and codes(done) == []


@pytest.mark.parametrize(
    "line", ["-c my dir/k.cu", "-Imy dir -c k.cu", "-c k.cu -o my dir/k.o", "main.cu -L my dir"]
)
def test_a_path_that_an_unquoted_space_has_split(m, line):
    m.toolkit("12.4", "8.6")
    m.write("my dir/k.cu", KERNEL)
    assert "the path my dir" in hint(m, "NVS161", *line.split())


def test_a_step_that_is_killed_under_the_builds_own_threads(m):
    cicc = m.private_toolkit("12.4", "8.6 9.0") / "nvvm/bin/cicc"
    cicc.rename(f"{cicc}.real")
    m.script(str(cicc), f'case "$*" in *huge*) kill -9 $$;; esac\nexec {cicc}.real "$@"')
    m.write("huge.cu", KERNEL)
    hint(m, "NVS092", "--threads", "4", "-c", "huge.cu")


def test_a_warning_that_empties_the_kernel_is_called_what_it_is(m):
    m.toolkit("12.9", "8.6")
    kernel = "__global__ void k(int *p) { *p = f(p[1], p[2]); }\n"
    both = "template <class T> __host__ __device__ T f(T a, T b)"
    m.write("c.cu", f"#include <algorithm>\n{both} {{ return std::max(a, b); }}\n{kernel}")
    warning = message(m.builds("-ptx", "c.cu"), "warning", "NVS162")
    assert "c.cu(2)" in warning and "st.global" in (m.project / "c.ptx").read_text()

    m.write("h.cu", f"int g(int);\n{both} {{ return g(a + b); }}\n{kernel}")
    assert "k does nothing" in m.refuses("NVS162", "-c", "h.cu")
    # This kernel never reaches the call.
    kernel = "__global__ void k(int *p) { *p = f(p[1], 0); }\n"
    m.write("h.cu", f"int g(int);\n{both} {{ return b ? g(a) : a; }}\n{kernel}")
    assert reported(m.under_exec("sh", "-c", "nvcc -c h.cu 2>&-"), "warnings") == [("NVS162", 1)]
    assert "NVS162" in m.succeeds("sh", "-c", f"{NVCC_SAFE} -c h.cu 2>&1").stdout


@pytest.mark.parametrize(
    "path, name",
    [("cub/own.cu", "Max"), ("n.cpp", "nppiAdd_8u_C1RSfs_Ctx"), ("n.cpp", "nppiMalloc_8u_C1")],
)
def test_a_name_that_only_resembles_removed_api_gets_no_hint(m, path, name):
    m.toolkit("13.2", "8.6")
    m.write(path, f"int f() {{ return {name}(1, 2); }}\n")
    done = m.run("-c", path)
    assert done.returncode > 0 and codes(done) == []


def test_a_link_by_gcc_needs_the_cxx_library_from_cuda_13_on(m):
    m.toolkit("13.2", "8.6")
    m.write("launch.cu", KERNEL + "int main() { add<<<1, 1>>>(0, 1, 2); }\n")
    m.builds("-c", "launch.cu")
    done = m.under_exec("gcc", "launch.o", f"-L{m.nvcc.parents[1]}/lib", "-lcudart")
    assert reported(done, "warnings") == [("NVS163", 1)]
    m.succeeds("sh", "-c", f'eval "$({NVCC_SAFE} env)"; eval "gcc launch.o $CUDA_LIBS"')


def test_the_smoke_program_links_with_a_c_driver_as_pytorch_names_it(m):
    m.toolkit("13.2", "8.6")
    m.env["NVCC_CCBIN"] = "gcc-12"
    assert "programs link" in m.builds("doctor").stdout
