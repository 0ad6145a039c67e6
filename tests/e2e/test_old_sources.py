"""Sources that were written for an older toolkit or compiler build, with a warning."""

import os
import re
import shutil

import pytest

import lab
from machine import KERNEL, NVCC_SAFE, codes, message, reported

pytestmark = pytest.mark.slow

OLD_API = lab.REPOSITORY / "tests/gpu/old_api"
THREAD = "#include <cuda_runtime_api.h>\nint main(void) { return cudaThreadSynchronize(); }\n"
CONTEXT = """#include <cuda.h>
int open_context(CUcontext *context, CUdevice device) {
    return cuCtxCreate(context,
                       0,
                       device);
}
"""
WGMMA = '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }\n'
BLOCK_SCALED = """__global__ void k(float *d, unsigned a, unsigned short z) {
    asm volatile("mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0 "
                 "{%0,%0,%0,%0}, {%1,%1,%1,%1}, {%1,%1}, {%0,%0,%0,%0}, %1, {%2,%2}, %1, {%2,%2};"
                 : "+f"(*d) : "r"(a), "h"(z));
}
"""
LESS_COMMON = """#include <cudaTypedefs.h>
#include <cuda_runtime_api.h>
PFN_cuTensorMapEncodeTiled encode;
int f(struct cudaDeviceProp *properties, CUgraphExec *executable, size_t *failed) {
    return (int)cudaGetDeviceProperties_v2(properties, 0) +
           (int)cudaSignalExternalSemaphoresAsync_v2(0, 0, 0, 0) +
           (int)cudaWaitExternalSemaphoresAsync_v2(0, 0, 0, 0) +
           (int)cuMemcpyBatchAsync(0, 0, 0, 0, 0, 0, 0, failed, 0) +
           (int)cuMemcpyBatchAsync(0, 0, 0, 0, 0, 0, 0, 0) +
           (int)cuMemcpy3DBatchAsync(0, 0, failed, 0, 0) + (int)cuMemcpy3DBatchAsync(0, 0, 0, 0) +
           (int)cuGraphInstantiate_v2(executable, 0, 0, 0, 0) + (int)cuCtxCreate(0, 0, 0) +
           (int)cuMemAdvise(0, 0, CU_MEM_ADVISE_SET_READ_MOSTLY, 0) +
           (int)cudaMemAdvise(0, 0, cudaMemAdviseSetReadMostly, 0) + (int)cudaThreadExit();
}
"""
OF_CUDA_11 = """#include <cuda.h>
#include <cuda_runtime_api.h>
int g(cudaTextureObject_t *texture, struct cudaTextureDesc_v2 *description, size_t *count) {
    return (int)cudaCreateTextureObject_v2(texture, 0, description, 0) +
           (int)cudaGetTextureObjectTextureDesc_v2(description, *texture) +
           (int)cudaStreamGetCaptureInfo(0, 0, 0) + (int)cuStreamGetCaptureInfo(0, 0, 0) +
           (int)cudaStreamGetCaptureInfo(0, 0, 0, 0, 0, count) +
           (int)cuStreamGetCaptureInfo(0, 0, 0, 0, 0, 0);
}
"""


def repaired(m, code, *arguments):
    """Asserts that only the repair makes the call build, and returns its one warning."""
    assert m.run("--safe-build-repair=off", *arguments).returncode > 0
    done = m.builds(*arguments)
    assert codes(done) == [code], done.stderr
    return message(done, "warning", code)


def runs_on(m, source):
    """Counts the compiles. A run that only preprocesses the source is cheap."""
    return len(m.logged(rf"^nvcc (?!.* -E\b).*\b{source}\b"))


@pytest.mark.parametrize("flags", ["--std c++11", "-std=gnu++14", "-Xcompiler -std=c++14"])
def test_a_standard_below_cccls_is_raised(m, flags):
    m.toolkit("13.2", "8.6")
    m.write("t.cu", "#include <cuda/std/cstddef>\nstatic_assert(__cplusplus >= 201703L);\n")
    assert "NVS150" in codes(m.builds(*flags.split(), "-c", "t.cu"))
    m.write("t.cu", 'static_assert(__cplusplus < 201703L, "no CCCL, so no change");\n')
    assert "NVS150" not in codes(m.builds(*flags.split(), "-c", "t.cu"))


@pytest.mark.parametrize("suffix", ["c", "cpp", "cu"])
@pytest.mark.parametrize("api", ["runtime", "driver"])
def test_every_old_call_builds_beside_the_new_ones(m, api, suffix):
    m.toolkit("13.2", "8.6")
    m.write(f"t.{suffix}", f'#include "{OLD_API / api}.inc"\n')
    strict = "-Xcompiler=-Wall,-Werror"
    repaired(m, "NVS151", strict, "--default-stream=per-thread", "-c", f"t.{suffix}")
    assert codes(m.builds(strict, "-DMODERN", "-c", f"t.{suffix}")) == []


@pytest.mark.parametrize("host", ["gcc", "clang", "de", "fr", "zh_CN"])
def test_old_calls_are_recognized_in_any_compilers_words(m, host):
    m.toolkit("13.2", "8.6")
    m.host_wording(host)
    for suffix in ("c", "cpp"):
        for name, text in (("thread", THREAD), ("context", CONTEXT)):
            m.write(f"{name}.{suffix}", text)
            assert codes(m.builds("-c", f"{name}.{suffix}")) == ["NVS151"]
        m.builds("thread.o", "-o", "app")


def test_a_call_over_several_lines_is_found_in_cuda_code(m):
    m.toolkit("13.2", "8.6")
    m.write("t.cu", CONTEXT)
    repaired(m, "NVS151", "-c", "t.cu")


def test_c_gets_the_graph_calls_that_cuda_12_changed(m):
    m.toolkit("12.4", "8.6")
    call = "cudaGraphInstantiate(e, g, 0, 0, 0)"
    m.write(
        "g.c", f"#include <cuda_runtime.h>\nvoid f(cudaGraphExec_t *e, cudaGraph_t g) {{ {call}; }}"
    )
    repaired(m, "NVS151", "-c", "g.c")


def include_directory(version):
    root = lab.nvcc(version).parents[1]
    return next(path.parent for path in root.glob("**/include/cudaTypedefs.h"))


def forwarding_flags(m, text):
    """Repairs a source, and returns the -I flags of the groups that are then in the cache."""
    cache = m.own_cache()
    m.write("first.cpp", text)
    assert set(codes(m.builds("-c", "first.cpp"))) == {"NVS151"}
    return [f"-I{path.parent}" for path in cache.glob("**/nvcc_safe_old_api.h")]


@pytest.mark.parametrize(
    "version, text",
    [("12.4", OF_CUDA_11), ("13.2", LESS_COMMON + OF_CUDA_11)],
    ids=["12.4", "13.2"],
)
def test_the_forwarding_headers_suit_a_strict_host_compiler(m, version, text):
    m.toolkit(version, "8.6")
    flags = [*forwarding_flags(m, text), f"-I{include_directory(version)}", "-fsyntax-only"]
    flags += ["-Wall", "-Wextra", "-pedantic", "-Werror"]
    m.write("t.c", text)
    assert set(codes(m.builds("-c", "t.c"))) == {"NVS151"}
    for compiler in map(lab.system_program, ("gcc", "clang")):
        for dialect in ("c89", "c99", "c11", "c++98", "c++11", "c++17"):
            language = "-xc++" if "+" in dialect else "-xc"
            # With a stream for each thread, the toolkit's own cuda.h needs C99.
            for stream in ("-U",) if dialect == "c89" else ("-U", "-D"):
                per_thread = f"{stream}CUDA_API_PER_THREAD_DEFAULT_STREAM"
                m.succeeds(compiler, *flags, per_thread, language, f"-std={dialect}", "t.c")


