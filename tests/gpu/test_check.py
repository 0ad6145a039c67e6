"""Compares the results of check, --load and --launch with what a real GPU does."""

import contextlib
import importlib.util
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from test_builds import BUILD, REPOSITORY, gpus

NVCC_SAFE = BUILD / "nvcc-safe"
MATRIX = Path(os.environ.get("MATRIX", BUILD / "matrix")).resolve()
TORCH = importlib.util.find_spec("torch")
OPEN = "__device__ void elsewhere(); __global__ void call() { elsewhere(); }"


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def show(*lines):
    print("".join(f"\n    {line}" for line in lines), flush=True)


@unittest.skipUnless(gpus(), "needs a GPU")
class OnGpu(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.project = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.project)

    @classmethod
    def execute(cls, *words, **variables):
        env = {
            **os.environ,
            "NVCC_SAFE_CACHE_DIR": str(cls.project / "cache"),
            "CUDA_VISIBLE_DEVICES": gpus()[0][1],
            "CUDA_CACHE_DISABLE": "1",
            **variables,
        }
        return subprocess.run(
            words, cwd=cls.project, env=env, capture_output=True, text=True, check=False
        )

    def check(self, *arguments):
        """Returns the exit status and the findings for the one file."""
        done = self.execute(NVCC_SAFE, "check", "--json", *arguments)
        report = json.loads(done.stdout)
        self.assertEqual(report["messages"], [])
        return done.returncode, report["files"][0]


@unittest.skipUnless(MATRIX.exists(), "needs the programs of make-matrix, in $MATRIX")
class Matrix(OnGpu):
    def kernels_that_ran(self, program, **variables):
        lines = self.execute(program, **variables).stdout.splitlines()
        self.assertTrue(lines, f"{program} printed nothing")
        return [line == "7 0" for line in lines]

    def what_happens(self, program):
        ran = self.kernels_that_ran(program)
        if not all(ran):
            return "partly" if any(ran) else "will not run"
        without_jit = self.kernels_that_ran(program, CUDA_DISABLE_PTX_JIT="1")
        return "machine code" if all(without_jit) else "by JIT"

    def compare(self, program):
        _, found = self.check("--load", program)
        return found["targets"][0]["verdict"], self.what_happens(program), found["proofs"][0]

    def test_each_verdict_is_what_happens(self):
        programs = sorted(MATRIX.glob("*/*"))
        self.assertGreaterEqual(len(programs), 40)
        totals = Counter()
        for program, (verdict, truth, load) in zip(
            programs, in_parallel(self.compare, programs), strict=True
        ):
            with self.subTest(program.relative_to(MATRIX)):
                totals[truth, "as told" if verdict == truth else f"TOLD {verdict}"] += 1
                self.assertEqual(verdict, truth)
                self.assertEqual(load["result"] == "passed", truth != "will not run", load)
        show(f"{len(programs)} builds", *(f"{n:3} {', '.join(k)}" for k, n in totals.most_common()))


