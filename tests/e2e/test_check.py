"""The check command, and the checks that follow a compile.

These tests use the stand-in driver. tests/gpu uses the real one.
"""

import json
import platform
import shutil
import subprocess

import pytest

import lab
from machine import KERNEL, codes, message

EXAMPLE = lab.REPOSITORY / "kernels/vector_add.cu"
SM_80 = "-gencode=arch=compute_80,code=sm_80"
OTHER = 'namespace n { __global__ void other(float *) {} }\nextern "C" __global__ void bare(int) {}'


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Returns a directory of files that plain nvcc 12.4 builds once for the session."""
    directory = tmp_path_factory.mktemp("built")
    (directory / "other.cu").write_text(OTHER)
    (directory / "main.c").write_text("int main(void) { return 0; }\n")
    for flags in (
        f"-arch=sm_80 -c {EXAMPLE} -o add.o --keep",
        f"-arch=sm_80 -dc {EXAMPLE} -o add-dc.o",
        f"{SM_80} -c other.cu",
        "-arch=sm_80 add.o -o app",
        "-arch=sm_80 add-dc.o -o app-rdc",
        "-arch=sm_80 add.o other.o -o mixed",
        "-arch=sm_80 main.c -o hostly",
        "-c main.c",
        "-lib other.o -o libother.a",
    ):
        subprocess.run([lab.nvcc("12.4"), *flags.split()], cwd=directory, check=True)
    for name, kept in (("add.ptx", "vector_add.ptx"), ("add.cubin", "vector_add.sm_80.cubin")):
        shutil.copy(directory / kept, directory / name)
    return directory


@pytest.fixture
def files(m, built):
    for path in built.iterdir():
        if not path.name.startswith("vector_add"):
            (m.project / path.name).symlink_to(path)
    m.set(gpu_targets="9.0", gpu_driver="13.0")


@pytest.fixture
def gpu(m, files):
    m.own_cache()
    m.driver("9.0")
    m.set(gpu_targets="auto", gpu_driver="auto")
    shutil.copy(EXAMPLE.with_name("nvcc-safe.ini"), m.project)


@pytest.fixture
def compiler(m, gpu):
    """An nvcc whose output is whichever file $PRODUCT names."""
    real = m.old_toolkit("12.4", [50, 80, 86, 90])
    body = f"""{real} "$@" || exit