def entry_point_headers(version):
    return "".join(path.read_text() for path in include_directory(version).glob("*Typedefs.h"))


@pytest.mark.parametrize("stream", ["-U", "-D"])
def test_an_entry_points_type_is_that_of_cuda_12_9_or_is_refused(m, stream):
    m.toolkit("13.2", "8.6")
    flags = forwarding_flags(m, "#include <cudaTypedefs.h>\nPFN_cuTensorMapEncodeTiled encode;\n")
    old = entry_point_headers("12.9")
    names = re.findall(r"#define (PFN_\w+)", old)
    uses = "".join(f'@ "{name}" {name}\n' for name in names)
    macros = "".join(re.findall(r"#define PFN_.*\n", old))
    m.write("old.c", f"#include <cudaTypedefs.h>\n{macros}{uses}")
    m.write("new.c", f"#include <cudaTypedefs.h>\n{uses}")

    def meanings(*arguments):
        words = ("gcc", "-E", "-P", "-w", f"{stream}CUDA_API_PER_THREAD_DEFAULT_STREAM", *arguments)
        return dict(re.findall(r'@ "(\w+)" (.*)', m.succeeds(*words).stdout))

    before = meanings(f"-I{include_directory('12.9')}", "old.c")
    now = meanings(*flags, f"-I{include_directory('13.2')}", "new.c")
    refused = {name for name in names if now[name] == name}
    removed = (lab.REPOSITORY / "conf/failures/removed_api.tsv").read_text()
    assert refused == set(re.findall(r"PFN_\w+", removed))
    misspelt_in_12_9 = {"PFN_cuStreamGetId", "PFN_cuGraphBatchMemOpNodeSetParams"}
    assert {name for name in names if now[name] != before[name]} == refused | misspelt_in_12_9

    types = re.findall(
        r"(PFN_\w+?)_v(\d+)(\w*)\s*\)\s*\((.*?)\)", entry_point_headers("13.5"), re.S
    )
    arguments = {
        f"{base}_v{n}{end}": re.sub(r"\w+\s*(?=,|$)|\s|_v1\b", "", text)
        for base, n, end, text in types
    }
    newest = {
        (base, end): f"{base}_v{n}{end}"
        for base, n, end, _ in sorted(types, key=lambda t: int(t[1]))
    }
    for name in set(names) - refused:
        base, end = re.fullmatch(r"(\w+)_v\d+(\w*)", now[name]).groups()
        assert arguments[now[name]] == arguments[newest[base, end]], name


def test_an_entry_point_with_new_arguments_is_explained(m):
    m.toolkit("13.2", "8.6")
    m.write("t.cpp", "#include <cudaTypedefs.h>\nPFN_cuInit a;\nPFN_cuCtxSynchronize b;\n")
    assert codes(m.run("-c", "t.cpp")) == ["NVS156"]


def test_cubs_macros_are_put_back(m):
    m.toolkit("13.2", "8.6")
    check = "CUB_MAX(1, 2) + CUB_MIN(1, 2) + CUB_ROUND_UP_NEAREST(5, 4) == 11"
    m.write("t.cu", f"#include <cub/util_arch.cuh>\nstatic_assert({check});\n")
    repaired(m, "NVS151", "-c", "t.cu")


def test_a_header_is_extended_only_if_the_source_includes_it(m):
    m.toolkit("13.2", "8.6")
    own = "#ifdef __cuda_cuda_h__\n#error\n#endif\ntypedef long CUdevice;\nint cuCtxCreate;\n"
    m.write("t.cu", THREAD + own)
    repaired(m, "NVS151", "-c", "t.cu")


