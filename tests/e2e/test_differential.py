"""Runs generated command lines with plain nvcc and with nvcc-safe, and compares the results.

Plain nvcc is given the targets that nvcc-safe would choose. DIFFERENTIAL_SEEDS=N runs more lines.
"""

import os
import random
import re
import shlex
import shutil

import pytest

import lab
from machine import KERNEL, NVCC_SAFE, without_our_messages

pytestmark = pytest.mark.slow

TOOLKITS = ["12.4", "13.2"]
MAIN = '#include <stdio.h>\nint main(void) { puts("ran"); return 3; }\n'
GOOD = {
    "kernel.cu": KERNEL,
    "sub dir/warns.cu": "__global__ void warns() { int unused; }\n",
    "host.cpp": "#warning from the host\nint host() { return 1; }\n",
    "plain.c": "/* see k.cuh and <<<1, 1>>> */\nint plain(void) { int new = 0; return new; }\n",
}
BAD = {
    "typo.cu": "__global__ void typo(int *p) { *p = nope; }\n",
    "branch.cu": "__global__ void k(int *p) {\n#if __CUDA_ARCH__ >= 800\n*p = nope;\n#endif\n}\n",
    "header.cu": '#include "missing.cuh"\n',
    "directive.cu": "#ifndef SIZE\n#error define SIZE\n#endif\n",
    "assembly.cu": '__global__ void assembly() { asm("no.such.instruction;"); }\n',
    "undefined.cu": "void elsewhere();\nvoid undefined() { elsewhere(); }\n",
    "typo.cpp": "// __global__ is only mentioned\nint x = nope;\n",
    "bool.c": "/* shared with kernels.cuh */\nint f(void) { bool ok = true; return ok; }\n",
    "absent.cu": None,
}
MODES = ["-c", "-c", "-dc", "-E", "-M", "-ptx", "-cubin", "-fatbin", "-lib", "", "--run"]
EXTRAS = [
    "-O2", "-g", "-DSIZE=4", "-std=c++17", "-Xcompiler -Wall", "-Werror all-warnings", "-MD",
    "-MMD -MF /dev/stdout", "-time times.csv", "-Xptxas -v", "--no-such-option",
]  # fmt: skip


def generate(seed):
    """Returns the toolkit, the shell line ({} is the compiler), and whether it names a target."""
    chance = random.Random(seed)
    mode = chance.choice(MODES)
    inputs = chance.sample(sorted(GOOD), chance.choice([1, 1, 2]))
    if chance.random() < 0.5:
        inputs[chance.randrange(len(inputs))] = chance.choice(sorted(BAD))
    if mode in ("", "--run"):
        inputs.append("main.c")
    outputs = ["", "", "-odir out", "-o out/result"]
    if mode in ("-E", "-M", "-ptx"):
        outputs.append("-o /dev/stdout")
    words = [mode, chance.choice(outputs), *chance.sample(EXTRAS, chance.randrange(3))]

    prefix = ""
    if len(inputs) == 1 and inputs != ["absent.cu"] and chance.random() < 0.3:
        language = {"cu": "cu", "cpp": "c++", "c": "c"}[inputs[0].split(".")[1]]
        stream = "-" if language == "cu" else chance.choice(["-", "/dev/stdin"])
        prefix, inputs = f"cat {shlex.quote(inputs[0])} | ", ["-x", language, stream]
    words.insert(chance.randrange(len(words) + 1), shlex.join(inputs))
    is_named = chance.random() < 0.3
    line = f"{prefix}{{}} {'-arch=sm_86 ' * is_named}{' '.join(words)}"
    return chance.choice(TOOLKITS), line + chance.choice(["", "", " 2>&1"]), is_named


def without_varying_text(text):
    """Removes the temporary names and the times, which differ between any two runs."""
    text = re.sub(r"/nvcc-safe-\w{6}/", "/", text)
    text = re.sub(r"(tmpxft|_INTERNAL|_GLOBAL__N_)_[0-9a-f_-]+", r"\1_", text)
    text = re.sub(r".*nvcc \(driver\).*\n", "", text)  # --run starts nvcc again, for the program
    return re.sub(r"[\d.]+( ,)? ms", "ms", text)


def observe(m, line):
    """Runs the line in a fresh project, and returns everything that a build tool could observe."""
    shutil.rmtree(m.project)
    sources = {**GOOD, **BAD, "main.c": MAIN, "out/.keep": ""}
    for name, text in sources.items():
        if text is not None:
            m.write(name, text)
    m.log.write_text("")
    done = m.execute("sh", "-c", line)

    made = {}
    for path in m.project.rglob("*"):
        name = str(path.relative_to(m.project))
        if path.is_file() and name not in sources:
            data = path.read_bytes()
            is_text = b"\0" not in data
            listing = m.execute(lab.BUILD / "tests/list-images", name).stdout
            images = sorted(set(re.findall(r"\b(?:sm|compute)_\d+", listing)))
            made[name] = without_varying_text(data.decode()) if is_text else images
    # Count only the runs of the user's call: not trial compiles, and not starts of a built program.
    runs = [
        run
        for run in m.logged("^nvcc ")
        if re.search(r"\w\.c(u|pp)?\b|-x ", run) and "smoke" not in run
    ]
    return {
        "status": done.returncode,
        "stdout": without_varying_text(without_our_messages(done.stdout)),
        "diagnostics": without_varying_text(without_our_messages(done.stderr)),
        "files": made,
        "runs": len(runs),
    }


@pytest.mark.parametrize("seed", range(int(os.environ.get("DIFFERENTIAL_SEEDS", "48"))))
def test_nvcc_safe_does_what_plain_nvcc_does(m, seed):
    version, line, is_named = generate(seed)
    m.toolkit(version, "8.6")
    spy = m.log_nvcc_calls()

    plain = observe(m, line.format(f"{spy} {'' if is_named else '-arch=sm_86'}"))
    assert plain["runs"] == 1
    assert observe(m, line.format(NVCC_SAFE)) == plain, line
