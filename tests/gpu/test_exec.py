"""Python builds under `exec`, on a real GPU."""

import importlib.util
import json
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

from test_builds import Project, gpus
from test_pytorch import CALL, RIGHT, SETUP, SOURCE

CUPY = """
import cupy
source = 'extern "C" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }'
x = cupy.asarray([0, 1, 2], dtype="float32")
cupy.RawKernel(source, "twice", options=("-pthread",), backend="nvcc")((1,), (3,), (x,))
print(x.get().tolist())
"""


@unittest.skipUnless([sm for sm, _ in gpus()][:1] == ["90"], "needs a GPU of capability 9.0")
class Exec(Project):
    def setUp(self):
        super().setUp()
        del self.env["TMPDIR"]

    def build_wheel(self, archs):
        """Builds a wheel under exec, and returns the summary and what the extension computes."""
        directory = self.project / archs
        directory.mkdir()
        (directory / "twice.cu").write_text(SOURCE)
        (directory / "setup.py").write_text(
            SETUP.replace(', script_args=["build_ext", "--inplace"]', "")
        )
        (directory / "call.py").write_text(CALL)
        line = f"""cd {archs}
            TORCH_CUDA_ARCH_LIST={archs} nvcc-safe exec -- $0 -m pip wheel --no-build-isolation .
            $0 -m zipfile -e twice*.whl .
            $0 call.py"""
        return self.succeeds("sh", "-ec", line, sys.executable)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_pip_wheel_ends_by_saying_whether_the_extension_runs(self):
        with ThreadPoolExecutor(3) as pool:
            too_new, stale, right = pool.map(self.build_wheel, ("12.0", "8.0", "9.0"))
        print(f"\n{too_new.stderr}", flush=True)
        self.assertRegex(too_new.stderr, r"NVS061: .*twice.*\.so will not run on .*\n  fix: .*\n$")
        self.assertIn("[0.0, 1.0, 2.0]", too_new.stdout)
        self.assertIn("NVS027", stale.stderr)
        self.assertIn(RIGHT, stale.stdout)
        self.assertEqual(right.stderr, "nvcc-safe: 2 nvcc calls were seen.\n")
        self.assertIn(RIGHT, right.stdout)

    @unittest.skipUnless(importlib.util.find_spec("cupy"), "needs CuPy")
    def test_cupys_nvcc_backend_gets_a_repair(self):
        self.env["CUPY_CACHE_DIR"] = str(self.project / "cupy")
        self.assertIn("-pthread", self.execute(sys.executable, "-c", CUPY).stderr)
        done = self.succeeds("nvcc-safe", "exec", "--report=r", "--", sys.executable, "-c", CUPY)
        self.assertEqual(done.stdout, "[0.0, 2.0, 4.0]\n")
        report = json.loads((self.project / "r").read_text())
        self.assertEqual([each["code"] for each in report["warnings"]], ["NVS036"])