@unittest.skipUnless(TORCH, "needs PyTorch")
class Libraries(OnGpu):
    def test_pytorch_and_its_libraries_raise_no_alarm(self):
        packages = Path(TORCH.origin).parents[1]
        paths = [*packages.glob("torch/lib/*.so"), *packages.glob("nvidia/*/lib/*.so*")]
        done = self.execute(NVCC_SAFE, "check", "--json", *paths)
        verdicts = {
            Path(file["path"]).name: file["targets"][0]["verdict"]
            for file in json.loads(done.stdout)["files"]
            if file["targets"]
        }
        show(f"{len(paths)} libraries, of which {len(verdicts)} have device code", verdicts)
        self.assertIn("libtorch_cuda.so", verdicts)
        self.assertEqual(done.returncode, 0, done.stdout[-2000:])

    def test_the_driver_loads_every_compatible_container_in_pytorch(self):
        library = Path(TORCH.origin).parent / "lib/libtorch_cuda.so"
        _, found = self.check("--load", "--safe-smoke-timeout=60", library)
        self.assertEqual(found["proofs"][0]["result"], "passed", found["proofs"])


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
class Launch(OnGpu):
    EXAMPLES = {
        "add.o": "-c",
        "add.cubin": "-cubin",
        "add.ptx": "-ptx",
        "add.fatbin": "-fatbin",
        "add-dc.o": "-dc",
        "add": "",
        "add-rdc": "-rdc=true",
        "add-debug": "-G",
        "add-lto": "-rdc=true -dlto",
        "add.so": "-shared -Xcompiler=-fPIC",
        "add.a": "-lib",
    }

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for name in ("kernels/vector_add.cu", "kernels/nvcc-safe.ini", "tests/gpu/kernels.cu"):
            shutil.copy(REPOSITORY / name, cls.project)
        strictly = [NVCC_SAFE, "--safe-smoke-mode=require"]
        commands = [
            [*strictly, *flags.split(), "vector_add.cu", "-o", name]
            for name, flags in cls.EXAMPLES.items()
        ]
        commands += [
            [*strictly, "-c", "kernels.cu"],
            [*strictly, "-dc", "kernels.cu", "-o", "kernels-dc.o"],
            ["nvcc", "-rdc=true", "-arch=sm_75", "vector_add.cu", "-o", "add-relinked"],
        ]
        (cls.project / "open.cu").write_text(OPEN)
        commands += [
            [*strictly, "--safe-launch-kernel=", *flags.split(), "open.cu", "-o", f"open-{number}"]
            for number, flags in enumerate(("-ptx", "-ptx -rdc=true", "-fatbin -rdc=true"))
        ]
        commands.append(
            [
                *strictly,
                "--safe-launch-kernel=call",
                "--safe-launch-arguments=",
                "--safe-launch-expect=",
                "-dc",
                "open.cu",
            ]
        )
        cls.builds = in_parallel(lambda words: cls.execute(*words), commands)

    def launch(self, file="kernels.o", *more, **settings):
        flags = [f"--safe-launch-{name}={value}" for name, value in settings.items()]
        status, found = self.check("--launch", *flags, *more, file)
        (proof,) = found["proofs"]
        self.assertEqual(status, int(proof["result"] == "failed"))
        return proof["reason"] or proof["result"]

    def test_every_kind_of_output_is_proved_in_silence(self):
        for done in self.builds:
            self.assertEqual((done.returncode, done.stderr), (0, ""), done.args)
        files = [*self.EXAMPLES, "add-relinked"]
        self.assertEqual(in_parallel(self.launch, files), len(files) * ["passed"])

    def test_a_wrong_expected_value_fails(self):
        expect = "--safe-launch-expect=sums = {11, 22, 34, 44, 55}"
        self.assertEqual(self.launch("add", expect), "sums[2] is 33, not 34")
        done = self.execute(NVCC_SAFE, expect, "--safe-smoke-mode=require", "-c", "vector_add.cu")
        show(done.stderr.splitlines()[0])
        self.assertEqual(done.returncode, 1)
        self.assertIn("error NVS065", done.stderr)
        self.assertFalse((self.project / "vector_add.o").exists())

    def test_arguments_of_every_kind_arrive(self):
        cases = [
            ("scale<float>", "float v[] = {1, 2, 3}, float f = 0.1", "v = {0.1, 0.2, 0.3}"),
            ("image::scale<double>", "double v[3] = 2, double f = -1.5", "v = -3"),
            (
                "widen",
                "char a = -7, short b = 300, bool c = true, int64_t d = -5000000000,"
                "float e = 0.5, double out[5]",
                "out = {-7, 300, 1, -5e9, 0.5}",
            ),
        ]
        for kernel, arguments, expect in cases:
            answer = self.launch(kernel=kernel, block=3, arguments=arguments, expect=expect)
            self.assertEqual(answer, "passed", kernel)

    def test_a_static_kernel_with_three_dimensions_and_64_kib_of_shared_memory(self):
        for file in ("kernels.o", "kernels-dc.o"):
            answer = self.launch(
                file,
                kernel="count",
                grid="2, 3, 4",
                block="5x6x7",
                shared=65536,
                arguments="unsigned total[1], int *unused = nullptr",
                expect="total = 5040",
            )
            self.assertEqual(answer, "passed", file)

    def test_a_kernel_that_faults_fails_with_the_cause(self):
        stray = self.launch(kernel="stray", arguments="int values[1]", expect="")
        self.assertIn("illegal address", stray)
        insist = self.launch(kernel="insist", arguments="int value = 0", expect="")
        self.assertIn("assertion", insist)
        self.assertIn("CUDA error 1,", self.launch("add", block=2048))

    def test_a_kernel_that_never_ends_is_stopped(self):
        limit = "--safe-smoke-timeout=5"
        answer = self.launch("kernels.o", limit, kernel="spin", arguments="int stop[1]", expect="")
        show(answer)
        self.assertIn("still running after 5 s", answer)
        # Other calls of nvcc-safe on the machine run in other directories.
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (process / "cwd").samefile(self.project):
                    self.assertNotIn(bytes(NVCC_SAFE), (process / "cmdline").read_bytes())
        self.assertEqual(self.launch("add"), "passed")

    def test_ptx_that_only_the_driver_rejects_fails_to_load(self):
        ptx = (self.project / "add.ptx").read_text().replace("ret;", "nonsense;")
        (self.project / "bad.ptx").write_text(ptx)
        status, found = self.check("--load", "bad.ptx")
        show(found["proofs"][0]["reason"])
        self.assertEqual((status, found["targets"][0]["verdict"]), (1, "by JIT"))
        self.assertRegex(found["proofs"][0]["reason"], "CUDA error 218.*line")
