"""A build that gpu.only has narrowed prints what the whole build prints, on a real GPU."""

import unittest

from test_builds import Project, gpus

TARGETS = [f"-gencode=arch=compute_{sm},code=[sm_{sm},compute_{sm}]" for sm in (75, 80, 90)]
SOURCES = {
    "shared.h": """#include <thrust/device_vector.h>
        void fill(thrust::device_vector<int> &values);
        __device__ int arch_of_callee();""",
    "fill.cu": """#include "shared.h"
        #include <thrust/sequence.h>
        void fill(thrust::device_vector<int> &values) {
            thrust::sequence(values.begin(), values.end());
        }""",
    "callee.cu": """__device__ int arch_of_callee() {
        #ifdef __CUDA_ARCH__
            return __CUDA_ARCH__;
        #else
            return 0;
        #endif
        }""",
    "main.cu": """#include "shared.h"
        #include <cstdio>
        #include <thrust/reduce.h>
        #ifndef __CUDACC_RDC__
        #include "callee.cu"
        #endif
        __global__ void report(int *arch) { *arch = arch_of_callee(); }
        int main() {
            thrust::device_vector<int> values(1000), arch(1);
            fill(values);
            report<<<1, 1>>>(arch.data().get());
            std::printf("%d %d\\n", thrust::reduce(values.begin(), values.end()), int(arch[0]));
        }""",
}


@unittest.skipUnless([sm for sm, _ in gpus()][:1] == ["90"], "needs a GPU of capability 9.0")
class OnlyMyGpu(Project):
    def output_of(self, only, flags, sources):
        self.env["NVCC_SAFE_GPU_ONLY"] = only
        self.succeeds("nvcc-safe", *flags, "-c", *sources)
        objects = [name.replace(".cu", ".o") for name in sources]
        self.succeeds("nvcc-safe", *flags, *objects, "-o", only)
        return self.succeeds(f"./{only}").stdout

    def assert_same(self, flags, sources, arch):
        for name, text in SOURCES.items():
            (self.project / name).write_text(text + "\n")
        for only in ("off", "on"):
            self.assertEqual(self.output_of(only, flags, sources), f"499500 {arch}\n")
        self.assertLess(*((self.project / name).stat().st_size for name in ("on", "off")))

    def test_thrust_across_files(self):
        self.assert_same(TARGETS, ["main.cu", "fill.cu"], 900)

    def test_machine_code_in_place_of_the_drivers(self):
        self.assert_same(TARGETS[:2], ["main.cu", "fill.cu"], 800)
        self.env["CUDA_DISABLE_PTX_JIT"] = "1"
        self.assertEqual(self.succeeds("./on").stdout, "499500 800\n")

    def test_relocatable_code(self):
        self.assert_same([*TARGETS, "-rdc=true"], ["main.cu", "fill.cu", "callee.cu"], 900)

    def test_relocatable_code_that_the_driver_compiles_from_ptx(self):
        self.assert_same([*TARGETS[:2], "-rdc=true"], ["main.cu", "fill.cu", "callee.cu"], 800)
