"""Extensions of the real PyTorch, built through nvcc-safe and run on a real GPU."""

import importlib.util
import json
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

from test_builds import REPOSITORY, Project, gpus

sys.path.append(str(REPOSITORY / "tests"))
from recipes import blocks  # noqa: E402

# PyTorch's own headers take a minute to compile, so the kernel is called through ctypes.
SOURCE = """
__global__ void twice(float *x) { x[threadIdx.x] *= 2; }
extern "C" int launch(float *x, int count) {
    twice<<<1, count>>>(x);
    int error = cudaGetLastError();
    return error ? error : cudaDeviceSynchronize();
}
"""
JIT = """
from torch.utils.cpp_extension import load
load("twice", ["twice.cu"], build_directory=".", is_python_module=False, verbose=True)
"""
SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="twice", ext_modules=[CUDAExtension("twice", ["twice.cu"])], py_modules=[],
      cmdclass={"build_ext": BuildExtension}, script_args=["build_ext", "--inplace"])
"""
CALL = """
import ctypes, glob, torch
x = torch.arange(3.0, device="cuda")
library = ctypes.CDLL(glob.glob("./twice*.so")[0])
print("result:", library.launch(ctypes.c_void_p(x.data_ptr()), 3), x.tolist())
"""
OLD_API = """
import torch
from torch.utils.cpp_extension import load
module = load("old", ["old.cu"], build_directory=".", extra_cuda_cflags=["-std=c++14"])
source, copy = torch.arange(5.0, device="cuda"), torch.zeros(5, device="cuda")
print("result:", module.copy_blocks(source, copy), copy.tolist())
for arguments in ((source.cpu(), copy), (source, copy[:2])):
    try:
        module.copy_blocks(*arguments)
    except RuntimeError as error:
        print(str(error).splitlines()[0])
"""
BINDING = """
#include <torch/csrc/utils/pybind.h>
PYBIND11_MODULE(old, module) { module.def("copy_blocks", &copy_blocks); }
"""
RIGHT = "result: 0 [0.0, 2.0, 4.0]"


@unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
@unittest.skipUnless([sm for sm, _ in gpus()][:1] == ["90"], "needs a GPU of capability 9.0")
class Extensions(Project):
    def build(self, name, script, preamble):
        directory = self.project / name
        directory.mkdir()
        (directory / "twice.cu").write_text(SOURCE)
        (directory / "setup.py").write_text(script + CALL)
        done = self.execute("sh", "-ec", f"cd {name}\n{preamble}\n{sys.executable} setup.py 2>&1")
        return done.stdout + done.stderr

    def test_jit_and_setuptools(self):
        del self.env["TMPDIR"]
        for name in ("CUDA_HOME", "CUDA_PATH", "TORCH_CUDA_ARCH_LIST"):
            self.env.pop(name, None)
        recipe = dict(blocks("python.md", "Without exec"))["sh"]
        stale = "export TORCH_CUDA_ARCH_LIST=8.0"
        cases = {
            "jit": (JIT, recipe),
            "setuptools": (SETUP, recipe),
            "stale-plain": (JIT, stale),
            "stale-jit": (JIT, f"{stale} PYTORCH_NVCC=nvcc-safe CC=gcc"),
            "stale-setuptools": (SETUP, f"{stale} PYTORCH_NVCC=nvcc-safe CC=gcc"),
        }
        with ThreadPoolExecutor(len(cases)) as pool:
            outputs = pool.map(lambda name: self.build(name, *cases[name]), cases)
            output_of_case = dict(zip(cases, outputs, strict=True))

        self.assertIn("result: 209 [0.0, 1.0, 2.0]", output_of_case.pop("stale-plain"))
        for name, output in output_of_case.items():
            with self.subTest(name):
                self.assertIn(RIGHT, output)
                self.assertEqual("NVS027" in output, name.startswith("stale"), output)
                self.assert_follows_pytorch(output)

    def test_the_old_api_under_exec(self):
        source = (REPOSITORY / "tests/gpu/old_api/pytorch.cu").read_text()
        (self.project / "old.cu").write_text(source + BINDING)
        done = self.succeeds("nvcc-safe", "exec", "--", sys.executable, "-c", OLD_API)
        self.assertEqual(
            done.stdout.splitlines(),
            [
                "result: 6 [0.0, 1.0, 2.0, 3.0, 4.0]",
                "the source is on cpu",
                "the sizes differ by -3",
            ],
        )

    def assert_follows_pytorch(self, output):
        """Asks why the call that Ninja printed got its toolkit."""
        call = output.split("] nvcc-safe ")[1].splitlines()[0]
        explained = self.succeeds("sh", "-c", f"nvcc-safe explain --json {call}").stdout
        self.assertEqual(json.loads(explained)["choices"]["toolkit"]["origin"], "PyTorch's headers")
        print(f"\nnvcc-safe {call}", flush=True)