def test_dependency_files_outlive_the_cache(m):
    m.toolkit("13.2", "8.6")
    cache = m.own_cache()
    m.write("t.cu", THREAD)
    m.env["NVCC_PREPEND_FLAGS"] = f"-I{m.nvcc.parents[1]}/targets/x86_64-linux/include"
    m.builds("-MD", "-c", "t.cu")
    shutil.rmtree(cache)
    m.succeeds("make", "-q", "-f", "t.d", "t.o")


def test_the_old_api_combines_with_the_header_overlay(m):
    m.toolkit("13.0", "8.6")
    m.glibc(lab.extra("glibc-newest"))
    m.write("t.cu", THREAD)
    assert {"NVS151", "NVS039"} >= set(codes(m.builds("-c", "t.cu"))) >= {"NVS151"}


@pytest.fixture
def with_nvtx(m):
    root = m.private_toolkit("13.2", "8.6")
    headers = "targets/x86_64-linux/include/nvtx3"
    (root / headers).symlink_to(lab.part(f"nvtx/{headers}"))
    m.hide_system_places()
    m.write("n.cu", '#include <nvToolsExt.h>\nint main() { nvtxRangePushA("a"); }\n')
    return root


def test_nvtx_loses_its_library_in_a_link_by_nvcc_or_by_gxx(m, with_nvtx):
    assert codes(m.builds("n.cu", "-lm,nvToolsExt")) == ["NVS151", "NVS151"]
    link = f"g++ n.o -L{with_nvtx}/lib -lcudart -lnvToolsExt -o app"
    done = m.under_exec("sh", "-c", f"nvcc -c n.cu && {link}")
    assert reported(done, "warnings") == [("NVS151", 1), ("NVS151", 1)]
    assert "cannot find" not in done.stderr


def test_several_faults_in_one_file_cost_one_run_for_each_stage(m, with_nvtx):
    m.set(gpu_targets="9.0")
    m.spy_on_nvcc()
    uses = "void g() { std::this_thread::yield(); }\nint f() { return cudaThreadExit(); }\n"
    m.write(
        "t.cu", "#include <nvToolsExt.h>\n#include <cuda/std/cstddef>\n" + CONTEXT + uses + WGMMA
    )
    done = m.builds("-std=c++14", "-c", "t.cu")
    assert sorted(codes(done)) == ["NVS150", "NVS151", "NVS151", "NVS151", "NVS152", "NVS153"]
    assert runs_on(m, "t.cu") == 5 and "sm_90a" in m.images("t.o")


def test_a_library_that_needs_the_nvtx_library_does_not_lose_it(m, with_nvtx):
    m.write("o.cu", 'extern "C" int nvtxRangePop();\nvoid f() { nvtxRangePop(); }\n')
    m.builds("-Xcompiler=-fPIC", "-c", "o.cu", "k.cu")
    words = ["-shared", "o.o", "k.o", "-lnvToolsExt", "-o", "lib.so"]
    assert "nvtxRangePop" in m.refuses("NVS151", *words)
    link = f"nvcc --version && g++ -s {' '.join(words)}"
    assert "nvtxRangePop" in m.under_exec("sh", "-c", link, status=1).stderr
    assert not (m.project / "lib.so").exists()
    m.builds("-shared", "o.o", "-o", "libo.so")
    assert "libo.so calls" in m.refuses("NVS151", "-shared", "k.o", "-L.", "-lo", "-lnvToolsExt")


def test_a_test_for_the_nvtx_library_gets_the_true_answer(m, with_nvtx):
    m.write("probe.c", "int main(void) { return 0; }\n")
    for compiler in ("gcc -g", "nvcc", "nvcc -x cu"):
        line = f"nvcc --version && {compiler} probe.c -lnvToolsExt || exit 7"
        m.under_exec("sh", "-c", line, status=7)
    m.write("program.c", '#include "probe.c"\n')
    assert codes(m.builds("program.c", "-lnvToolsExt")) == ["NVS151"]


