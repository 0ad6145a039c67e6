"""The chosen toolkit must agree with the build's variables, directories and objects."""

import json
import re
import sys

import pytest

import lab
from machine import NVCC_SAFE, codes, message

PROPERTIES = """#include <cuda_runtime_api.h>
int count() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); return p.multiProcessorCount; }
"""


def home(version):
    return lab.nvcc(version).parent.parent


def target(version):
    return next(home(version).glob("targets/*"))


def message_codes(m, *arguments):
    """Returns the severity and code of each message for a call, without running nvcc."""
    return [f"{each['severity']} {each['code']}" for each in m.explain(*arguments)["messages"]]


def run_with_fix(m, text, *arguments):
    line = re.search("export .*", text)[0]
    return m.succeeds("sh", "-c", f'{line}; "$@"', "sh", NVCC_SAFE, *arguments)


def run_with_setting(m, text, *arguments):
    m.set(toolkit_nvcc=re.search("set toolkit.nvcc = (.*)", text)[1])
    return m.builds(*arguments)


def choose(m, version, plain):
    m.toolkit(plain, "8.6", pinned=False)
    m.set(toolkit_nvcc=home(version))


@pytest.fixture
def stand_ins(m):
    """Installs stand-in toolkits with 11.4 on PATH, and returns their roots by release."""
    m.own_cache()
    m.set(gpu_targets="7.0", gpu_driver="11.4")
    roots = {v: m.old_toolkit(v, [70]).parent.parent for v in ("10.2", "11.0", "11.4")}
    m.add_to_path(roots["11.4"] / "bin")
    return roots


def test_variables_for_two_majors_are_refused_and_each_fix_works(m, stand_ins):
    m.env.update(CUDA_HOME=str(stand_ins["10.2"]), CUDA_PATH=str(stand_ins["11.0"]))
    refusal = m.run("-c", "k.cu")
    assert all(str(root) in message(refusal, "error", "NVS018") for root in stand_ins.values())
    for line, version in zip(
        re.findall("export .*", refusal.stderr), ["11.4", "10.2"], strict=True
    ):
        explained = json.loads(run_with_fix(m, line, "explain", "--json").stdout)
        assert explained["messages"] == [] and version in explained["choices"]["toolkit"]["value"]
    assert message_codes(m, "k.cu") == message_codes(m, "-ptx", "k.cu") == ["warning NVS018"]


def test_variables_for_two_minors_are_reported_once_and_the_fix_works(m, stand_ins):
    m.env.update(CUDA_HOME=str(stand_ins["11.0"]))
    before = m.builds("--safe-fingerprint")
    reported = message(m.builds("-c", "k.cu"), "warning", "NVS018")
    assert str(stand_ins["11.0"]) in reported and str(stand_ins["11.4"]) in reported
    assert codes(m.builds("-c", "k.cu")) == []
    after = m.builds("--safe-fingerprint")
    assert (before.stdout, before.stderr) == (after.stdout, after.stderr)

    links = json.loads(m.run("doctor", "--json").stdout)["chain"]
    assert [link["name"] for link in links if "NVS018" in str(link)] == ["toolkit"]
    assert json.loads(run_with_fix(m, reported, "explain", "--json").stdout)["messages"] == []


def test_after_env_the_fix_keeps_the_requested_toolkit(m, stand_ins):
    m.env.update(json.loads(m.builds("env", "--json", "--safe-toolkit-nvcc=11.4").stdout))
    assert message_codes(m) == []
    m.env.update(
        json.loads(m.builds("env", "--json", f"--safe-toolkit-nvcc={stand_ins['10.2']}").stdout)
    )
    reported = message(m.builds("-c", "k.cu"), "warning", "NVS018")
    explained = json.loads(run_with_fix(m, reported, "explain", "--json").stdout)
    assert explained["messages"] == [] and "10.2" in explained["choices"]["toolkit"]["value"]


def test_directories_are_judged_by_the_runtime_in_them(m):
    m.toolkit("12.9", "8.6", pinned=False)
    (m.project / "link").symlink_to(target("13.2"))
    (m.project / "same").symlink_to(target("12.9"))
    for path, number in [
        ("nvidia/cuda_runtime/include", 11080),
        ("static/include", 12040),
        ("copy/include", 12090),
    ]:
        m.write(f"{path}/cuda_runtime_api.h", f"#define CUDART_VERSION  {number}\n")
    for path in [
        "nvidia/cuda_runtime/lib/libcudart.so.11.0",
        "nvidia/cu12/lib/libcudart.so.12",
        "nvidia/cudnn/lib/libcudnn.so.9",
        "static/lib64/libcudart_static.a",
        "static/lib64/stubs/libcublas.so",
        "static/lib/libcudart_static.a",
        "static/lib/stubs/libcuda.so",
        "static/include/nccl/nccl.h",
        "debian/x86_64-linux-gnu/libcudart.so.11.8.89",
        "conda/lib/libcudart.so.13.0.96",
    ]:
        m.write(path, "")
    (m.project / "debian/x86_64-linux-gnu/libcudart.so").symlink_to("libcudart.so.11.8.89")
    m.write("options", "-isystem link/include")

    for flag, release in {
        "-Ilink/include/": "13.2",
        "-Ilink/include/cccl": "13.2",
        "-optf=options": "13.2",
        f"-L{home('12.4')}/lib": "12.4",
        "-Xlinker=-Llink/lib": "13.2",
        "-Invidia/cuda_runtime/include": "11.8",
        "-Lnvidia/cuda_runtime/lib": "11.8",
        "-Lstatic/lib64/stubs": "12.4",
        "-Ldebian/x86_64-linux-gnu": "11.8",
    }.items():
        explained = m.explain("k.cu", flag)
        (reported,) = explained["messages"]
        severity = "warning" if "-L" in flag else "error"
        assert (reported["severity"], reported["code"]) == (severity, "NVS103")
        assert f"of CUDA {release} in" in str(reported) and "12.9" in str(reported)
    harmless = "-Isame/include -Lsame/lib -Icopy/include -Istatic/include/nccl -Lconda/lib"
    harmless += " -Lnvidia/cu12/lib -Lnvidia/cudnn/lib -Lstatic/lib/stubs -Imissing -Lk.cu"
    assert message_codes(m, "k.cu", *harmless.split()) == []


