"""NVIDIA's own nvcc.exe, cudafe++, cicc, ptxas, fatbinary and nvlink, with clang-cl as cl.exe.

A whole compile takes seconds under Wine, so each one here has several awkward paths at once.
"""

import json
import random
import re
import shutil
import subprocess

import pytest

from machine import codes, message
from mirror import Mirror, serving
from windows.pc import KERNEL, TOOLS, on_z

# In each code page, the second byte of the first letter is that of a backslash.
ENDS_IN_BACKSLASH = {932: "ソース", 936: "誠", 950: "功能"}
USES_HEADERS = '#include "own.h"\n#include "order.h"\n#include "found.h"\n' + KERNEL


def assert_has_kernels(pc, name):
    (file,) = json.loads(pc.builds(f'check --json "{name}"').stdout)["files"]
    assert file["toolkit"] == "13.2" and "sm_86" in file["images"]


def write_sources(pc, name):
    """Returns the flags that compile a source in the directory NAME, whose file is NAME too."""
    pc.write(rf"D:\{name}\{name}.cu", USES_HEADERS)
    pc.write(rf"D:\{name}\own.h")
    pc.write(r"first\order.h")
    pc.write(rf"D:\{name}\my headers\order.h", "#error the order of -I has changed\n")
    pc.write(rf"D:\{name}\my headers\found.h")
    return rf'-Ifirst -I"D:\{name}\my headers" D:\{name}\{name}.cu'


def test_a_chinese_user_name(pc):
    pc.real_toolkit()
    pc.user("张三")
    for code_page in (1252, 936):
        pc.code_page = code_page
        assert "Could not open output file" in pc.nvcc("-c k.cu").stdout
    pc.turn_off_short_names()
    assert pc.builds("-c k.cu").stderr == ""
    assert_has_kernels(pc, "k.obj")


@pytest.mark.parametrize(
    ("code_page", "name", "has_short_names"),
    [
        *((code_page, name, False) for code_page, name in ENDS_IN_BACKSLASH.items()),
        (932, "表示するソース", True),
        (1252, "源代码", True),
    ],
)
def test_paths_that_nvcc_cannot_open(pc, code_page, name, has_short_names):
    pc.real_toolkit()
    pc.code_page = code_page
    if not has_short_names:
        pc.turn_off_short_names()
    source = write_sources(pc, name)
    pc.write("i.cu", '#include "found.h"\n')
    assert pc.nvcc(rf"-E D:\{name}\{name}.cu").returncode != 0
    assert pc.nvcc(rf'-E -I"D:\{name}\my headers" i.cu').returncode != 0
    pc.nvcc(rf"-E k.cu -o D:\{name}\{name}.ii")  # it may even exit with 0
    assert not pc.path(rf"D:\{name}\{name}.ii").exists()

    output = rf"D:\{name}\{name}.obj"
    assert name in message(pc.builds(f"-dc {source} -o {output}"), "warning", "NVS100")
    assert_has_kernels(pc, output)
    assert pc.nvcc(f"-dlink -arch=sm_86 {output}").returncode != 0
    pc.builds(rf"-dlink {output} -o D:\{name}\linked.obj")
    assert_has_kernels(pc, rf"D:\{name}\linked.obj")


@pytest.mark.parametrize("code_page", ENDS_IN_BACKSLASH)
def test_a_toolkit_and_a_working_directory_with_such_letters(pc, code_page):
    name = ENDS_IN_BACKSLASH[code_page]
    pc.real_toolkit(rf"D:\{name}\CUDA")
    pc.code_page = code_page
    pc.turn_off_short_names()
    pc.directory = rf"D:\{name}\project"
    pc.write("k.cu", KERNEL)
    assert pc.nvcc("-E k.cu").returncode != 0
    assert codes(pc.builds(rf"-c {pc.directory}\k.cu")) == ["NVS100"]
    assert_has_kernels(pc, "k.obj")


def test_double_byte_letters_that_nvcc_can_open_are_left_alone(pc):
    pc.real_toolkit()
    pc.code_page = 932
    pc.write(r"D:\テスト\k.cu", KERNEL)
    assert pc.builds(r"-ptx D:\テスト\k.cu").stderr == ""
    assert ".entry" in pc.path("k.ptx").read_text()


@pytest.mark.parametrize("name", ["a,b", "%TMP%"])
def test_commas_and_variables_in_paths(pc, name):
    pc.real_toolkit()
    source = write_sources(pc, name)
    assert pc.nvcc(f"-dc {source}").returncode != 0
    message(pc.builds(f"-dc {source}"), "warning", "NVS037")
    pc.builds(rf"-dlink {name}.obj -o D:\{name}\{name}.obj")
    assert_has_kernels(pc, rf"D:\{name}\{name}.obj")


def test_percent_signs_that_name_no_variable_and_a_plain_output_name_stay(pc):
    pc.real_toolkit()
    pc.write(r"D:\My%20Cuda%20App\k.obj")
    pc.write(r"D:\%TMP%\k.obj")
    line = r"-shared D:\My%20Cuda%20App\k.obj -o D:\My%20Cuda%20App\k.dll"
    assert pc.explain(line)["command"][-4:] == line.split()
    command = pc.explain(r"-shared k.cu -o D:\%TMP%\k.dll")["command"]
    assert command[command.index("-o") + 1].endswith("outbox/k.dll")