def test_a_new_call_with_braces_or_null_does_not_select_an_old_overload(m):
    m.toolkit("13.2", "8.6")
    m.write(
        "new.cpp",
        """#include <cuda_runtime.h>
#include <cstdio>
extern "C" cudaError_t cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation place, unsigned,
                                            cudaStream_t) {
    return cudaError_t(std::printf("%d.%d ", place.type, place.id));
}
extern "C" cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation at) {
    return cudaError_t(std::printf("%d.%d ", at.type, at.id));
}
extern "C" cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t, cudaGraphNode_t *,
                                                           const cudaGraphEdgeData *, size_t count,
                                                           unsigned flags) {
    return cudaError_t(std::printf("%zu/%u ", count, flags));
}
int main() {
    cudaMemPrefetchAsync(0, 0, 3, 0);
    cudaMemPrefetchAsync(0, 0, {cudaMemLocationTypeHost}, 0);
    cudaMemAdvise(0, 0, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeHost});
    cudaStreamUpdateCaptureDependencies(0, 0, NULL, 5u);
    cudaStreamUpdateCaptureDependencies(0, 0, 0, cudaStreamSetCaptureDependencies);
}
""",
    )
    m.builds("--cudart=none", "--no-device-link", "new.cpp")
    assert m.succeeds("./a.out").stdout == "1.3 2.0 2.0 5/0 0/1 "


@pytest.mark.parametrize(
    "name, text, header",
    [
        ("s.cu", "#include <iostream>\nstd::uintptr_t address;\n", "cstdint"),
        ("s.cpp", "#include <string>\nstruct S { uint32_t size; };\n", "cstdint"),
        ("s.cu", "__global__ void k(float *p) { *p = FLT_MAX; }\n", "cfloat"),
        ("s.cpp", "#include <vector>\nvoid f(int *p) { std::sort(p, p + 2); }\n", "algorithm"),
    ],
)
def test_a_standard_header_that_was_once_implied_is_added(m, name, text, header):
    m.toolkit("12.9", "8.6")
    m.default_gcc(14)
    m.write(name, text)
    assert f"#include <{header}>" in repaired(m, "NVS152", "-c", name)


@pytest.mark.parametrize("suffix", ["cpp", "cu"])
def test_thrusts_headers_that_were_once_implied_are_added(m, suffix):
    m.toolkit("13.2", "8.6")
    uses = "int f(int *p) { return thrust::get<0>(thrust::make_tuple(thrust::distance(p, p))); }\n"
    m.write(f"t.{suffix}", "#include <thrust/version.h>\n" + uses)
    done = m.builds("-c", f"t.{suffix}")
    assert set(codes(done)) == {"NVS152"}
    assert "<thrust/tuple.h>" in done.stderr and "<thrust/distance.h>" in done.stderr


@pytest.mark.parametrize("suffix", ["cpp", "cu"])
def test_a_users_own_name_gets_no_header(m, suffix):
    m.toolkit("13.2", "8.6")
    own = "namespace thrust { struct S {}; }\nnamespace mine {}\n"
    uses = "int f(thrust::S s, std::string t) { return s.count + mine::reduce + t.count + cout; }\n"
    m.write(f"t.{suffix}", "#include <iostream>\n" + own + uses)
    done = m.run("-c", f"t.{suffix}")
    assert done.returncode > 0 and codes(done) == []


def test_no_header_of_thrust_goes_before_the_choice_of_its_system(m):
    m.toolkit("13.2", "8.6")
    system = "#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP\n#include <thrust/version.h>\n"
    m.write("t.cu", system + "int f(int *p) { return thrust::reduce(p, p + 2); }\n")
    done = m.run("-c", "t.cu")
    assert done.returncode > 0 and codes(done) == []


def test_no_header_goes_before_a_macro_that_would_have_changed_it(m):
    m.toolkit("12.9", "8.6")
    m.write("s.cpp", "#define _GLIBCXX_USE_CXX11_ABI 0\nuint32_t size;\n")
    done = m.run("-c", "s.cpp")
    assert done.returncode > 0 and codes(done) == []


