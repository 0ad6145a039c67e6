"""Each folder of src/ and include/ includes only the folders that the table allows."""

import re
import subprocess

import lab

# The layers, from the bottom up. A folder may include the folders of earlier rows, but not the
# others in its row.
LAYERS = [
    ["base"],
    ["os"],
    ["args"],
    ["settings"],
    ["objfile"],
    ["facts"],
    ["toolchain"],
    ["plan", "machine"],
    ["build"],
    ["proof"],
    ["diagnose"],
    ["steps"],
    ["report"],
    ["provision"],
    ["check", "doctor", "exec", "init", "msbuild"],
    ["commands"],
    ["main.c", "make_manual.c"],
]
LEVELS = {folder: level for level, row in enumerate(LAYERS) for folder in row}
ROOTS = [lab.REPOSITORY / "src", lab.REPOSITORY / "include"]


def folder_of(path):
    return path.resolve().relative_to(lab.REPOSITORY).parts[1]


def includes():
    """Yields each file together with each project header that it includes."""
    for path in (path for root in ROOTS for path in root.rglob("*.[ch]")):
        for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M):
            beside = path.parent / name
            yield path, beside if beside.exists() else lab.REPOSITORY / "include" / name


def test_a_folder_includes_only_the_layers_below_it():
    pairs = {(folder_of(path), folder_of(header)) for path, header in includes()}
    assert {user for user, _ in pairs} == set(LEVELS)
    assert [(a, b) for a, b in pairs if a != b and LEVELS[b] >= LEVELS[a]] == []


def test_a_header_in_src_is_private_to_its_folder():
    for path, header in includes():
        if header.resolve().is_relative_to(ROOTS[0]):
            assert path.is_relative_to(ROOTS[0]) and folder_of(path) == folder_of(header), path


def test_all_headers_compile_together():
    """This proves that no two headers define the same name."""
    headers = [path for root in ROOTS for path in root.rglob("*.h") if "windows" not in path.parts]
    source = "".join(f'#include "{path}"\n' for path in headers)
    command = ["cc", "-std=c11", "-D_GNU_SOURCE", "-Werror", "-fsyntax-only", "-xc", "-"]
    done = subprocess.run(
        [*command, f"-I{ROOTS[1]}"], input=source, text=True, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr
