"""The wheel for Windows, with conda-forge's Windows build of Python and its pip."""

import re
import subprocess

import lab
import wheels
from windows.pc import on_z
from windows.test_real_nvcc import assert_has_kernels

# Every Windows has these. Wine also has DLLs that Windows may lack, so a run would not show it.
SYSTEM_DLLS = {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "version.dll"}


def succeeds(pc, line):
    """Under Wine, Python starts only if its streams were opened by a Windows program."""
    done = pc.execute(f'cmd /s /c "{line} <nul >log 2>&1"')
    assert done.returncode == 0, pc.path("log").read_text()


def test_pip_installs_a_program_that_compiles_and_removes_every_file(pc):
    wheel, python = wheels.find(wheels.WINDOWS), lab.part("win-python")
    # micromamba puts pip where a Python for Linux would look for it.
    (pip,) = python.glob("lib/python3.??/site-packages/pip")
    pip = rf'D:\venv\Scripts\python.exe "{on_z(pip)}" --disable-pip-version-check'
    succeeds(pc, rf'"{on_z(python)}\python.exe" -m venv --without-pip D:\venv')
    before = wheels.files_in(pc.path(r"D:\venv"))
    succeeds(pc, f'{pip} install --no-index --find-links "{on_z(wheel.parent)}" nvcc-safe')

    pc.program = r"D:\venv\Scripts\nvcc-safe.exe"
    headers = subprocess.check_output(
        ["x86_64-w64-mingw32-objdump", "-p", pc.path(pc.program)], text=True
    )
    assert set(re.findall(r"dll name: (.*)", headers.lower())) == SYSTEM_DLLS
    assert pc.builds("--safe-version").stdout.split()[1] == wheel.name.split("-")[1]
    assert pc.path(r"D:\venv\share\nvcc-safe\msbuild\nvcc-safe.props").exists()
    pc.real_toolkit()
    pc.builds("-c k.cu")
    assert_has_kernels(pc, "k.obj")

    succeeds(pc, f"{pip} uninstall --yes nvcc-safe")
    assert wheels.files_in(pc.path(r"D:\venv")) == before


def test_it_has_the_metadata_and_licences_of_the_x86_64_wheel():
    assert wheels.metadata(wheels.WINDOWS) == wheels.metadata(wheels.X86_64)
