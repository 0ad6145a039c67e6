"""How host compilers are found and chosen."""

import pytest

import lab
from machine import NVCC_SAFE, message


def chosen(m, *arguments):
    return m.choice("host_compiler", *arguments)


@pytest.mark.slow
def test_a_default_that_is_too_new_is_replaced_silently(m):
    nvcc = m.toolkit("12.4", "8.6")
    m.default_gcc(14)
    assert "unsupported GNU version" in m.execute(nvcc, "-c", "k.cu").stderr
    assert m.builds("main.cu").stderr == ""
    assert chosen(m).startswith("/usr/bin/g++-12 ")

    # CMake sets these while it configures but not while it builds, so they must be ignored.
    m.env.update(CXX="g++-11", CUDAHOSTCXX="g++-11")
    assert chosen(m).startswith("/usr/bin/g++-12 ")

    # Plain nvcc can link an object from GCC 14, although GCC 12's C++ library cannot.
    m.write(
        "new.cpp",
        "#include <string>\nint main(int c, char **v) {\n"
        "std::string s = *v; return s.replace(0, 1, v[c - 1]).size(); }\n",
    )
    m.succeeds("g++", "-O2", "-std=c++20", "-c", "new.cpp")
    assert m.execute("g++-12", "new.o").returncode != 0
    assert m.builds("new.o").stderr == ""


@pytest.mark.slow
def test_a_gcc_without_its_cxx(m):
    m.toolkit("12.4", "8.6")
    m.script(
        "gcc",
        'case " $* " in *" c++ "*) echo "cannot execute cc1plus" >&2; exit 1;; esac\n'
        'exec /usr/bin/gcc "$@"',
    )
    m.builds("-c", "k.cu")


@pytest.mark.slow
def test_a_named_compiler_that_fails_is_replaced_and_not_repeated(m):
    m.toolkit("12.0", "8.6")
    m.env["NVCC_PREPEND_FLAGS"] = f"-ccbin {lab.gxx(14)}"
    done = m.builds("-c", "k.cu")
    assert done.stderr == message(done, "warning", "NVS032") + "\n"


@pytest.mark.slow
def test_the_ccbin_variable_works_on_a_toolkit_that_ignores_it(m):
    m.toolkit("12.0", "8.6")
    m.env["NVCC_CCBIN"] = "clang++"
    m.write("clang.cu", "#ifndef __clang__\n#error\n#endif\n")
    m.builds("-M", "clang.cu")


@pytest.mark.slow
def test_when_none_fits_the_range_and_the_command_follow_nvccs_error(m):
    m.toolkit("12.0", "8.6")
    m.default_gcc(16)
    m.hide_other_compilers()
    m.mount("--bind", m.write("os-release", 'ID=ubuntu\nVERSION_ID="22.04"\n'), "/etc/os-release")
    done = m.run("-c", "k.cu")
    advice = message(done, "error", "NVS030")
    assert done.returncode == 1 and done.stderr.index("host_config.h") < done.stderr.index("NVS030")
    assert "GCC 6 to 12 or clang up to 14" in advice and "sudo apt install g++-12" in advice


@pytest.mark.slow
def test_the_trial_carries_the_calls_sysroot(m):
    m.toolkit("12.4", "8.6")
    m.set(host_compiler=lab.gxx(12))
    assert "passes" in m.explain()["choices"]["host_compiler"]["reason"]
    (m.root / "empty").mkdir()
    m.hide_system_places()
    explained = m.explain("-Xcompiler", f"--sysroot={m.root}/empty", "-c", "k.cu")
    assert "without this call's flags" in explained["choices"]["host_compiler"]["reason"]


@pytest.mark.parametrize(
    "place",
    [
        "system/opt/rh/gcc-toolset-6/root/usr/bin/g++",
        "system/opt/rh/devtoolset-6/root/usr/bin/g++",
        "system/opt/homebrew/bin/g++-6",
        "system/opt/local/bin/g++-mp-6",
        "system/usr/local/gcc-6/bin/g++",
        "usr/x86_64-pc-linux-gnu/gcc-bin/6/g++",
        "conda/bin/x86_64-conda-linux-gnu-g++",
        "searched/gcc-6/bin/g++",
    ],
)
def test_the_standard_locations_are_searched(m, place):
    (m.root / "usr").mkdir()
    m.mount("-t", "overlay", "-o", f"lowerdir={m.root}/usr:/usr", "none", "/usr")
    m.hide_system_places()
    m.set(toolkit_nvcc=m.old_toolkit("9.1", [30, 61], gcc_max=6), host_search=m.root / "searched")
    m.env["CONDA_PREFIX"] = str(m.root / "conda")
    m.old_gcc(str(m.root / place), "6.5")
    assert chosen(m).endswith(f"{place.split('/', 1)[1]} (GCC 6.5)")


def test_ccaches_links_are_skipped(m):
    m.set(toolkit_nvcc=m.old_toolkit("11.4", [52], gcc_max=11))
    for name in ("gcc", "g++", "g++-11"):
        (m.bin / name).symlink_to(lab.system_program("ccache"))
    assert chosen(m).startswith(f"{lab.gxx(11)} ")


def test_a_missing_gxx_is_found_outside_path(m):
    m.set(toolkit_nvcc=m.old_toolkit("11.4", [52]))
    (m.bin / "gcc").symlink_to(lab.system_program("gcc-11"))
    m.env["PATH"] = str(m.bin)
    assert chosen(m).startswith(f"{lab.gxx(11)} ")


def test_a_pinned_c_driver_becomes_its_cxx_driver(m):
    lab.gxx(11)
    m.quick_toolkit()
    m.set(host_compiler="gcc-11")
    assert m.explain()["command"][1:3] == ["-ccbin", "g++-11"]
    m.refuses("NVS031", "--safe-host-compiler=g++-3", "-c", "k.cu")


@pytest.mark.slow
def test_cmake_needs_only_the_compilers_name(m):
    m.toolkit("12.4", "8.6")
    m.default_gcc(14)
    m.env["TMPDIR"] = str(m.root / "gone")
    m.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.19)
project(p CUDA)
include(CheckCompilerFlag)
check_compiler_flag(CUDA -gencode=arch=compute_120,code=sm_120 HAS_BLACKWELL)
message(STATUS "blackwell=${HAS_BLACKWELL};")
add_executable(app main.cu)
""",
    )
    configured = m.succeeds("cmake", "-B", "b", "-G", "Ninja", f"-DCMAKE_CUDA_COMPILER={NVCC_SAFE}")
    assert "NVIDIA 12.4" in configured.stdout and "blackwell=;" in configured.stdout
    m.succeeds("cmake", "--build", "b")
    assert m.images("b/app") == {"sm_86", "compute_86"}