@pytest.mark.parametrize("flags", ["-Iinc", "-Iinc -include=first.h"])
def test_no_header_goes_before_such_a_macro_in_a_project_header(m, flags):
    m.toolkit("12.9", "8.6")
    m.write("inc/config.h", "#define _GLIBCXX_ASSERTIONS\n")
    m.write("first.h", '#include "config.h"\n')
    m.write("s.cpp", ("" if "first" in flags else '#include "first.h"\n') + "uint32_t size;\n")
    done = m.run(*flags.split(), "-c", "s.cpp")
    assert done.returncode > 0 and codes(done) == []
    m.write("inc/config.h", "#define OTHER\n")
    repaired(m, "NVS152", *flags.split(), "-c", "s.cpp")


def test_a_program_named_like_the_header_is_not_included(m):
    m.toolkit("12.9", "8.6")
    cache = m.own_cache()
    m.write("atomic", "not a header\n")
    m.write("s.cpp", "#include <cstddef>\nstd::atomic<int> count;\n")
    repaired(m, "NVS152", "-MD", "-c", "s.cpp")
    shutil.rmtree(cache)
    m.succeeds("make", "-q", "-f", "s.d", "s.o")


def test_a_header_that_did_not_help_is_not_advised(m):
    m.toolkit("12.9", "8.6")
    m.write("s.cpp", "namespace geo {}\nint f() { return geo::numeric_limits; }\n")
    done = m.run("-c", "s.cpp")
    assert codes(done) == ["NVS152"] and "still failed" in message(done, "warning", "NVS152")


@pytest.mark.parametrize("suffix", ["cpp", "cu"])
def test_a_sources_own_replacement_for_a_removed_function_is_kept(m, suffix):
    m.toolkit("13.2", "8.6")
    m.write(
        f"s.{suffix}",
        "#include <cuda_runtime.h>\n"
        "inline cudaError_t cudaThreadSynchronize() { return (cudaError_t)42; }\n"
        "int main() {\n"
        "    cudaThreadExit();\n"
        "    return cudaThreadSynchronize() != 42 || cudaDeviceSynchronize() == 42;\n"
        "}\n",
    )
    repaired(m, "NVS151", f"s.{suffix}", "-o", "s")
    m.succeeds("./s")


@pytest.mark.parametrize("suffix", ["c", "cpp"])
def test_a_builds_own_macro_for_a_removed_function_is_kept(m, suffix):
    m.toolkit("13.2", "8.6")
    m.write(f"t.{suffix}", THREAD)
    assert codes(m.builds("-DcudaThreadExit=cudaDeviceReset", "-c", f"t.{suffix}")) == ["NVS151"]


def test_a_repair_of_one_file_does_not_reach_the_next(m):
    m.toolkit("13.2", "8.6")
    m.log_nvcc_calls()
    own = "#define cudaThreadSynchronize cudaDeviceSynchronize\n"
    m.write("common.h", "")
    m.write("own.h", own)
    for name, header in (("a", "common.h"), ("b", "common.h"), ("c", "own.h")):
        m.write(f"{name}.cpp", f'#include "{header}"\n{THREAD}')
    found = [codes(m.builds("-c", f"{name}.cpp")) for name in "abc"]
    assert found == [["NVS151"], ["NVS151"], []] and runs_on(m, "b.cpp") == 2
    m.write("common.h", own)
    assert codes(m.builds("-c", "a.cpp")) == []


def test_an_implicit_declaration_is_repaired_when_both_streams_are_one(m):
    m.toolkit("13.2", "8.6")
    m.write("t.c", THREAD)
    m.succeeds("sh", "-c", f"{NVCC_SAFE} -c t.c 2>&1 && {NVCC_SAFE} t.o -o app")


def test_an_error_in_the_compilers_own_header_gets_another_compiler(m):
    m.toolkit("12.4", "8.6")
    m.default_gcc(13)
    m.write("i.cu", "#include <immintrin.h>\n" + KERNEL)
    assert "a header of GCC 13" in repaired(m, "NVS032", "-c", "i.cu")
    assert codes(m.builds("-c", "k.cu")) == []
    assert codes(m.run("--safe-host-compiler=g++", "-c", "i.cu")) == ["NVS033"]


@pytest.mark.parametrize(
    "version, gpus, source, flags, images",
    [
        ("12.9", "9.0", WGMMA, "", "sm_90a compute_90a"),
        ("13.2", "9.0", WGMMA, "-arch=native", "sm_90a compute_90a"),
        ("13.2", "9.0", WGMMA, "-arch=sm_90a", "sm_90a compute_90a"),
        ("12.4", "9.0", WGMMA, "-gencode=arch=compute_90,code=sm_90", "sm_90a"),
        ("12.9", "12.0", BLOCK_SCALED, "", "sm_120a compute_120a"),
        ("13.2", "12.1", BLOCK_SCALED, "-arch=sm_120", "sm_120f compute_120f"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_an_instruction_gets_the_target_that_has_it(m, version, gpus, source, flags, images):
    m.toolkit(version, gpus)
    m.write("w.cu", source)
    repaired(m, "NVS153", *flags.split(), "-c", "w.cu")
    assert m.images("w.o") == set(images.split())


@pytest.mark.parametrize(
    "body, lowest",
    [
        ("typedef double real; atomicAdd((real *)p, (real)1);", 60),
        ("*p = __dp4a(*p, *p, 0);", 61),
        ("\n#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\n#error too old\n#endif\n", 80),
        ('asm("cp.async.wait_all;");', 80),
    ],
)
def test_the_fallback_list_gives_way_to_the_source(m, body, lowest):
    m.toolkit("12.4")
    m.write("a.cu", f"__global__ void k(int *p) {{ {body} }}\n")
    assert set(codes(m.builds("-c", "a.cu"))) - {"NVS020"} == {"NVS154"}
    machine_code = sorted(int(name[3:]) for name in m.images("a.o") if name.startswith("sm_"))
    assert (machine_code[0], machine_code[-1]) == (lowest, 90)


@pytest.mark.parametrize(
    "flags",
    [
        ["-arch="],
        ["-arch", ""],
        ["-arch=sm_"],
        ["-gencode", "arch=compute_,code=sm_"],
        ["--generate-code=arch=compute_No,code=[compute_No,sm_No]"],
        ["-arch=compute_", "-code=sm_"],
        ["-gencode=arch=compute_86,code=sm_86", "-gencode=arch=compute_OFF,code=sm_OFF"],
    ],
    ids=" ".join,
)
def test_an_arch_with_no_number_is_dropped(m, flags):
    m.toolkit("12.4", "8.6")
    done = repaired(m, "NVS026", *flags, "-fatbin", "k.cu")
    assert "no architecture in" in done and "sm_86" in m.images("k.fatbin")


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_shared_library_from_source_gets_pic(m, linker):
    m.toolkit("12.4", "8.6")
    m.write("l.cu", KERNEL + "int count;\nint next() { return ++count; }\n")
    flags = (f"-Xcompiler=-fuse-ld={linker}", "-shared", "-o", "l.so")
    repaired(m, "NVS155", *flags, "l.cu")
    m.builds("-c", "l.cu")
    assert codes(m.run(*flags, "l.o")) == ["NVS155"]


def test_strict_refuses_and_a_configure_test_gets_the_true_answer(m):
    m.toolkit("13.2", "8.6")
    m.write("t.cu", THREAD)
    m.refuses("NVS151", "--safe-build-repair=strict", "-c", "t.cu", status=2)
    os.makedirs(m.project / "cmTC_1.dir")
    assert m.run("-c", "t.cu", "-o", "cmTC_1.dir/t.o").returncode > 0