def test_headers_of_the_toolkit_that_we_did_not_choose_are_refused(m):
    choose(m, "12.9", plain="13.2")
    arguments = (f"-I{target('13.2')}/include", "-c", "k.cu")
    reported = m.refuses("NVS103", *arguments)
    assert run_with_setting(m, reported, *arguments).stderr == ""


def test_the_headers_of_a_call_settle_which_of_two_named_toolkits_it_means(m):
    m.toolkit("13.2", "8.6", pinned=False)
    m.env["CUDA_HOME"] = str(home("12.9"))
    for version in ("12.9", "13.2"):
        assert version in m.choice("toolkit", f"-I{target(version)}/include", "-c", "k.cu")


def test_objects_with_the_headers_of_plain_nvcc_are_refused(m):
    choose(m, "12.9", plain="13.2")
    m.write("p.cpp", PROPERTIES)
    m.write("main.cpp", "int count();\nint main() { return count(); }\n")
    compile = ("g++", f"-I{target('13.2')}/include", "-fPIC", "p.cpp")
    m.succeeds(*compile, "-c")
    m.succeeds(*compile, "-c", "-flto", "-o", "lto.o")
    m.succeeds("ar", "rc", "libp.a", "p.o")
    m.succeeds("ar", "rcT", "libthin.a", "p.o")
    for inputs in ["lto.o", "libp.a", "libthin.a", "-L. -lp", "-L. -l:libp.a", "-Xlinker libp.a"]:
        assert "error NVS019" in message_codes(m, "main.cpp", *inputs.split()), inputs

    m.succeeds(*compile, "-shared", "-o", "libp.so")
    assert "error NVS019" not in message_codes(m, "main.cpp", "-L.", "-lp")
    assert "error NVS019" in message_codes(m, "main.cpp", "-L.", "-Xlinker=-Bstatic,-lp,-Bdynamic")

    reported = m.refuses("NVS019", "main.cpp", "p.o")
    assert not (m.project / "a.out").exists()
    assert run_with_setting(m, reported, "main.cpp", "p.o").stderr == ""


@pytest.mark.slow
@pytest.mark.parametrize("code", ["sm_86", "compute_86"])
def test_device_code_shows_its_toolkit_and_an_older_one_keeps_linking(m, code):
    for version in ("12.9", "13.2"):
        flags = (f"-gencode=arch=compute_86,code={code}", "-o", f"{version}.o")
        m.succeeds(lab.nvcc(version), "-c", "main.cu", *flags)
    choose(m, "12.9", plain="13.2")
    assert "compiled by CUDA 13.2" in m.refuses("NVS019", "13.2.o")
    m.env["PATH"] = f"{home('12.9')}/bin:{m.env['PATH']}"
    m.set(toolkit_nvcc=home("13.2"))
    assert "NVS019" not in codes(m.builds("12.9.o"))


def test_the_table_of_symbols_agrees_with_the_real_headers(m):
    lines = (lab.REPOSITORY / "conf/runtime_symbols.tsv").read_text().splitlines()
    _, *rows = (line.split("\t") for line in lines if not line.startswith("#"))
    m.write("api.c", "#include <cuda_runtime_api.h>\n")
    declared = {}
    for major, version in ((12, "12.9"), (13, "13.2")):
        text = m.succeeds("gcc", "-E", "-P", f"-I{target(version)}/include", "api.c").stdout
        declared[major] = set(re.findall(r"extern [^;(]*(?:\(\(\w+\)\)[^;(]*)?\b(cuda\w+)\(", text))
    for symbol, called_by, _, _ in rows:
        spans = [(each.split("-")[0], each.split("-")[-1]) for each in called_by.split(",")]
        for major, names in declared.items():
            listed = any(int(low or 0) <= major <= int(high or 99) for low, high in spans)
            assert listed == (symbol in names), (symbol, major)


@pytest.mark.parametrize("library", ["missing", "cublas"])
def test_many_directories_and_libraries_take_little_memory(m, library):
    m.quick_toolkit()
    m.set(gpu_targets="7.0")
    m.write("options", "".join(f"-Ld{i} -l{library}{i}\n" for i in range(3000)))
    m.write(f"d2999/lib{library}7.so.1", "")
    m.builds("explain", "k.o")
    peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True)"
    peak += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    command = (sys.executable, "-c", peak, NVCC_SAFE, "explain", "k.o", "-optf", "options")
    m.env["ASAN_OPTIONS"] = "quarantine_size_mb=1"
    done = m.succeeds(*command)
    assert int(done.stdout.split()[-1]) < 100 * 1024
    assert codes(done) == (["NVS017"] if library == "cublas" else [])
