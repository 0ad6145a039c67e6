"""Builds generated projects of several files, and runs their host code.

Each must print the value that it passed between its files and keep its kernel, or be refused with
a code. WHOLE_PROGRAM_SEEDS=N builds more of them.
"""

import os
import random
import re
from dataclasses import dataclass

import pytest

import lab
from machine import NVCC_SAFE

pytestmark = pytest.mark.slow

# The last test says what these must cover. Few seeds split a type by the dialect alone.
SEEDS = sorted({*range(int(os.environ.get("WHOLE_PROGRAM_SEEDS", "8"))), 9, 13, 18, 40, 93})

# Each type crosses from g++'s file to nvcc's. The last two have another layout in some builds.
SHARED = {
    "plain": "struct Shared { char tag; int count; };\n",
    "dialect": "struct Shared {\n#if __cplusplus >= 201703L\n  long more;\n#endif\n"
    "  int count;\n};\n",
    "toolkit": "#include <cuda_runtime.h>\nstruct Shared { cudaDeviceProp gpu; int count; };\n",
}
# The test that guards the kernel's body, and whether plain nvcc's default arch passes it.
GUARDS = {"1": True, "__CUDA_ARCH__ < 800": True, "__CUDA_ARCH__ >= 800": False}
MAIN = """#include <cstdio>
#include "shared.h"
int main() { Shared both[2] = {}; both[0].count = 7; std::printf("%d\\n", count(both[0])); }
"""


@dataclass(frozen=True)
class Project:
    toolkit: str  # of nvcc
    headers: str  # the toolkit whose headers g++ is given
    route: str
    standard: str
    shared: str
    guard: str
    uses_cccl: bool
    uses_old_shuffle: bool
    uses_archive: bool

    @property
    def is_sound(self):
        """Whether nothing in it disagrees, so that a refusal would be a fault too."""
        is_raised = self.uses_cccl and self.toolkit == "13.2" and self.standard == "-std=c++14"
        return not (
            (self.shared == "toolkit" and self.headers != self.toolkit)
            or (self.route == "variable" and self.headers != self.toolkit)
            or (self.shared == "dialect" and is_raised)
            or (self.uses_old_shuffle and not GUARDS[self.guard])
        )


def generate(seed):
    chance = random.Random(seed)
    toolkit, other = chance.sample(["12.4", "13.2"], 2)
    return Project(
        toolkit=toolkit,
        headers=chance.choice([toolkit, other]),
        route=chance.choice(["exec", "pinned", "off-path", "variable"]),
        standard=chance.choice(["", "-std=c++14", "-std=c++14", "-std=c++17"]),
        shared=chance.choice(sorted(SHARED)),
        guard=chance.choice(sorted(GUARDS)),
        uses_cccl=chance.random() < 0.6,
        uses_old_shuffle=toolkit == "12.4" and chance.random() < 0.4,
        uses_archive=chance.random() < 0.5,
    )


def home(version):
    return lab.nvcc(version).parents[1]


def write(m, project, nvcc):
    m.write("shared.h", SHARED[project.shared] + "int count(const Shared &);\n")
    m.write("main.cpp", MAIN)
    m.write(
        "count.cu",
        "#include <cuda/std/cstddef>\n" * project.uses_cccl
        + '#include "shared.h"\nint count(const Shared &shared) { return shared.count; }\n'
        + f"__global__ void fill(int *p) {{\n#if {project.guard}\n  *p = 424242;\n#endif\n}}\n"
        + "__global__ void shift(int *p) { *p = __shfl_down(*p, 1); }\n" * project.uses_old_shuffle,
    )
    include = home(project.headers) / "targets/x86_64-linux/include"
    main = "libmain.a" if project.uses_archive else "main.o"
    m.write(
        "Makefile",
        f"app: count.o {main}\n\t{nvcc} $^ -o $@\n"
        f"count.o:\n\t{nvcc} {project.standard} -c count.cu\n"
        f"main.o:\n\tg++ {project.standard} -I{include} -c main.cpp\n"
        "libmain.a: main.o\n\tar rc $@ $^\n",
    )


def build_command(m, project):
    """Sets the machine up so that nvcc-safe reaches the project's toolkit by its route."""
    m.share_data()
    m.set(gpu_targets="9.0", gpu_driver="13.2")
    if project.route == "variable":
        m.add_to_path(lab.nvcc(project.headers).parent)
        m.env["CUDA_HOME"] = str(home(project.toolkit))
        write(m, project, NVCC_SAFE)
        return ["make"]
    if project.route == "off-path":
        m.hide_system_places()
        m.set(toolkit_search=home(project.toolkit))
    else:
        m.toolkit(project.toolkit, pinned=project.route == "pinned")
    write(m, project, "nvcc")
    return [NVCC_SAFE, "exec", "--", "make"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_project_prints_what_one_toolchain_gives_or_is_refused(m, seed):
    project = generate(seed)
    command = build_command(m, project)
    # A second run finds some objects up to date, and must not get past a refusal that way.
    for _ in range(2):
        done = m.execute(*command)
        if done.returncode != 0:
            assert re.search(r"^nvcc-safe: error NVS\d+", done.stderr, re.M), done.stderr
            assert not project.is_sound, f"{project}\n{done.stderr}"
            assert not (m.project / "app").exists()
            continue
        assert m.succeeds("./app").stdout == "7\n", project
        assert "424242" in m.succeeds(lab.tool("cuobjdump"), "-ptx", "app").stdout, project


def test_the_seeds_cover_each_kind_of_disagreement():
    projects = [generate(seed) for seed in SEEDS]
    unsound = [project for project in projects if not project.is_sound]
    assert len(unsound) < len(projects) / 2
    assert any(p.shared == "toolkit" and p.route != "variable" for p in unsound)
    assert any(p.shared == "dialect" and p.headers == p.toolkit for p in unsound)
    assert any(p.uses_old_shuffle and not GUARDS[p.guard] for p in unsound)
    assert any(p.uses_old_shuffle and p.is_sound for p in projects)
    for group in (unsound, set(projects) - set(unsound)):
        assert {p.route for p in group} == {"exec", "pinned", "off-path", "variable"}
