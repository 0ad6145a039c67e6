"""A program whose subcommands were overlapped computes what plain nvcc's does."""

import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor

from test_builds import REPOSITORY, Project, gpus

VARIANTS = ("-O3", "-g -G", "-lineinfo", "-rdc=true", "-rdc=true -dlto")


@unittest.skipUnless(gpus(), "needs a GPU")
class Overlap(Project):
    def run_program(self, compiler, number, flags):
        name, log = f"{compiler}{number}", self.project / f"{number}.log"
        own = [f"--safe-build-log={log}"] if compiler == "nvcc-safe" else []
        self.succeeds(compiler, *own, *flags, "-c", "mixed.cu", "-o", f"{name}.o")
        self.succeeds(compiler, *flags, f"{name}.o", "-o", name)
        if own:
            self.assertIn("subcommand\tassembler", log.read_text())
        return self.succeeds(self.project / name).stdout

    def test_both_ways_give_the_same_results(self):
        del self.env["TMPDIR"]
        shutil.copy(REPOSITORY / "tests/gpu/mixed.cu", self.project)
        sm = gpus()[0][0]
        variants = [f"-arch=sm_{sm} {flags}" for flags in VARIANTS]
        variants.append(" ".join(f"-gencode=arch=compute_{n},code=sm_{n}" for n in ("75", sm)))
        for compiler in ("nvcc", "nvcc-safe"):
            with ThreadPoolExecutor(3) as pool:
                runs = [
                    pool.submit(self.run_program, compiler, number, flags.split())
                    for number, flags in enumerate(variants)
                ]
            self.assertEqual([run.result() for run in runs], ["39 18 34 0\n"] * len(variants))
