"""The env command, evaluated by real shells."""

import json
import shlex

import pytest

import lab
from machine import KERNEL
from recipes import blocks, follow

AWKWARD = "a b'c\"d $(touch pwned) `touch pwned` $HOME \\ \\' %PATH% ^&|<>;#*{,} ‘’“” 工具😀\nz\\"
PRINT = "/usr/bin/env -0"


def exports(m, *flags):
    return json.loads(m.builds("env", "--json", *flags).stdout)


@pytest.mark.parametrize("shell", ["dash", "bash", "fish", "powershell"])
def test_special_characters_in_a_path_are_quoted(m, shell):
    m.own_cache()
    m.install()
    nvcc = m.old_toolkit("11.4", [70, 86], root=m.root / AWKWARD)
    m.set(toolkit_nvcc=nvcc, gpu_targets="7.0 8.6")
    compiler = m.script(str(m.root / AWKWARD / "g++"), 'exec /usr/bin/g++ "$@"')
    m.set(host_compiler=compiler)
    m.write(m.root / AWKWARD / "include/host_config.h", "")
    expected = exports(m)
    assert expected["CUDA_INC_PATH"] == str(m.root / AWKWARD / "include")
    assert shlex.split(expected["CUDA_CFLAGS"]) == [f"-I{m.root / AWKWARD}/include"]
    # nvcc's shell would execute part of these two paths, so they are exported as links.
    assert nvcc.samefile(expected["CUDACXX"]) and "pwned" not in expected["CUDACXX"]
    assert compiler.samefile(expected["CUDAHOSTCXX"]) and "pwned" not in expected["CUDAHOSTCXX"]
    assert shlex.split(expected["CUDA_NVCCFLAGS"])[:2] == ["-ccbin", expected["CUDAHOSTCXX"]]

    recipes = dict(blocks("commands.md", "Shells"))
    if shell == "powershell":
        m.env.update(POWERSHELL_TELEMETRY_OPTOUT="1", POWERSHELL_UPDATECHECK="Off")
        words = (lab.part("powershell/bin/pwsh"), "-NoProfile", "-Command")
        script = recipes[shell] + f"{PRINT} > variables"
    else:
        words = (lab.system_program(shell), "-c")
        script = recipes.get(shell, recipes["sh"]) + f"{PRINT} > variables"
    assert m.succeeds(*words, script).stderr == ""
    entries = (m.project / "variables").read_text().split("\0")
    assert {f"{name}={value}" for name, value in expected.items()} <= set(entries)
    assert not (m.project / "pwned").exists()


def test_what_cmd_is_given(m):
    m.own_cache()
    m.set(gpu_targets="8.6", toolkit_nvcc=m.old_toolkit("11.4", [86], root=m.root / "%A% (&^)"))
    lines = m.builds("env", "--shell=cmd").stdout.splitlines()
    assert f"@set CUDA_HOME={m.root}/%%A%% ^(^&^^^)" in lines

    m.set(toolkit_nvcc=m.old_toolkit("11.4", [86], root=m.root / "!A!"))
    assert "CUDACXX" in m.refuses("NVS122", "env", "--shell=cmd")
    assert m.run("env", "--shell=cmd").stdout == ""


def test_a_path_that_is_not_utf_8(m):
    m.own_cache()
    root = m.root / "\udcff"
    m.set(gpu_targets="8.6", toolkit_nvcc=m.old_toolkit("11.4", [86], root=root))
    m.install()
    m.succeeds("sh", "-ec", 'eval "$(nvcc-safe env)"; test -x "$CUDACXX"')
    m.refuses("NVS122", "env", "--shell=powershell")


@pytest.mark.parametrize(
    ("toolkit", "targets", "cmake", "pytorch"),
    [
        ("12.4", "8.0 9.0a", "80-real;90a", "8.0;9.0a+PTX"),
        ("12.4", "8.6 12.0", "86-real;90-virtual", "8.6;9.0+PTX"),
        ("12.9", "10.0f", "100f", "10.0+PTX"),
    ],
)
def test_the_lists_of_targets(m, toolkit, targets, cmake, pytorch):
    m.toolkit(toolkit, targets)
    variables = exports(m)
    assert (variables["CUDAARCHS"], variables["TORCH_CUDA_ARCH_LIST"]) == (cmake, pytorch)


def test_the_users_lists_stay_and_ours_follow_the_settings(m):
    m.quick_toolkit()
    m.set(gpu_targets="8.6")
    m.install()
    script = """eval "$(nvcc-safe env)"; eval "$(nvcc-safe env --safe-gpu-targets=7.0)"
        echo "$CUDAARCHS $TORCH_CUDA_ARCH_LIST"
        CUDAARCHS='75;80'; eval "$(nvcc-safe env)"; eval "$(nvcc-safe env)"
        echo "$CUDAARCHS $TORCH_CUDA_ARCH_LIST"
        """
    assert m.succeeds("sh", "-ec", script).stdout == "70 7.0+PTX\n75;80 8.6+PTX\n"

    m.env.update(TORCH_CUDA_ARCH_LIST="7.5 8.0", CUDAARCHS="")
    assert (exports(m)["TORCH_CUDA_ARCH_LIST"], exports(m)["CUDAARCHS"]) == ("7.5 8.0", "86")
    for shell in ("sh", "fish", "powershell", "cmd"):
        script = m.builds("env", f"--shell={shell}").stdout
        assert "7.5 8.0" in script and "+PTX" not in script


def test_a_refusal_prints_no_variable(m):
    m.quick_toolkit()
    for status, flag in ((1, "--safe-gpu-targets=2.0"), (2, "--shell=csh"), (2, "k.cu")):
        done = m.run("env", flag)
        assert (done.returncode, done.stdout) == (status, "")


@pytest.mark.slow
def test_the_variables_build_without_us_where_the_default_compiler_is_refused(m):
    m.toolkit("12.4", "8.6", any_release=True)
    m.default_gcc(14)
    m.install()
    m.write("k.cu", KERNEL)
    m.write("main.cpp", "#include <cuda_runtime.h>\nint main() { cudaGetLastError(); }\n")
    follow(m, "integration.md", "Building without nvcc-safe")
    assert m.images("app") == {"sm_86", "compute_86"}

    m.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p CUDA)\n"
        "add_executable(app main.cu)\n")  # fmt: skip
    m.succeeds("sh", "-ec", 'eval "$(nvcc-safe env)"; cmake -B b; cmake --build b')
    assert m.images("b/app") == {"sm_86", "compute_86"}
