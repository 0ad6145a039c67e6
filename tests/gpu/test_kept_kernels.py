"""A kernel that has code only for older GPUs computes what plain nvcc's does, on a real GPU."""

import unittest

from test_builds import Project, gpus

SOURCES = {
    "old.cu": """#include <thrust/device_vector.h>
        #include <thrust/sort.h>
        __global__ void count_down(int *values) {
        #if __CUDA_ARCH__ < 800
            values[blockIdx.x] = gridDim.x - blockIdx.x;
        #endif
        }
        void fill(thrust::device_vector<int> &values) {
            values.resize(100000);
            count_down<<<values.size(), 1>>>(values.data().get());
            thrust::sort(values.begin(), values.end());
        }""",
    "main.cu": """#include <cstdio>
        #include <thrust/device_vector.h>
        #include <thrust/sort.h>
        void fill(thrust::device_vector<int> &values);
        int main() {
            thrust::device_vector<int> values;
            fill(values);
            int least = values[0];
            thrust::sort(values.begin(), values.end(), thrust::greater<int>());
            std::printf("%d %d\\n", least, int(values[0]));
        }""",
}


@unittest.skipUnless(gpus() and int(gpus()[0][0]) >= 80, "needs a GPU of capability 8.0 or more")
class KeptKernels(Project):
    def test_it_runs_and_shares_a_thrust_vector_with_a_file_for_the_gpu(self):
        for name, text in SOURCES.items():
            (self.project / name).write_text(text + "\n")
        self.assertIn("NVS023", self.succeeds("nvcc-safe", "-c", "old.cu").stderr)
        self.succeeds("nvcc-safe", "-c", "main.cu")
        for objects in (["old.o", "main.o"], ["main.o", "old.o"]):
            self.succeeds("nvcc-safe", *objects)
            self.assertEqual(self.succeeds("./a.out").stdout, "1 100000\n")
