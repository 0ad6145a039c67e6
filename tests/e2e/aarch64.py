"""The aarch64 build and its wheel, with NVIDIA's Arm (sbsa) nvcc, all under qemu-user.

scripts/test-cross runs this file. Its name keeps it out of the tests of the native build.
"""

import shutil

import pytest

import lab
import wheels
from machine import NVCC_SAFE, message

QEMU = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
ELF_AARCH64 = 183
GLIBC = {"ld-linux-aarch64.so.1", "libc.so.6", "libdl.so.2", "libpthread.so.0"}
BUILD_SCRIPT = """import os, subprocess, sys
print(os.confstr("CS_GNU_LIBC_VERSION"))
sys.exit(subprocess.call(sys.argv[1:]))
"""
# The rule by which the kernel gives an ELF file for aarch64 to qemu.
BINFMT_RULE = rf":arm:M:18:\x{ELF_AARCH64:x}\x00::{shutil.which(QEMU[0])}:"


def use_toolkit(m, root):
    for name in ("gcc", "g++"):
        m.script(name, f'exec {lab.system_program(f"aarch64-linux-gnu-{name}")} "$@"')
    m.add_to_path(root / "bin")
    m.set(gpu_targets="9.0", gpu_driver="13.5")


@pytest.fixture
def arm(m):
    """Scripts start the toolkit's programs under qemu, so the kernel needs no binfmt handler."""
    root = m.root / "cuda"
    shutil.copytree(lab.part("aarch64/cuda"), root)
    for path in [*root.glob("bin/*"), *root.glob("nvvm/bin/*")]:
        if path.is_file() and path.suffix != ".profile":
            real = path.rename(path.with_suffix(".aarch64"))
            m.script(str(path), f'exec {" ".join(QEMU)} {real} "$@"')
    use_toolkit(m, root)
    return m


def test_a_program_is_repaired_built_checked_and_run(arm):
    done = arm.succeeds(*QEMU, NVCC_SAFE, "-fPIC", "main.cu")
    assert "-fPIC" in message(done, "warning", "NVS036")
    assert (arm.project / "a.out").read_bytes()[18] == ELF_AARCH64
    assert "sm_90: machine code" in arm.succeeds(*QEMU, NVCC_SAFE, "check", "a.out").stdout
    arm.succeeds(*QEMU, "./a.out")

    # char is unsigned on Arm, so the flag that is harmless on x86 is the one that is refused.
    refused = arm.execute(*QEMU, NVCC_SAFE, "-fsigned-char", "-c", "k.cu")
    assert refused.returncode == 1
    assert "changes the sign of char" in refused.stderr


def test_the_wheel_has_the_metadata_and_licences_of_the_x86_64_wheel():
    assert wheels.metadata(wheels.AARCH64) == wheels.metadata(wheels.X86_64)


@pytest.fixture
def installed(m):
    """Installs the wheel with the pip of conda-forge's Python for Arm, and returns the program."""
    python, wheel = lab.part("aarch64/python/bin/python3"), wheels.find(wheels.AARCH64)
    offline = ["--no-index", f"--find-links={wheel.parent}", "--disable-pip-version-check"]
    m.succeeds(*QEMU, python, "-m", "pip", "install", *offline, f"--prefix={m.root}", "nvcc-safe")
    return m.root / "bin/nvcc-safe"


def start_arm_programs_directly(m):
    """Registers qemu with the kernel, for the user namespace of each command alone."""
    place = m.root / "binfmt"
    place.mkdir()
    m.mounts += [
        f"mount -t binfmt_misc none {place}",
        f"printf %s '{BINFMT_RULE}' >{place}/register",
    ]
    if m.execute("true").returncode:
        pytest.skip("needs binfmt_misc in a user namespace, which came with Linux 6.7")


def test_the_wheel_needs_only_old_glibc(m, installed):
    assert (m.root / "share/man/man1/nvcc-safe.1").exists()
    # auditwheel cannot see this library, because it is embedded in the executable.
    preload = lab.BUILD / "nvcc-safe-preload.so"
    assert preload.read_bytes() in installed.read_bytes()
    wheels.assert_needs_only_old_glibc(m, installed, GLIBC)
    wheels.assert_needs_only_old_glibc(m, preload, {"libdl.so.2"})


def test_exec_repairs_a_call_by_absolute_path_on_the_oldest_glibc(m, installed):
    start_arm_programs_directly(m)
    root = lab.part("aarch64/manylinux/gcc/aarch64-conda-linux-gnu/sysroot")
    m.env.update(QEMU_LD_PREFIX=str(root), LD_BIND_NOW="1")
    use_toolkit(m, lab.part("aarch64/cuda"))
    nvcc, python = lab.part("aarch64/cuda/bin/nvcc"), lab.part("aarch64/python/bin/python3")
    m.write("build.py", BUILD_SCRIPT)
    done = m.succeeds(installed, "exec", "--", python, "build.py", nvcc, "-fPIC", "-c", "k.cu")
    assert done.stdout == "glibc {}.{}\n".format(*wheels.OLDEST_GLIBC)
    assert "-fPIC" in message(done, "warning", "NVS036")
    assert "sm_90: machine code" in m.succeeds(installed, "check", "k.o").stdout