def test_a_long_command_with_a_directory_that_ends_in_a_backslash(pc):
    pc.real_toolkit()
    pc.write(r"D:\my dir\found.h", "int found;\n")
    pc.write("i.cu", '#include "found.h"\n')
    padding = " ".join(f"-DA_LONG_NAME_TO_FILL_THE_COMMAND_LINE_{n:04}" for n in range(735))
    line = rf'-E i.cu -I"D:\my dir\\" {padding}'
    assert "int found;" in pc.nvcc(line).stdout
    assert "--options-file" in pc.explain(line)["command"]
    assert "int found;" in pc.builds(line).stdout


def first_word_for_nvcc(pc, text):
    """nvcc quotes an unknown option as it has read it. Returns None if it rejects the file."""
    pc.write("flags", text)
    found = re.search(r"Unknown option '(.*)'\n", pc.nvcc("--options-file flags").stdout)
    return found and found[1]


def ours(pc, mode, texts):
    line = subprocess.list2cmdline([on_z(TOOLS / "options-text.exe"), mode, *texts])
    return pc.execute(line).stdout.splitlines()


def random_texts(pieces):
    chance = random.Random(15)
    return ["-zz" + "".join(chance.choices(pieces, k=chance.randint(1, 7))) for _ in range(40)]


def test_options_files_are_read_and_written_as_nvcc_does(pc):
    pc.real_toolkit()
    texts = random_texts(["\\", "\\\\", '"', '"a b"', '" "', '""', '"\\""', " ", "\t", "a", "'"])
    read = [first_word_for_nvcc(pc, text) for text in texts]
    pairs = [pair for pair in zip(read, ours(pc, "read", texts), strict=True) if pair[0]]
    assert len(pairs) > 15 and [real for real, _ in pairs] == [word for _, word in pairs]

    pieces = ["\\", "\\\\", '\\"', " ", "\t", "a", "'", ",", "%TMP%"]
    words = [word.strip() for word in random_texts(pieces)]
    assert [first_word_for_nvcc(pc, text) for text in ours(pc, "write", words)] == words


def test_cccl_gets_the_conforming_preprocessor(pc):
    pc.real_toolkit()
    pc.write("c.cu", "#include <cuda/std/__cccl/preprocessor.h>\n")
    assert "traditional preprocessor" in pc.nvcc("-E c.cu").stderr
    assert codes(pc.builds("-E c.cu")) == ["NVS106"]


def test_32_bits_are_refused_with_the_release_that_has_them(pc):
    pc.real_toolkit()
    assert "'32' is not defined" in pc.nvcc("--machine 32 -c k.cu").stdout
    assert "CUDA 11.8" in message(pc.run("--machine 32 -c k.cu"), "error", "NVS107")


def test_only_my_gpu_keeps_the_arch_list_under_exec(pc):
    pc.real_toolkit()
    archs = "constexpr int archs[] = {__CUDA_ARCH_LIST__};\n"
    pc.write("k.cu", KERNEL + archs + 'static_assert(archs[2] == 900, "");\n')
    targets = " ".join(f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (75, 86, 90))
    assert codes(pc.builds(f"exec --only-my-gpu -- nvcc {targets} -c k.cu")) == ["NVS180"]
    assert pc.run("check k.obj").returncode == 0
    assert pc.run("check --safe-gpu-targets=9.0 k.obj").returncode == 1


def test_provision_installs_it_from_archives(pc):
    pc.real_toolkit()
    mirror = Mirror(pc.root / "mirror", "13.2", "windows-x86_64")
    root = pc.path(r"D:\CUDA")
    folders = {"cuda_nvcc": "bin", "libnvvm": "nvvm", "cuda_cudart": "include"}
    for component, folder in folders.items():
        paths = [path for path in (root / folder).rglob("*") if path.is_file()]
        files = {str(path.relative_to(root)): path for path in paths}
        mirror.add(component, {name: path for name, path in files.items() if "cccl" not in name})
    mirror.add("cuda_crt", {f"lib/{path.name}": path for path in root.glob("lib/x64/*")})
    mirror.add("libnpp", {"include/npp.h": b"", "lib/x64/nppc.lib": b"", "bin/nppc64.dll": b""})
    mirror.add("libcufft", {"include/cufft.h": b"", "lib\\..\\..\\..\\outside": b""})
    mirror.write_table()
    shutil.rmtree(root)
    pc.write(r"D:\Tools\curl.exe", (TOOLS / "curl.exe").read_bytes())
    pc.env["Path"] += r";D:\Tools"
    pc.env["STANDIN_SKIPS_LINK"] = "1"
    del pc.env["CUDA_PATH"]

    with serving(mirror.directory) as server:
        pc.env["NVCC_SAFE_DOWNLOAD_MIRROR"] = server.url
        pc.env["NVCC_SAFE_DOWNLOAD_TABLE"] = r"D:\mirror\archives.tsv"
        pc.builds("provision --yes")
        pc.builds("provision --yes --libraries=npp")
        assert "leads out" in message(
            pc.run("provision --yes --libraries=cufft"), "error", "NVS194"
        )
    prefix = pc.path(rf"{pc.env['LOCALAPPDATA']}\Programs\nvcc-safe\store\cuda-13.2")
    assert (prefix / "lib/x64/nppc.lib").exists() and (prefix / "lib/x64/cudart.lib").exists()
    assert not (prefix / "include/cufft.h").exists()
    pc.builds("-c k.cu")
    assert_has_kernels(pc, "k.obj")
    pc.builds("provision --remove=cuda-13.2")
    assert not prefix.exists()