for word; do case $before in -o) output=$word ;; esac; before=$word; done
case $output in /*) ;; *) rm "$output" && cp "$PRODUCT" "$output" ;; esac"""
    spy = m.script(
        str(real.with_name("spy")), f'case "$*" in *" -o "*) ;; *) exec {real} "$@" ;; esac\n{body}'
    )
    m.set(toolkit_nvcc=spy)

    def compile_to(product, *arguments):
        m.env["PRODUCT"] = product
        return m.run(*arguments, "k.cu", "-o", "out")

    return compile_to


def check(m, *arguments):
    done = m.run("check", "--json", *arguments)
    report = json.loads(done.stdout)
    assert (report["status"], done.stderr) == (done.returncode, "")
    return report


def verdicts(m, *arguments):
    report = check(m, *arguments)
    return report["status"], [t["verdict"] for file in report["files"] for t in file["targets"]]


def proof(m, *arguments):
    report = check(m, *arguments)
    (found,) = report["files"][0]["proofs"]
    return report["status"], found["result"], found["reason"]


@pytest.mark.parametrize("name", ["app", "app-rdc", "add.o", "add-dc.o"])
def test_each_target_gets_its_verdict(m, files, name):
    m.set(gpu_targets="7.5, 8.6, 9.0")
    assert verdicts(m, name) == (1, ["will not run", "machine code", "by JIT"])
    assert verdicts(m, "--safe-gpu-targets=8.6,9.0", "--strict", name)[0] == 0


def test_the_text_gives_the_reason_and_the_fix(m, files):
    done = m.run("check", "--safe-gpu-driver=12.2", "app", "main.o", "hostly")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout == (
        "app: program from CUDA 12.4 with sm_80, compute_80\n"
        "  sm_90: will not run: its compute_80 PTX needs a driver for CUDA 12.4, and the driver "
        "supports only 12.2\n"
        "    fix: rebuild with -gencode=arch=compute_90,code=sm_90, or update the driver to 550 or "
        "later\n"
        "main.o: object with no device code\n"
        "hostly: program from CUDA 12.4 with sm_80\n"
        "  sm_90: no kernels\n"
    )


def test_partly_names_the_kernels_and_fails_only_when_strict(m, files):
    (file,) = check(m, "mixed")["files"]
    assert sorted(file["targets"][0].pop("left_out")) == ["bare", "n::other(float*)"]
    assert file == {
        "path": "mixed",
        "problem": None,
        "kind": "program",
        "toolkit": "12.4",
        "images": ["sm_80", "compute_80"],
        "targets": [
            {
                "target": "sm_90",
                "verdict": "partly",
                "reason": "some kernels are built only for sm_80",
                "fix": "rebuild with -gencode=arch=compute_90,code=sm_90",
                "left_out_is_complete": True,
            }
        ],
        "proofs": [],
    }
    assert "n::other(float*)" in m.builds("check", "mixed").stdout
    assert verdicts(m, "--strict", "mixed") == (1, ["partly"])


def test_a_driver_of_an_older_major_runs_nothing(m, files):
    m.set(gpu_targets="8.0", gpu_driver="11.8")
    done = m.run("check", "app", "add.cubin")
    assert done.stdout.count("needs a driver for CUDA 12.0") == 2


def test_with_no_gpu_it_checks_for_the_fallback_and_says_so(m, files):
    m.set(gpu_targets="auto")
    report = check(m, "app")
    assert [t["target"] for t in report["files"][0]["targets"]] == [
        f"sm_{n}0" for n in range(5, 10)
    ]
    assert [each["code"] for each in report["messages"]] == ["NVS020"]


def test_an_unreadable_file_is_status_2_and_the_rest_are_still_checked(m, files):
    m.write("cut", (m.project / "app").read_bytes()[:5000])
    m.write("--strict\n", "text")
    for name, problem in (("cut", "truncated"), ("gone", "opened"), ("/dev/null", "regular")):
        assert problem in m.refuses("NVS060", "check", name, status=2)
    report = check(m, "--", "--strict\n", "other.o")
    assert report["status"] == 2
    assert report["files"][0]["path"] == "--strict\n"
    assert report["files"][1]["targets"][0]["verdict"] == "will not run"


def test_misuse_is_status_2(m, files):
    for arguments in ([], ["--strikt", "app"], ["--launch", "app"]):
        m.refuses("NVS009", "check", *arguments, status=2)
    assert check(m, "--safe-gpu-targets=9,0", "app")["messages"][0]["code"] == "NVS005"


def test_load_leaves_out_the_link_stub_and_relinks_what_the_runtime_would(m, gpu):
    assert proof(m, "--load", "app") == (0, "passed", None)
    assert m.logged("cuModule|cuLink") == ["cuModuleLoad"]
    assert proof(m, "--load", "app-rdc") == (0, "passed", None)
    assert m.logged("cuModule|cuLink")[1:] == ["cuLinkComplete", "cuModuleLoad"]


@pytest.mark.parametrize(
    "call, fault, result, cause",
    [
        ("CONTEXT", "46", "skipped", "exclusive"),
        ("CONTEXT", "hang", "skipped", "in 1 s"),
        ("LOAD", "2", "skipped", "out of memory"),
        ("LOAD", "hang", "skipped", "in 1 s"),
        ("LOAD", "218", "failed", "cannot compile"),
        ("LOAD", "crash", "failed", "signal 9"),
        ("SYNCHRONIZE", "700", "failed", "illegal address"),
        ("SYNCHRONIZE", "hang", "failed", "still running"),
    ],
)
def test_a_gpu_problem_skips_the_check_and_a_bad_file_fails_it(m, gpu, call, fault, result, cause):
    m.env[f"STANDIN_{call}"] = fault
    m.set(smoke_timeout=1 if fault == "hang" else 20)
    status, found, reason = proof(m, "--launch" if call == "SYNCHRONIZE" else "--load", "app")
    assert (status, found) == (int(result == "failed"), result)
    assert cause in reason


def test_a_large_jit_compile_is_skipped(m, gpu):
    m.write("big.ptx", (m.project / "add.ptx").read_text() + 5_000_000 * " ")
    assert "too much" in proof(m, "--load", "big.ptx")[2]
    assert m.logged("cuModule") == []


def test_no_gpu_is_never_a_pass(m, files):
    assert proof(m, "--load", "app")[:2] == (0, "skipped")
    assert proof(m, "--load", "--strict", "app")[:2] == (1, "skipped")


@pytest.mark.parametrize("name", ["app", "app-rdc", "add.o", "add-dc.o", "add.ptx"])
def test_the_example_is_launched_from_any_file(m, gpu, name):
    assert proof(m, "--launch", name) == (0, "passed", None)
    assert m.logged("cuLaunch") == ["cuLaunchKernel _Z3addPKiS0_Pii 1x1x1 5x1x1 0"]
    wrong = "sums[3] is 0, not 44 (2 of 5 values are wrong)"
    assert proof(m, "--launch", "--safe-launch-block=3", name) == (1, "failed", wrong)


def test_mismatched_launch_arguments_are_refused_without_a_gpu(m, files):
    m.write("nvcc-safe.ini", "[launch]\nkernel = bare\narguments = double x = 1\n")
    printed = m.refuses("NVS067", "check", "--launch", "other.o", status=2)
    assert "nvcc-safe.ini:3" in printed and "has 4 bytes" in printed
    for name in ("add.ptx", "add.cubin"):
        printed = m.refuses(
            "NVS067", "check", "--launch", "--safe-launch-kernel=add", name, status=2
        )
        assert "takes 4 arguments, not 1" in printed
    assert "add(int const*" in m.refuses("NVS068", "check", "--launch", "app", status=2)


def test_a_compile_proves_its_output_in_silence(m, compiler):
    done = compiler("app")
    assert (done.returncode, done.stderr) == (0, "")
    assert len(m.logged("cuModuleLoad")) == 2 and len(m.logged("cuLaunch")) == 1


def test_a_relink_that_changed_no_device_code_is_not_loaded_again(m, compiler):
    (m.project / "nvcc-safe.ini").unlink()
    program = (m.project / "app").read_bytes()
    m.write("host-changed", program.replace(b"{1,2,3,4,5} +", b"{1,2,3,4,6} +"))
    for product, loads in (("app", 1), ("host-changed", 1), ("app-rdc", 2)):
        assert compiler(product).stderr == ""
        assert len(m.logged("cuModuleLoad")) == loads


def test_an_object_costs_no_driver_call(m, compiler):
    (m.project / "nvcc-safe.ini").unlink()
    assert compiler("add.o", "-c").stderr == ""
    assert m.logged("cuCtx") == []


@pytest.mark.parametrize(
    "product, variables, code",
    [
        ("other.o", {}, "NVS061"),
        ("mixed", {}, "NVS062"),
        ("app", {"STANDIN_LOAD": "218"}, "NVS063"),
        ("app", {"NVCC_SAFE_LAUNCH_EXPECT": "sums = 1"}, "NVS065"),
        ("app", {"NVCC_SAFE_LAUNCH_ARGUMENTS": "int sums[5]"}, "NVS067"),
    ],
)
def test_a_failed_proof_warns_and_under_require_fails(m, compiler, product, variables, code):
    m.env.update(variables)
    done = compiler(product)
    assert (done.returncode, codes(done)) == (0, [code])
    assert "check.outputs = off" in message(done, "warning", code)
    assert compiler(product, "--safe-check-outputs=off").stderr == ""

    done = compiler(product, "--safe-smoke-mode=require")
    assert (done.returncode, codes(done)) == (1, [code])
    assert not (m.project / "out").exists()


def test_a_skipped_proof_is_noted_once_and_fails_under_require(m, compiler):
    m.env["STANDIN_CONTEXT"] = "46"
    assert codes(compiler("app")) == ["NVS064", "NVS066"]
    assert codes(compiler("app")) == []
    assert compiler("app", "--safe-smoke-mode=require").returncode == 1


def test_a_mistyped_kernel_is_noticed_in_a_program(m, compiler):
    m.set(launch_kernel="ad", smoke_mode="require")
    assert compiler("add.o", "-c").stderr == ""
    assert "add(" in message(compiler("app"), "warning", "NVS068")


def test_a_librarys_kernels_for_other_gpus_raise_no_alarm(m, compiler):
    assert compiler("mixed", "-lother").stderr == ""


def test_a_kernel_is_launched_from_an_archive_that_the_link_took_in(m, compiler):
    m.write("nvcc-safe.ini", "[launch]\nkernel = bare\narguments = int n = 1")
    assert "only for sm_80" in message(compiler("mixed", "-lother"), "warning", "NVS065")


def test_dry_runs_probes_and_fallback_builds_are_not_checked(m, compiler):
    assert compiler("other.o", "-c", "--dryrun").stderr == ""
    (m.project / "cmTC_12345.dir").mkdir()
    assert m.builds("-c", "k.cu", "-o", "cmTC_12345.dir/k.o").stderr == ""
    assert m.builds("--safe-smoke-mode=require", "-c", "k.cu", "-o", "/dev/null").stderr == ""
    m.driver("")
    assert codes(compiler("other.o", "-c")) == ["NVS020"]


def test_images_are_checked_even_when_the_driver_is_not_used(m, compiler):
    m.set(gpu_targets="9.0")
    cross = f"-target-dir={'sbsa' if platform.machine() == 'x86_64' else 'x86_64'}-linux"
    for flag in ("--safe-smoke-mode=off", cross):
        assert codes(compiler("mixed", flag)) == ["NVS062"]
    assert m.logged("cuCtx") == []


@pytest.mark.slow
def test_outputs_are_found_under_nvccs_default_names(m, files):
    m.toolkit("12.4", "8.6", any_release=True)
    m.set(build_repair="off", smoke_mode="off")
    m.write("sub/a.b.cu", KERNEL)
    m.write("o/keep", "")
    for flags, names in (
        ("-c -odir o k.cu sub/a.b.cu", ["o/k.o", "o/a.b.o"]),
        ("-cubin k.cu", ["k.cubin"]),
        ("-odir o main.o o/k.o", ["o/a.out"]),
        ("-lib o/k.o", ["a.a"]),
    ):
        printed = m.builds("-gencode=arch=compute_90,code=sm_90", *flags.split()).stderr
        assert [line.split()[3] for line in printed.splitlines() if "NVS061" in line] == names


@pytest.mark.slow
def test_cudadevrt_raises_no_alarm(m, files):
    m.toolkit("12.4", "8.6, 9.0", any_release=True)
    m.write("nested.cu", "__global__ void in() {} __global__ void out() { in<<<1, 1>>>(); }")
    assert m.builds("-rdc=true", "nested.cu", "main.o", "-lcudadevrt").stderr == ""
    assert verdicts(m, "--strict", "a.out") == (0, ["machine code", "machine code"])


@pytest.mark.slow
def test_static_cublas_raises_no_alarm(m, files):
    lab.extra("cuda-11.8")
    m.toolkit("11.8", "8.6")
    call = "cublasSgemm(0, CUBLAS_OP_N, CUBLAS_OP_N, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)"
    m.write("blas.cu", f"#include <cublas_v2.h>\n{KERNEL}int main() {{ return {call}; }}")
    done = m.builds("blas.cu", "-lcublas_static", "-lcublasLt_static", "-lculibos")
    assert done.stderr == ""
    assert verdicts(m, "a.out") == (0, ["partly"])
    (m.project / "a.out").unlink()
